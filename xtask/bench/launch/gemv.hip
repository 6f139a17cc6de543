// 500 instances of one template: 5 types, 10 widths, 5 tile heights, and with or without a bias.
#include <hip/hip_runtime.h>

template <typename T, int COLS, int ROWS, bool HAS_BIAS>
__global__ __launch_bounds__(256) void mul_mat_vec(const T* x, const float* bias, float* y, int rows, size_t stride) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) * ROWS;
  if (row < rows) y[row] = float(x[row * stride + COLS]) + (HAS_BIAS ? bias[row] : 0.0f);
}

#define INSTANCE(...) template __global__ void mul_mat_vec<__VA_ARGS__>
#define BIASES(T, COLS, ROWS)                                                    \
  INSTANCE(T, COLS, ROWS, false)(const T*, const float*, float*, int, size_t); \
  INSTANCE(T, COLS, ROWS, true)(const T*, const float*, float*, int, size_t);
#define HEIGHTS(T, COLS) BIASES(T, COLS, 1) BIASES(T, COLS, 2) BIASES(T, COLS, 4) BIASES(T, COLS, 8) BIASES(T, COLS, 16)
#define WIDTHS(T)                                                                 \
  HEIGHTS(T, 8) HEIGHTS(T, 16) HEIGHTS(T, 32) HEIGHTS(T, 64) HEIGHTS(T, 96)       \
  HEIGHTS(T, 128) HEIGHTS(T, 192) HEIGHTS(T, 256) HEIGHTS(T, 512) HEIGHTS(T, 1024)

WIDTHS(float)
WIDTHS(double)
WIDTHS(_Float16)
WIDTHS(short)
WIDTHS(signed char)
