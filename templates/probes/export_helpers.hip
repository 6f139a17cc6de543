// This follows a source whose constants are exported to Rust. All names are reserved ones, since the source's macros
// are still defined.

#ifdef __HIP_DEVICE_COMPILE__
#define __HIPBUILD_KEPT __attribute__((device, used))
#else
#define __HIPBUILD_KEPT __attribute__((used))
#endif
#define __HIPBUILD_BOTH_SIDES __attribute__((host, device))
#define __HIPBUILD_TEXT(...) #__VA_ARGS__
#define __HIPBUILD_EXPANDED(...) __HIPBUILD_TEXT(__VA_ARGS__)

// The size of a value. For a pointer to a string, it is that of the string.
template <class __T> __HIPBUILD_BOTH_SIDES constexpr __SIZE_TYPE__ __hipbuild_size(const __T&) { return sizeof(__T); }
template <> __HIPBUILD_BOTH_SIDES constexpr __SIZE_TYPE__ __hipbuild_size(const char* const& __text) {
  return __builtin_strlen(__text) + 1;
}

// A macro such as `16, 8` would otherwise be a comma operator, and give its last item.
template <class __T, class __U, class... __R>
__HIPBUILD_BOTH_SIDES constexpr __SIZE_TYPE__ __hipbuild_size(const __T&, const __U&, const __R&...) {
  static_assert(sizeof(__T) == 0, "it is a list of values, and not one value");
  return sizeof(__T);
}

template <__SIZE_TYPE__ __N> struct __hipbuild_bytes { unsigned char __items[__N]; };

// Each half of a byte becomes a letter from `a` to `p`. Unlike bytes that may be zero, LLVM writes those in one form.
template <__SIZE_TYPE__ __N, class __B>
__HIPBUILD_BOTH_SIDES constexpr __hipbuild_bytes<2 * __N> __hipbuild_spell(const __B* __bytes) {
  __hipbuild_bytes<2 * __N> __letters = {};
  for (__SIZE_TYPE__ __i = 0; __i < __N; ++__i) {
    __letters.__items[2 * __i] = 'a' + ((__bytes[__i] >> 4) & 15);
    __letters.__items[2 * __i + 1] = 'a' + (__bytes[__i] & 15);
  }
  return __letters;
}

template <__SIZE_TYPE__ __N, class __T>
__HIPBUILD_BOTH_SIDES constexpr __hipbuild_bytes<2 * __N> __hipbuild_letters(const __T& __value) {
  return __hipbuild_spell<__N>(__builtin_bit_cast(__hipbuild_bytes<__N>, __value).__items);
}

template <__SIZE_TYPE__ __N>
__HIPBUILD_BOTH_SIDES constexpr __hipbuild_bytes<2 * __N> __hipbuild_letters(const char* __text) {
  return __hipbuild_spell<__N>(__text);
}
