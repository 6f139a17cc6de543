// Adds up an array: each wave sums its own lanes, then makes one atomic addition.
#include <hip/hip_runtime.h>
#include <hip_build.h>

extern "C" __global__ void __launch_bounds__(256) reduce_sum(const float* values, unsigned count, float* total) {
  float sum = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += values[i];
  for (int distance = hipbuild::wave_size / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x % hipbuild::wave_size == 0) atomicAdd(total, sum);
}
