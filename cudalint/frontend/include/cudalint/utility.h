// utility and initializer_list, with the few algorithms that cmath leaks.
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin
namespace std {

template <class T> constexpr remove_reference_t<T> &&move(T &&value) {
  return static_cast<remove_reference_t<T> &&>(value);
}
template <class T> constexpr T &&forward(remove_reference_t<T> &value) {
  return static_cast<T &&>(value);
}
template <class T> constexpr T &&forward(remove_reference_t<T> &&value) {
  return static_cast<T &&>(value);
}
template <class T> constexpr T *addressof(T &value) { return &value; }
template <class T> constexpr T *launder(T *pointer) { return pointer; }

// The unused pack lets a program's own `template <class T> void swap(T &, T &)` win.
template <class T, class... None> constexpr void swap(T &a, T &b, None...) {
  T old = static_cast<T &&>(a);
  a = static_cast<T &&>(b);
  b = static_cast<T &&>(old);
}
template <class T, class U> constexpr T exchange(T &object, U &&value) {
  T old = static_cast<T &&>(object);
  object = static_cast<U &&>(value);
  return old;
}

template <class T> class initializer_list {
  const T *begin_ = nullptr;
  size_t size_ = 0;

public:
  typedef T value_type;
  constexpr const T *begin() const { return begin_; }
  constexpr const T *end() const { return begin_ + size_; }
  constexpr size_t size() const { return size_; }
};

template <class T, T... Values> struct integer_sequence {
  static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <class T, T Count>
using make_integer_sequence = __make_integer_seq<integer_sequence, T, Count>;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

template <class T, class U> struct pair {
  typedef T first_type;
  typedef U second_type;
  T first;
  U second;
  constexpr pair() : first(), second() {}
  constexpr pair(const T &first, const U &second) : first(first), second(second) {}
  template <class First, class Second>
  constexpr pair(const pair<First, Second> &other) : first(other.first), second(other.second) {}
  _CL_PURE bool operator==(const pair &) const, operator<(const pair &) const;
};
template <class T, class U> constexpr pair<T, U> make_pair(T a, U b) { return {a, b}; }
template <size_t Index, class Pair, class = decltype(declval<Pair>().first)>
constexpr auto &get(Pair &&both) {
  if constexpr (Index == 0) return both.first;
  else return both.second;
}

// These have bodies because array bounds and template arguments call them.
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class Less> constexpr const T &min(const T &a, const T &b, Less less) {
  return less(b, a) ? b : a;
}
template <class T, class Less> constexpr const T &max(const T &a, const T &b, Less less) {
  return less(a, b) ? b : a;
}
template <class T> constexpr T min(initializer_list<T> values) {
  T least = *values.begin();
  for (const T &value : values) least = value < least ? value : least;
  return least;
}
template <class T> constexpr T max(initializer_list<T> values) {
  T most = *values.begin();
  for (const T &value : values) most = most < value ? value : most;
  return most;
}

template <class It, class T> void fill(It, It, const T &);
template <class It, class T> It fill_n(It, size_t, const T &);
template <class It, class Out> Out copy(It, It, Out);
template <class It, class Other, class... Same> bool equal(It, It, Other, Same...);

}  // namespace std
#pragma clang force_cuda_host_device end
