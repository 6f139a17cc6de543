// Half-precision matrix times up to four vectors, for decoding. One wave computes one output row.
#include "common.h"

#include <hip/hip_fp16.h>

template <int Batch>
__global__ void __launch_bounds__(kBlock) gemv(float *out, const __half2 *matrix, const __half2 *vectors,
                                               const float *bias, int rows, int pairs) {
    constexpr int waves = kBlock / HIPBUILD_WAVE_SIZE;
    const int lane = threadIdx.x % HIPBUILD_WAVE_SIZE;

    // The host does not know the wave size, so the blocks stride over the rows.
    for (int row = blockIdx.x * waves + threadIdx.x / HIPBUILD_WAVE_SIZE; row < rows; row += gridDim.x * waves) {
        float sums[Batch] = {};
        for (int i = lane; i < pairs; i += HIPBUILD_WAVE_SIZE) {
            const float2 weight = __half22float2(matrix[int64_t(row) * pairs + i]);
#pragma unroll
            for (int b = 0; b < Batch; ++b) {
                const float2 x = __half22float2(vectors[b * pairs + i]);
                sums[b] += weight.x * x.x + weight.y * x.y;
            }
        }
#pragma unroll
        for (int b = 0; b < Batch; ++b) {
            const float sum = wave_reduce(sums[b], Sum{});
            if (lane == 0) out[b * rows + row] = sum + (bias ? bias[row] : 0.0f);
        }
    }
}

extern "C" hipError_t launch_gemv(float *out, const __half *matrix, const __half *vectors, const float *bias, int rows,
                                  int columns, int batch, hipStream_t stream) {
    if (columns % 2 != 0) return hipErrorInvalidValue;
    const auto *m = reinterpret_cast<const __half2 *>(matrix);
    const auto *v = reinterpret_cast<const __half2 *>(vectors);
    const dim3 grid(ceil_div(rows, 8));
    switch (batch) {
    case 1:
        gemv<1><<<grid, kBlock, 0, stream>>>(out, m, v, bias, rows, columns / 2);
        break;
    case 2:
        gemv<2><<<grid, kBlock, 0, stream>>>(out, m, v, bias, rows, columns / 2);
        break;
    case 4:
        gemv<4><<<grid, kBlock, 0, stream>>>(out, m, v, bias, rows, columns / 2);
        break;
    default:
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}
