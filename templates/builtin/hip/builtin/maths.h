// The maths that the compiler turns into instructions by itself, with no device library.
#pragma once

#include "missing.h"

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

// Each of these defines C's two names, such as `floor` and `floorf`, and C++'s overload for `float`.
#define __HIPBUILD_MATHS(name, parameters, arguments)                                     \
  __HIPBUILD_FN double name parameters(double) { return __builtin_##name arguments; }     \
  __HIPBUILD_FN float name##f parameters(float) { return __builtin_##name##f arguments; } \
  __HIPBUILD_FN float name parameters(float) { return name##f arguments; }
#define __HIPBUILD_ONE(__T) (__T x)
#define __HIPBUILD_TWO(__T) (__T x, __T y)
#define __HIPBUILD_THREE(__T) (__T x, __T y, __T z)
#define __HIPBUILD_SCALED(__T) (__T x, int exponent)

__HIPBUILD_MATHS(fabs, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(floor, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(ceil, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(trunc, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(rint, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(round, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(fmin, __HIPBUILD_TWO, (x, y))
__HIPBUILD_MATHS(fmax, __HIPBUILD_TWO, (x, y))
__HIPBUILD_MATHS(copysign, __HIPBUILD_TWO, (x, y))
__HIPBUILD_MATHS(fma, __HIPBUILD_THREE, (x, y, z))

// The compiler expands these for `float` only.
#define __HIPBUILD_FLOAT_ONLY(name)                                       \
  __HIPBUILD_FN float name##f(float x) { return __builtin_##name##f(x); } \
  __HIPBUILD_FN float name(float x) { return name##f(x); }

// Compilers without this built-in, those before clang 17, give rough results for the functions below.
#if __has_builtin(__builtin_amdgcn_exp2f)
__HIPBUILD_MATHS(sqrt, __HIPBUILD_ONE, (x))
__HIPBUILD_MATHS(ldexp, __HIPBUILD_SCALED, (x, exponent))
__HIPBUILD_FLOAT_ONLY(exp)
__HIPBUILD_FLOAT_ONLY(exp2)
__HIPBUILD_FLOAT_ONLY(log)
__HIPBUILD_FLOAT_ONLY(log2)
__HIPBUILD_FLOAT_ONLY(log10)
__HIPBUILD_FN float __expf(float x) { return __builtin_amdgcn_exp2f(x * 1.44269504f); }
__HIPBUILD_FN float __logf(float x) { return logf(x); }
__HIPBUILD_FN float __log2f(float x) { return __builtin_amdgcn_logf(x); }
#else
__HIPBUILD_MISSING(sqrt) __HIPBUILD_MISSING(sqrtf) __HIPBUILD_MISSING(ldexp) __HIPBUILD_MISSING(ldexpf)
__HIPBUILD_MISSING(expf) __HIPBUILD_MISSING(exp2f) __HIPBUILD_MISSING(__expf)
__HIPBUILD_MISSING(logf) __HIPBUILD_MISSING(log2f) __HIPBUILD_MISSING(log10f)
__HIPBUILD_MISSING(__logf) __HIPBUILD_MISSING(__log2f)
#endif

// The instruction reads a subnormal number as zero, so such a number is scaled up first and its result scaled to match.
__HIPBUILD_FN float rsqrtf(float x) {
  const bool subnormal = x < __FLT_MIN__;
  const float root = __builtin_amdgcn_rsqf(subnormal ? x * 16777216.0f : x);
  return subnormal ? root * 4096.0f : root;
}

__HIPBUILD_FN float __fdividef(float x, float y) { return x / y; }

#define __HIPBUILD_CLASSES(__T)                                        \
  __HIPBUILD_FN bool isnan(__T x) { return __builtin_isnan(x); }       \
  __HIPBUILD_FN bool isinf(__T x) { return __builtin_isinf(x); }       \
  __HIPBUILD_FN bool isfinite(__T x) { return __builtin_isfinite(x); } \
  __HIPBUILD_FN bool signbit(__T x) { return __builtin_signbit(x); }   \
  __HIPBUILD_FN __T abs(__T x) { return fabs(x); }                     \
  __HIPBUILD_FN __T min(__T x, __T y) { return fmin(x, y); }           \
  __HIPBUILD_FN __T max(__T x, __T y) { return fmax(x, y); }

__HIPBUILD_CLASSES(float)
__HIPBUILD_CLASSES(double)

__HIPBUILD_FN int abs(int x) { return __builtin_abs(x); }
__HIPBUILD_FN long abs(long x) { return __builtin_labs(x); }
__HIPBUILD_FN long long abs(long long x) { return __builtin_llabs(x); }

namespace __hipbuild {
template <bool numbers> struct mixed {};
template <> struct mixed<true> {
  using type = double;
};
}  // namespace __hipbuild

// As in HIP, two numbers of different types give a `double`. The `int` form takes enumerators.
#define __HIPBUILD_EXTREME(name, beats)                                                                                \
  template <class __T> __HIPBUILD_FN __T name(__T x, __T y) { return x beats y ? x : y; }                              \
  __HIPBUILD_FN int name(int x, int y) { return name<int>(x, y); }                                                     \
  template <class __X, class __Y>                                                                                      \
  __HIPBUILD_FN typename __hipbuild::mixed<!__is_same(__X, __Y) && __is_arithmetic(__X) && __is_arithmetic(__Y)>::type \
  name(__X x, __Y y) {                                                                                                 \
    return f##name(double(x), double(y));                                                                              \
  }

__HIPBUILD_EXTREME(min, <)
__HIPBUILD_EXTREME(max, >)

#undef __HIPBUILD_EXTREME
#undef __HIPBUILD_CLASSES
#undef __HIPBUILD_FLOAT_ONLY
#undef __HIPBUILD_SCALED
#undef __HIPBUILD_THREE
#undef __HIPBUILD_TWO
#undef __HIPBUILD_ONE
#undef __HIPBUILD_MATHS
