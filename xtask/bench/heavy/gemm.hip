// Register-tiled matrix product, instantiated for each storage type, tile shape and operand layout.
#include "common.h"
#include "dtype.h"

struct GemmShape {
    int m, n, k;
};

// 16 x 16 threads each own TileM x TileN results. With Transposed, b is stored as [n][k].
template <typename T, int TileM, int TileN, bool Transposed>
__global__ void __launch_bounds__(kBlock) gemm(T *c, const T *a, const T *b, const float *bias, GemmShape shape) {
    constexpr int rows = 16 * TileM, columns = 16 * TileN, depth = 8;
    __shared__ float a_tile[depth][rows + 1], b_tile[depth][columns + 1];
    const int top = blockIdx.y * rows, left = blockIdx.x * columns;
    const int y = threadIdx.x / 16, x = threadIdx.x % 16;

    float sums[TileM][TileN] = {};
    for (int start = 0; start < shape.k; start += depth) {
        for (int i = threadIdx.x; i < rows * depth; i += kBlock) {
            const int row = top + i / depth, k = start + i % depth;
            a_tile[i % depth][i / depth] = row < shape.m && k < shape.k ? to_float(a[int64_t(row) * shape.k + k]) : 0;
        }
        for (int i = threadIdx.x; i < columns * depth; i += kBlock) {
            const int column = left + i / depth, k = start + i % depth;
            const int64_t at = Transposed ? int64_t(column) * shape.k + k : int64_t(k) * shape.n + column;
            b_tile[i % depth][i / depth] = column < shape.n && k < shape.k ? to_float(b[at]) : 0;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < depth; ++k) {
#pragma unroll
            for (int i = 0; i < TileM; ++i) {
#pragma unroll
                for (int j = 0; j < TileN; ++j) sums[i][j] += a_tile[k][y + 16 * i] * b_tile[k][x + 16 * j];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < TileM; ++i) {
#pragma unroll
        for (int j = 0; j < TileN; ++j) {
            const int row = top + y + 16 * i, column = left + x + 16 * j;
            if (row < shape.m && column < shape.n) {
                c[int64_t(row) * shape.n + column] = from_float<T>(sums[i][j] + bias[column]);
            }
        }
    }
}

template <int TileM, int TileN, bool Transposed>
static hipError_t launch(DType dtype, void *c, const void *a, const void *b, const float *bias, GemmShape shape,
                         hipStream_t stream) {
    const dim3 grid(ceil_div(shape.n, 16 * TileN), ceil_div(shape.m, 16 * TileM));
    DISPATCH_DTYPE(dtype, gemm<T, TileM, TileN, Transposed><<<grid, kBlock, 0, stream>>>(
        static_cast<T *>(c), static_cast<const T *>(a), static_cast<const T *>(b), bias, shape));
}

template <bool Transposed>
static auto launcher_for(int rows) {
    if (rows <= 16) return launch<1, 4, Transposed>;
    if (rows <= 32) return launch<2, 4, Transposed>;
    if (rows <= 64) return launch<4, 4, Transposed>;
    if (rows <= 512) return launch<8, 4, Transposed>;
    return launch<8, 8, Transposed>;
}

extern "C" hipError_t launch_gemm(DType dtype, void *c, const void *a, const void *b, const float *bias,
                                  GemmShape shape, bool transposed, hipStream_t stream) {
    const auto launcher = transposed ? launcher_for<true>(shape.m) : launcher_for<false>(shape.m);
    return launcher(dtype, c, a, b, bias, shape, stream);
}
