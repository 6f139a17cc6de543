// Writes each index's square.
#include <hip/hip_runtime.h>

extern "C" __global__ void squares(unsigned* out, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = i * i;
}
