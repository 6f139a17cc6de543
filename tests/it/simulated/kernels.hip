// Kernels whose threads work together, or that depend on the shape of their launch.
#include <hip/hip_runtime.h>
#include <hip_build.h>

#define KERNEL extern "C" __global__ void

KERNEL wave_sizes(int* out) {
  const int active_lanes = __popcll(__ballot(1));
  if (threadIdx.x != 0) return;
  out[0] = HIPBUILD_WAVE_SIZE;
  out[1] = warpSize;
  out[2] = __popcll(hipbuild::full_mask);
  out[3] = active_lanes;
}

__device__ int digits(dim3 axes) { return 100 * axes.x + 10 * axes.y + axes.z; }

KERNEL indices(int* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int* mine = out + 4 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
  mine[0] = digits(threadIdx);
  mine[1] = digits(blockIdx);
  mine[2] = digits(blockDim);
  mine[3] = digits(gridDim);
}

// Adds all numbers after the first to it, in blocks of 256 threads.
KERNEL block_sum(int* data) {
  constexpr int waves = 256 / hipbuild::wave_size;
  __shared__ int sums[waves];
  int sum = data[1 + blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = hipbuild::wave_size / 2; step > 0; step /= 2) sum += __shfl_xor(sum, step);
  if (__lane_id() == 0) sums[threadIdx.x / hipbuild::wave_size] = sum;
  __syncthreads();
  if (threadIdx.x < waves) atomicAdd(data, sums[threadIdx.x]);
}

KERNEL reverse(int* data) {
  extern __shared__ int row[];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
}

// All threads update the same places, in global and in shared memory.
KERNEL contend(int* totals) {
  __shared__ int shared_sum;
  if (threadIdx.x == 0) shared_sum = 0;
  __syncthreads();
  const int number = threadIdx.x - 40;
  atomicAdd(&totals[0], number);
  atomicMin(&totals[1], number);
  atomicMax(&totals[2], number);
  if (atomicCAS(&totals[3], 0, 1) == 0) atomicAdd(&totals[4], 1);
  atomicAdd(&shared_sum, number);
  __syncthreads();
  if (threadIdx.x == 0) totals[5] = shared_sum;
}

struct Mixed {
  char tag;
  double scale;
  short shift;
  float4 vector;
  int* out;
};
__constant__ int table[4] = {10, 20, 30, 40};
__device__ int counter = 5;

KERNEL arguments(char first, Mixed mixed, short last) {
  const int numbers[] = {first, mixed.tag, int(mixed.scale), mixed.shift, int(mixed.vector.x),
                         int(mixed.vector.w), last, table[threadIdx.x + 2], counter};
  for (int index = 0; index < 9; ++index) mixed.out[index] = numbers[index];
}
