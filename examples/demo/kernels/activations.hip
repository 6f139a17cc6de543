// Two activation functions, applied in place.
#include <hip/hip_runtime.h>

extern "C" __global__ void relu(float* values, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = fmaxf(values[i], 0);
}

extern "C" __global__ void silu(float* values, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] /= 1 + expf(-values[i]);
}
