// AT_DISPATCH_* and its kin, which call a lambda once for each element type.
#pragma once
#pragma clang system_header

#define AT_DISPATCH_SWITCH(type, name, ...)                                                        \
  [&] {                                                                                            \
    switch (static_cast<at::ScalarType>(type)) {                                                   \
      __VA_ARGS__                                                                                  \
      default: abort();                                                                            \
    }                                                                                              \
  }()
#define AT_PRIVATE_CASE_TYPE_USING_HINT(type, alias, ...)                                          \
  case type: {                                                                                     \
    using alias = c10::impl::ScalarTypeToCPPTypeT<type>;                                           \
    return __VA_ARGS__();                                                                          \
  }
#define AT_DISPATCH_CASE(type, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(type, scalar_t, __VA_ARGS__)

#define AT_DISPATCH_CASE_FLOATING_TYPES(...)                                                       \
  AT_DISPATCH_CASE(at::kFloat, __VA_ARGS__) AT_DISPATCH_CASE(at::kDouble, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...)                                               \
  AT_DISPATCH_CASE(at::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(at::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_COMPLEX_TYPES(...)                                                        \
  AT_DISPATCH_CASE(at::kComplexFloat, __VA_ARGS__) AT_DISPATCH_CASE(at::kComplexDouble, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                                       \
  AT_DISPATCH_CASE(at::kInt, __VA_ARGS__) AT_DISPATCH_CASE(at::kLong, __VA_ARGS__)                 \
  AT_DISPATCH_CASE(at::kShort, __VA_ARGS__) AT_DISPATCH_CASE(at::kChar, __VA_ARGS__)               \
  AT_DISPATCH_CASE(at::kByte, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...)                                                            \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...)                                           \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...)                                                \
  AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)

// A family of types, and up to four more.
#define _CL_DISPATCH0(family, type, name, ...)                                                     \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__))
#define _CL_DISPATCH1(family, a, type, name, ...)                                                  \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     AT_DISPATCH_CASE(a, __VA_ARGS__))
#define _CL_DISPATCH2(family, a, b, type, name, ...)                                               \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__))
#define _CL_DISPATCH3(family, a, b, c, type, name, ...)                                            \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__)             \
                     AT_DISPATCH_CASE(c, __VA_ARGS__))
#define _CL_DISPATCH4(family, a, b, c, d, type, name, ...)                                         \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__)             \
                     AT_DISPATCH_CASE(c, __VA_ARGS__) AT_DISPATCH_CASE(d, __VA_ARGS__))

#define AT_DISPATCH_FLOATING_TYPES(...) _CL_DISPATCH0(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) _CL_DISPATCH1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) _CL_DISPATCH2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) _CL_DISPATCH3(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) _CL_DISPATCH0(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) _CL_DISPATCH1(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) _CL_DISPATCH0(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) _CL_DISPATCH1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) _CL_DISPATCH2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) _CL_DISPATCH3(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) _CL_DISPATCH0(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES_AND(...) _CL_DISPATCH1(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...)                                                \
  _CL_DISPATCH0(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...)                                           \
  _CL_DISPATCH1(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...)                                           \
  _CL_DISPATCH2(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(...)                                           \
  _CL_DISPATCH3(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) _CL_DISPATCH0(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) _CL_DISPATCH1(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...)                                                \
  _CL_DISPATCH2(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...)                                                \
  _CL_DISPATCH3(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) _CL_DISPATCH0(REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...)                                                   \
  _CL_DISPATCH1(FLOATING_TYPES, at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...)                                                   \
  AT_DISPATCH_SWITCH(type, name, AT_PRIVATE_CASE_TYPE_USING_HINT(at::kInt, index_t, __VA_ARGS__)   \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(at::kLong, index_t, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES_AND4(...)                                                       \
  _CL_DISPATCH4(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND4(...)                                                            \
  _CL_DISPATCH4(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4(...)                                           \
  _CL_DISPATCH4(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(...)                                                \
  _CL_DISPATCH4(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_HALF(...) _CL_DISPATCH1(ALL_TYPES, at::kHalf, __VA_ARGS__)

// The newer form, whose types come last and may be any number.
#define AT_WRAP(...) __VA_ARGS__
#define AT_EXPAND(...) __VA_ARGS__
#define AT_FLOATING_TYPES at::kFloat, at::kDouble
#define AT_INTEGRAL_TYPES at::kInt, at::kLong, at::kShort, at::kChar, at::kByte
#define AT_COMPLEX_TYPES at::kComplexFloat, at::kComplexDouble
#define AT_ALL_TYPES AT_FLOATING_TYPES, AT_INTEGRAL_TYPES
#define AT_ALL_TYPES_AND_COMPLEX AT_ALL_TYPES, AT_COMPLEX_TYPES
#define AT_DISPATCH_V2(type, name, body, ...)                                                      \
  AT_DISPATCH_SWITCH(type, name, _CL_RESCAN(_CL_CASES((body), __VA_ARGS__)))
#define _CL_CASES(body, type, ...)                                                                 \
  AT_DISPATCH_CASE(type, body) __VA_OPT__(_CL_CASES_AGAIN _CL_NO_ARGUMENTS(body, __VA_ARGS__))
#define _CL_CASES_AGAIN() _CL_CASES
#define _CL_NO_ARGUMENTS ()
#define _CL_RESCAN(...) _CL_RESCAN4(_CL_RESCAN4(_CL_RESCAN4(_CL_RESCAN4(__VA_ARGS__))))
#define _CL_RESCAN4(...) AT_EXPAND(AT_EXPAND(AT_EXPAND(AT_EXPAND(__VA_ARGS__))))
