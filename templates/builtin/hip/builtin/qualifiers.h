// Where functions and variables live, and hints to the compiler.
#pragma once

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

#define __forceinline__ inline __attribute__((always_inline))
#if !__has_feature(cuda_noinline_keyword)
#define __noinline__ __attribute__((noinline))
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))

// The optional second argument is the least number of waves for each execution unit; 0 leaves it to the compiler.
#define __launch_bounds__(...) __HIPBUILD_BOUNDS(__VA_ARGS__, 0, )
#define __HIPBUILD_BOUNDS(threads, waves, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(waves)))

// Opens the definition of each function of these headers.
#define __HIPBUILD_FN __device__ __forceinline__
