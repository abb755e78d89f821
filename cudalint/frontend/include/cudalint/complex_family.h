// The complex class of std, cuda::std and thrust, which differ only in their alignment. Each
// header expands this macro in its own namespace, so it stays defined.
#pragma once
#pragma clang system_header

#define _CL_COMPLEX_FAMILY(alignment)                                                              \
  template <class T> class alignas(alignment) complex {                                            \
    T real_, imag_;                                                                                \
                                                                                                   \
  public:                                                                                          \
    typedef T value_type;                                                                          \
    complex() = default;                                                                           \
    constexpr complex(T real, T imag = T()) : real_(real), imag_(imag) {}                          \
    template <class U, class = decltype(::std::declval<U>().imag())>                               \
    constexpr complex(const U &z) : real_(z.real()), imag_(z.imag()) {}                            \
    constexpr T real() const { return real_; }                                                     \
    constexpr T imag() const { return imag_; }                                                     \
    constexpr void real(T value) { real_ = value; }                                                \
    constexpr void imag(T value) { imag_ = value; }                                                \
    _CL_COMPLEX_OPERATOR(+) _CL_COMPLEX_OPERATOR(-) _CL_COMPLEX_OPERATOR(*) _CL_COMPLEX_OPERATOR(/)\
    _CL_PURE complex operator-() const;                                                            \
    _CL_PURE bool operator==(complex) const;                                                       \
  };                                                                                               \
  template <class T> constexpr T real(complex<T> z) { return z.real(); }                           \
  template <class T> constexpr T imag(complex<T> z) { return z.imag(); }                           \
  template <class T> _CL_CONST T abs(complex<T>);                                                  \
  template <class T> _CL_CONST T arg(complex<T>);                                                  \
  template <class T> _CL_CONST T norm(complex<T>);                                                 \
  template <class T> _CL_CONST complex<T> polar(T, T = T());                                       \
  template <class T, class U> _CL_CONST complex<T> pow(complex<T>, U);                             \
  _CL_COMPLEX_MATH(conj) _CL_COMPLEX_MATH(exp) _CL_COMPLEX_MATH(log) _CL_COMPLEX_MATH(sqrt)        \
  _CL_COMPLEX_MATH(sin) _CL_COMPLEX_MATH(cos) _CL_COMPLEX_MATH(tan) _CL_COMPLEX_MATH(sinh)         \
  _CL_COMPLEX_MATH(cosh) _CL_COMPLEX_MATH(tanh)

// As friends, the operators accept a real number on either side.
#define _CL_COMPLEX_OPERATOR(op)                                                                   \
  friend _CL_CONST complex operator op(complex, complex);                                          \
  complex &operator op##=(complex z) { return *this = *this op z; }
#define _CL_COMPLEX_MATH(name) template <class T> _CL_CONST complex<T> name(complex<T>);
