// Rust sees this file's fat binary as `kernels::SAXPY`.
#include <hip/hip_runtime.h>

// With `extern "C"`, hipModuleGetFunction finds the kernel as "saxpy".
extern "C" __global__ void saxpy(float a, const float* x, float* y, unsigned count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}
