// `dim3` and the vector types, with HIP's sizes, alignments and mangled names.
#pragma once

#include "qualifiers.h"

#define __HIPBUILD_BOTH __host__ __device__ __forceinline__

struct dim3 {
  uint32_t x, y, z;
  __HIPBUILD_BOTH constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

template <class T, unsigned N> struct HIP_vector_type;

template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(T all) : x(all), y(all) {}
  template <class X, class Y> __HIPBUILD_BOTH constexpr HIP_vector_type(X x, Y y) : x(T(x)), y(T(y)) {}
};

template <class T> struct HIP_vector_type<T, 3> {
  T x, y, z;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(T all) : x(all), y(all), z(all) {}
  template <class X, class Y, class Z>
  __HIPBUILD_BOTH constexpr HIP_vector_type(X x, Y y, Z z) : x(T(x)), y(T(y)), z(T(z)) {}
};

template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
  HIP_vector_type() = default;
  __HIPBUILD_BOTH constexpr explicit HIP_vector_type(T all) : x(all), y(all), z(all), w(all) {}
  template <class X, class Y, class Z, class W>
  __HIPBUILD_BOTH constexpr HIP_vector_type(X x, Y y, Z z, W w) : x(T(x)), y(T(y)), z(T(z)), w(T(w)) {}
};

// Element by element, between two vectors or between a vector and a number.
#define __HIPBUILD_VECTOR HIP_vector_type<T, N>
#define __HIPBUILD_OPERATOR(op)                                                                                    \
  template <class T>                                                                                               \
  __HIPBUILD_BOTH constexpr HIP_vector_type<T, 2> operator op(HIP_vector_type<T, 2> a, HIP_vector_type<T, 2> b) {  \
    return {a.x op b.x, a.y op b.y};                                                                               \
  }                                                                                                                \
  template <class T>                                                                                               \
  __HIPBUILD_BOTH constexpr HIP_vector_type<T, 3> operator op(HIP_vector_type<T, 3> a, HIP_vector_type<T, 3> b) {  \
    return {a.x op b.x, a.y op b.y, a.z op b.z};                                                                   \
  }                                                                                                                \
  template <class T>                                                                                               \
  __HIPBUILD_BOTH constexpr HIP_vector_type<T, 4> operator op(HIP_vector_type<T, 4> a, HIP_vector_type<T, 4> b) {  \
    return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                                       \
  }                                                                                                                \
  template <class T, unsigned N>                                                                                   \
  __HIPBUILD_BOTH constexpr __HIPBUILD_VECTOR operator op(__HIPBUILD_VECTOR a, decltype(a.x) b) {                  \
    return a op __HIPBUILD_VECTOR(b);                                                                              \
  }                                                                                                                \
  template <class T, unsigned N>                                                                                   \
  __HIPBUILD_BOTH constexpr __HIPBUILD_VECTOR operator op(decltype(__HIPBUILD_VECTOR::x) a, __HIPBUILD_VECTOR b) { \
    return __HIPBUILD_VECTOR(a) op b;                                                                              \
  }                                                                                                                \
  template <class T, unsigned N, class B>                                                                          \
  __HIPBUILD_BOTH __HIPBUILD_VECTOR& operator op##=(__HIPBUILD_VECTOR& a, B b) {                                   \
    return a = a op b;                                                                                             \
  }

__HIPBUILD_OPERATOR(+)
__HIPBUILD_OPERATOR(-)
__HIPBUILD_OPERATOR(*)
__HIPBUILD_OPERATOR(/)

#define __HIPBUILD_VECTORS(name, T)                                                     \
  using name##2 = HIP_vector_type<T, 2>;                                                \
  using name##3 = HIP_vector_type<T, 3>;                                                \
  using name##4 = HIP_vector_type<T, 4>;                                                \
  __HIPBUILD_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  __HIPBUILD_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __HIPBUILD_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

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
