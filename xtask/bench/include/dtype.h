// Conversions between the storage types and float, and dispatch on a run-time type.
#pragma once

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>

enum class DType : int { F32, F16, BF16 };

__device__ __forceinline__ float to_float(float x) { return x; }
__device__ __forceinline__ float to_float(__half x) { return __half2float(x); }
__device__ __forceinline__ float to_float(__hip_bfloat16 x) { return __bfloat162float(x); }

template <typename T>
__device__ T from_float(float x);
template <>
__device__ __forceinline__ float from_float<float>(float x) { return x; }
template <>
__device__ __forceinline__ __half from_float<__half>(float x) { return __float2half(x); }
template <>
__device__ __forceinline__ __hip_bfloat16 from_float<__hip_bfloat16>(float x) { return __float2bfloat16(x); }

// Runs the statement with `T` as the storage type, and returns the launch's status.
#define DISPATCH_DTYPE(dtype, ...)                                          \
    switch (dtype) {                                                        \
    case DType::F32: { using T = float; __VA_ARGS__; break; }               \
    case DType::F16: { using T = __half; __VA_ARGS__; break; }              \
    case DType::BF16: { using T = __hip_bfloat16; __VA_ARGS__; break; }     \
    default: return hipErrorInvalidValue;                                   \
    }                                                                       \
    return hipGetLastError()
