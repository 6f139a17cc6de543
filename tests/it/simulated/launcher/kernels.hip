#include <hip/hip_runtime.h>

__device__ int count;
__device__ unsigned shape[7];

extern "C" __global__ void add(int step) { atomicAdd(&count, step); }

// The bound is 128 threads on some GPUs, and 256 on others.
extern "C" __global__ __launch_bounds__(4 * HIPBUILD_WAVE_SIZE) void measure() {
  extern __shared__ unsigned last[];
  last[0] = 77;
  __syncthreads();
  const unsigned values[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, last[0]};
  for (int i = 0; i < 7; ++i) shape[i] = values[i];
}

#if HIPBUILD_HAS_MFMA
__device__ int fragment;
extern "C" __global__ void matrix() {}
#endif
