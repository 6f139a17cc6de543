#include <hip/hip_runtime.h>

__constant__ float weights[16];

// Multiplies a matrix of `rows` rows by the first COLS weights.
template <typename T, int COLS>
__global__ __launch_bounds__(64) void gemv(const T* x, float* y, unsigned rows) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int col = 0; col < COLS; ++col) sum += weights[col] * x[row * COLS + col];
  y[row] = sum;
}

#define INSTANCES(T)                                              \
  template __global__ void gemv<T, 4>(const T*, float*, unsigned); \
  template __global__ void gemv<T, 8>(const T*, float*, unsigned); \
  template __global__ void gemv<T, 16>(const T*, float*, unsigned);

INSTANCES(float)
INSTANCES(short)
