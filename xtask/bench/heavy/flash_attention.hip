// Tiled attention with a running softmax, instantiated for each storage type, head size and mask.
#include "common.h"
#include "dtype.h"

#include <cfloat>

struct AttentionShape {
    int queries, keys;
    float scale;
};

constexpr int kTeam = 8;  // Lanes that share one query.
constexpr int kKeys = 8;  // Keys in a tile.

template <typename T, int Dim, bool Causal>
__global__ void __launch_bounds__(kBlock) flash_attention(T *out, const T *q, const T *k, const T *v,
                                                          AttentionShape shape) {
    constexpr int share = Dim / kTeam;
    __shared__ float keys[kKeys][Dim], values[kKeys][Dim];
    const int lane = threadIdx.x % kTeam, query = (blockIdx.x * kBlock + threadIdx.x) / kTeam;
    const int64_t row = (int64_t(blockIdx.y) * shape.queries + min(query, shape.queries - 1)) * Dim;
    const int visible = Causal ? shape.keys - shape.queries + query + 1 : shape.keys;

    float own[share], sum[share] = {}, peak = -FLT_MAX, total = 0.0f;
#pragma unroll
    for (int i = 0; i < share; ++i) own[i] = to_float(q[row + i * kTeam + lane]) * shape.scale;

    for (int start = 0; start < shape.keys; start += kKeys) {
        for (int i = threadIdx.x; i < kKeys * Dim; i += kBlock) {
            const int64_t at = (int64_t(blockIdx.y) * shape.keys + min(start + i / Dim, shape.keys - 1)) * Dim + i % Dim;
            keys[i / Dim][i % Dim] = to_float(k[at]);
            values[i / Dim][i % Dim] = to_float(v[at]);
        }
        __syncthreads();

        float scores[kKeys], raised = peak;
#pragma unroll
        for (int key = 0; key < kKeys; ++key) {
            float score = 0.0f;
#pragma unroll
            for (int i = 0; i < share; ++i) score += own[i] * keys[key][i * kTeam + lane];
#pragma unroll
            for (int offset = kTeam / 2; offset > 0; offset /= 2) score += __shfl_xor(score, offset, kTeam);
            scores[key] = start + key < visible ? score : -FLT_MAX;
            raised = fmaxf(raised, scores[key]);
        }
        const float decay = expf(peak - raised);
        peak = raised;
        total *= decay;
#pragma unroll
        for (int i = 0; i < share; ++i) sum[i] *= decay;
#pragma unroll
        for (int key = 0; key < kKeys; ++key) {
            const float weight = expf(scores[key] - peak);
            total += weight;
#pragma unroll
            for (int i = 0; i < share; ++i) sum[i] += weight * values[key][i * kTeam + lane];
        }
        __syncthreads();
    }
    if (query >= shape.queries) return;
#pragma unroll
    for (int i = 0; i < share; ++i) out[row + i * kTeam + lane] = from_float<T>(sum[i] / total);
}

template <int Dim, bool Causal>
static hipError_t launch(DType dtype, void *out, const void *q, const void *k, const void *v, int heads,
                         AttentionShape shape, hipStream_t stream) {
    const dim3 grid(ceil_div(shape.queries, kBlock / kTeam), heads);
    DISPATCH_DTYPE(dtype, flash_attention<T, Dim, Causal><<<grid, kBlock, 0, stream>>>(
        static_cast<T *>(out), static_cast<const T *>(q), static_cast<const T *>(k), static_cast<const T *>(v), shape));
}

extern "C" hipError_t launch_flash_attention(DType dtype, void *out, const void *q, const void *k, const void *v,
                                             int heads, int head_dim, AttentionShape shape, bool causal,
                                             hipStream_t stream) {
#define HEAD_DIM(dim) \
    if (head_dim == dim) return (causal ? launch<dim, true> : launch<dim, false>)(dtype, out, q, k, v, heads, shape, stream)
    HEAD_DIM(64);
    HEAD_DIM(80);
    HEAD_DIM(96);
    HEAD_DIM(128);
#undef HEAD_DIM
    return hipErrorInvalidValue;
}
