// `dim3` and the vector types, with HIP's sizes, alignments and mangled names.
#pragma once

#include "qualifiers.h"

#define __HIPBUILD_BOTH __host__ __device__ __forceinline__

struct dim3 {
  uint32_t x, y, z;
  __HIPBUILD_BOTH constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

template <class __T, unsigned __N> struct HIP_vector_type;

template <class __T> struct alignas(2 * sizeof(__T)) HIP_vector_type<__T, 2> {
  __T x, y;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(__T all) : x(all), y(all) {}
  template <class __X, class __Y> __HIPBUILD_BOTH constexpr HIP_vector_type(__X x, __Y y) : x(__T(x)), y(__T(y)) {}
};

template <class __T> struct HIP_vector_type<__T, 3> {
  __T x, y, z;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(__T all) : x(all), y(all), z(all) {}
  template <class __X, class __Y, class __Z>
  __HIPBUILD_BOTH constexpr HIP_vector_type(__X x, __Y y, __Z z) : x(__T(x)), y(__T(y)), z(__T(z)) {}
};

template <class __T> struct alignas(4 * sizeof(__T)) HIP_vector_type<__T, 4> {
  __T x, y, z, w;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(__T all) : x(all), y(all), z(all), w(all) {}
  template <class __X, class __Y, class __Z, class __W>
  __HIPBUILD_BOTH constexpr HIP_vector_type(__X x, __Y y, __Z z, __W w) : x(__T(x)), y(__T(y)), z(__T(z)), w(__T(w)) {}
};

// Element by element, between two vectors or between a vector and a number.
#define __HIPBUILD_VECTOR HIP_vector_type<__T, __N>
#define __HIPBUILD_OPERATOR(op)                                                                                         \
  template <class __T>                                                                                                  \
  __HIPBUILD_BOTH constexpr HIP_vector_type<__T, 2> operator op(HIP_vector_type<__T, 2> a, HIP_vector_type<__T, 2> b) { \
    return {a.x op b.x, a.y op b.y};                                                                                    \
  }                                                                                                                     \
  template <class __T>                                                                                                  \
  __HIPBUILD_BOTH constexpr HIP_vector_type<__T, 3> operator op(HIP_vector_type<__T, 3> a, HIP_vector_type<__T, 3> b) { \
    return {a.x op b.x, a.y op b.y, a.z op b.z};                                                                        \
  }                                                                                                                     \
  template <class __T>                                                                                                  \
  __HIPBUILD_BOTH constexpr HIP_vector_type<__T, 4> operator op(HIP_vector_type<__T, 4> a, HIP_vector_type<__T, 4> b) { \
    return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                                            \
  }                                                                                                                     \
  template <class __T, unsigned __N>                                                                                    \
  __HIPBUILD_BOTH constexpr __HIPBUILD_VECTOR operator op(__HIPBUILD_VECTOR a, decltype(a.x) b) {                       \
    return a op __HIPBUILD_VECTOR(b);                                                                                   \
  }                                                                                                                     \
  template <class __T, unsigned __N>                                                                                    \
  __HIPBUILD_BOTH constexpr __HIPBUILD_VECTOR operator op(decltype(__HIPBUILD_VECTOR::x) a, __HIPBUILD_VECTOR b) {      \
    return __HIPBUILD_VECTOR(a) op b;                                                                                   \
  }                                                                                                                     \
  template <class __T, unsigned __N, class __B>                                                                         \
  __HIPBUILD_BOTH __HIPBUILD_VECTOR& operator op##=(__HIPBUILD_VECTOR& a, __B b) {                                      \
    return a = a op b;                                                                                                  \
  }

__HIPBUILD_OPERATOR(+)
__HIPBUILD_OPERATOR(-)
__HIPBUILD_OPERATOR(*)
__HIPBUILD_OPERATOR(/)

#define __HIPBUILD_VECTORS(name, __T)                                                         \
  using name##2 = HIP_vector_type<__T, 2>;                                                    \
  using name##3 = HIP_vector_type<__T, 3>;                                                    \
  using name##4 = HIP_vector_type<__T, 4>;                                                    \
  __HIPBUILD_BOTH constexpr name##2 make_##name##2(__T x, __T y) { return {x, y}; }           \
  __HIPBUILD_BOTH constexpr name##3 make_##name##3(__T x, __T y, __T z) { return {x, y, z}; } \
  __HIPBUILD_BOTH constexpr name##4 make_##name##4(__T x, __T y, __T z, __T w) { return {x, y, z, w}; }

__HIPBUILD_VECTORS(char, char)
__HIPBUILD_VECTORS(uchar, unsigned char)
__HIPBUILD_VECTORS(short, short)
__HIPBUILD_VECTORS(ushort, unsigned short)
__HIPBUILD_VECTORS(int, int)
__HIPBUILD_VECTORS(uint, unsigned)
__HIPBUILD_VECTORS(longlong, long long)
__HIPBUILD_VECTORS(ulonglong, unsigned long long)
__HIPBUILD_VECTORS(float, float)
__HIPBUILD_VECTORS(double, double)

#undef __HIPBUILD_VECTORS
#undef __HIPBUILD_OPERATOR
#undef __HIPBUILD_VECTOR
#undef __HIPBUILD_BOTH
