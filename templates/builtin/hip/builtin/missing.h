// Well-known names that these headers lack, declared so that using one gives an error that says what to do.
#pragma once

#include "qualifiers.h"

#define __HIPBUILD_UNAVAILABLE \
  __attribute__((unavailable("it is not in hip-build's built-in headers; set headers = \"hip\"")))

// A template takes any call, yet loses to a function of the same name that fits exactly, the user's own included.
#define __HIPBUILD_MISSING(name) template <class... __Any> __host__ __device__ int name(__Any...) __HIPBUILD_UNAVAILABLE;
#define __HIPBUILD_MISSING_MATHS(name) __HIPBUILD_MISSING(name) __HIPBUILD_MISSING(name##f)
#define __HIPBUILD_MISSING_TYPE(name) struct __HIPBUILD_UNAVAILABLE name;

// Maths from the device libraries.
__HIPBUILD_MISSING_MATHS(sin) __HIPBUILD_MISSING_MATHS(cos) __HIPBUILD_MISSING_MATHS(tan)
__HIPBUILD_MISSING_MATHS(sincos) __HIPBUILD_MISSING_MATHS(asin) __HIPBUILD_MISSING_MATHS(acos)
__HIPBUILD_MISSING_MATHS(atan) __HIPBUILD_MISSING_MATHS(atan2) __HIPBUILD_MISSING_MATHS(sinh)
__HIPBUILD_MISSING_MATHS(cosh) __HIPBUILD_MISSING_MATHS(tanh) __HIPBUILD_MISSING_MATHS(pow)
__HIPBUILD_MISSING_MATHS(cbrt) __HIPBUILD_MISSING_MATHS(hypot) __HIPBUILD_MISSING_MATHS(fmod)
__HIPBUILD_MISSING_MATHS(exp10) __HIPBUILD_MISSING_MATHS(expm1) __HIPBUILD_MISSING_MATHS(log1p)
__HIPBUILD_MISSING_MATHS(erf) __HIPBUILD_MISSING_MATHS(erfc) __HIPBUILD_MISSING_MATHS(lgamma)
__HIPBUILD_MISSING_MATHS(tgamma)
__HIPBUILD_MISSING(__sinf) __HIPBUILD_MISSING(__cosf) __HIPBUILD_MISSING(__tanf) __HIPBUILD_MISSING(__powf)
__HIPBUILD_MISSING(rsqrt)

// These exist for `float`. A `double` argument must be an error, never a silent loss of precision.
__HIPBUILD_MISSING(exp) __HIPBUILD_MISSING(exp2) __HIPBUILD_MISSING(log) __HIPBUILD_MISSING(log2)
__HIPBUILD_MISSING(log10)

// Services of the runtime and the device libraries.
__HIPBUILD_MISSING(printf) __HIPBUILD_MISSING(malloc) __HIPBUILD_MISSING(free) __HIPBUILD_MISSING(__syncthreads_count)
__HIPBUILD_MISSING(__syncthreads_and) __HIPBUILD_MISSING(__syncthreads_or)

// Small floats and the host API.
__HIPBUILD_MISSING(__float2half) __HIPBUILD_MISSING(__half2float) __HIPBUILD_MISSING(hipLaunchKernelGGL)
__HIPBUILD_MISSING(hipGetLastError)
__HIPBUILD_MISSING_TYPE(__half) __HIPBUILD_MISSING_TYPE(__half2) __HIPBUILD_MISSING_TYPE(__hip_bfloat16)
__HIPBUILD_MISSING_TYPE(hipError_t) __HIPBUILD_MISSING_TYPE(hipStream_t)

#undef __HIPBUILD_MISSING_TYPE
#undef __HIPBUILD_MISSING_MATHS
