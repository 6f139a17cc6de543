// Bitonic argsort of short rows in shared memory.

#include "common.h"

constexpr int kLongestRow = 1024;

// Indices past the row's end are padding, and sort last in either direction.
template <bool Descending>
static __device__ bool comes_after(const float *row, int width, int a, int b) {
    if (a >= width || b >= width) return a >= width && b < width;
    return Descending ? row[a] < row[b] : row[a] > row[b];
}

template <bool Descending>
__global__ void __launch_bounds__(kLongestRow) argsort(int32_t *out, const float *in, int width) {
    extern __shared__ int32_t order[];
    const int own = threadIdx.x;
    const float *row = in + int64_t(blockIdx.x) * width;
    order[own] = own;
    __syncthreads();

    for (int run = 2; run <= int(blockDim.x); run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            const int partner = own ^ gap;
            if (partner > own) {
                const int a = order[own], b = order[partner];
                const bool rising = (own & run) == 0;
                if (comes_after<Descending>(row, width, rising ? a : b, rising ? b : a)) {
                    order[own] = b;
                    order[partner] = a;
                }
            }
            __syncthreads();
        }
    }
    if (own < width) out[int64_t(blockIdx.x) * width + own] = order[own];
}

extern "C" hipError_t launch_argsort(int32_t *out, const float *in, int rows, int width, bool descending,
                                     hipStream_t stream) {
    if (width <= 0 || width > kLongestRow) return hipErrorInvalidValue;
    int padded = 1;
    while (padded < width) padded *= 2;
    const size_t shared_bytes = padded * sizeof(int32_t);
    if (descending) {
        argsort<true><<<rows, padded, shared_bytes, stream>>>(out, in, width);
    } else {
        argsort<false><<<rows, padded, shared_bytes, stream>>>(out, in, width);
    }
    return hipGetLastError();
}
