// Attention for one new token per sequence over a paged cache. Each wave takes every n-th key and keeps a running
// softmax; the waves are merged at the end.
#include "common.h"

#include <hip/hip_fp16.h>

#include <cfloat>

struct Pages {
    const __half *keys;
    const __half *values;
    const int32_t *table;
    const int32_t *lengths;
    int table_width;
    int page_size;
    int kv_heads;
};

template <int Dim>
__global__ void __launch_bounds__(kBlock) paged_attention(__half *out, const __half *queries, Pages pages, float scale) {
    constexpr int lanes = HIPBUILD_WAVE_SIZE, waves = kBlock / lanes, share = Dim / lanes;
    __shared__ float partial[waves][Dim], peaks[waves], totals[waves];
    const int lane = threadIdx.x % lanes, wave = threadIdx.x / lanes;
    const int sequence = blockIdx.y, kv_head = blockIdx.x / (gridDim.x / pages.kv_heads);
    const int64_t row = (int64_t(sequence) * gridDim.x + blockIdx.x) * Dim;

    float query[share], sum[share] = {};
    for (int i = 0; i < share; ++i) query[i] = __half2float(queries[row + lane * share + i]) * scale;

    float peak = -FLT_MAX, total = 0.0f;
    for (int token = wave; token < pages.lengths[sequence]; token += waves) {
        const int64_t page = pages.table[sequence * pages.table_width + token / pages.page_size];
        const int64_t at = ((page * pages.kv_heads + kv_head) * pages.page_size + token % pages.page_size) * Dim;
        float score = 0.0f;
        for (int i = 0; i < share; ++i) score += query[i] * __half2float(pages.keys[at + lane * share + i]);
        score = wave_reduce(score, Sum{});

        const float raised = fmaxf(peak, score);
        const float decay = __expf(peak - raised), weight = __expf(score - raised);
        for (int i = 0; i < share; ++i) {
            sum[i] = sum[i] * decay + weight * __half2float(pages.values[at + lane * share + i]);
        }
        total = total * decay + weight;
        peak = raised;
    }
    for (int i = 0; i < share; ++i) partial[wave][lane * share + i] = sum[i];
    if (lane == 0) {
        peaks[wave] = peak;
        totals[wave] = total;
    }
    __syncthreads();

    if (threadIdx.x >= Dim) return;
    for (int other = 0; other < waves; ++other) peak = fmaxf(peak, peaks[other]);
    float value = 0.0f, norm = 0.0f;
    for (int other = 0; other < waves; ++other) {
        const float weight = __expf(peaks[other] - peak);
        value += weight * partial[other][threadIdx.x];
        norm += weight * totals[other];
    }
    out[row + threadIdx.x] = __float2half(value / (norm + 1e-6f));
}

extern "C" hipError_t launch_paged_attention(__half *out, const __half *queries, Pages pages, int sequences, int heads,
                                             int head_dim, float scale, hipStream_t stream) {
    const dim3 grid(heads, sequences);
    if (head_dim == 64) {
        paged_attention<64><<<grid, kBlock, 0, stream>>>(out, queries, pages, scale);
    } else if (head_dim == 128) {
        paged_attention<128><<<grid, kBlock, 0, stream>>>(out, queries, pages, scale);
    } else {
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}
