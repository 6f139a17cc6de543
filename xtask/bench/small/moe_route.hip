// Mixture-of-experts routing: picks each token's experts, and later sums their outputs.
#include "common.h"
#include "dtype.h"

#include <cfloat>

constexpr int kMostExperts = 256;

// One block per token, one thread per expert. The chosen weights sum to one.
extern "C" __global__ void route(int32_t *experts, float *weights, uint32_t *load, const float *logits,
                                 int expert_count, int top) {
    __shared__ float scores[kMostExperts];
    const int expert = threadIdx.x;
    const float own = expert < expert_count ? logits[int64_t(blockIdx.x) * expert_count + expert] : -FLT_MAX;
    scores[expert] = own;
    const float largest = block_reduce(own, Max{});

    int rank = 0;
    for (int other = 0; other < expert_count; ++other) {
        rank += scores[other] > own || (scores[other] == own && other < expert);
    }
    const float weight = rank < top ? expf(own - largest) : 0.0f;
    const float total = block_reduce(weight, Sum{});
    if (rank < top) {
        experts[blockIdx.x * top + rank] = expert;
        weights[blockIdx.x * top + rank] = weight / total;
        atomicAdd(&load[expert], 1u);
    }
}

template <typename T>
__global__ void combine(T *out, const T *expert_outputs, const float *weights, int top, int width) {
    const int64_t token = blockIdx.x;
    for (int i = threadIdx.x; i < width; i += kBlock) {
        float sum = 0.0f;
        for (int k = 0; k < top; ++k) {
            sum += weights[token * top + k] * to_float(expert_outputs[(token * top + k) * width + i]);
        }
        out[token * width + i] = from_float<T>(sum);
    }
}

extern "C" hipError_t launch_route(int32_t *experts, float *weights, uint32_t *load, const float *logits, int tokens,
                                   int expert_count, int top, hipStream_t stream) {
    if (expert_count > kMostExperts || top > expert_count) return hipErrorInvalidValue;
    route<<<tokens, kBlock, 0, stream>>>(experts, weights, load, logits, expert_count, top);
    return hipGetLastError();
}

extern "C" hipError_t launch_combine(DType dtype, void *out, const void *expert_outputs, const float *weights,
                                     int tokens, int top, int width, hipStream_t stream) {
    DISPATCH_DTYPE(dtype, combine<T><<<tokens, kBlock, 0, stream>>>(
        static_cast<T *>(out), static_cast<const T *>(expert_outputs), weights, top, width));
}

// Rounds each expert's load up to whole tiles of the grouped matrix product, and lays the experts end to end.
extern "C" __global__ void place_experts(uint32_t *starts, int32_t *tile_experts, const uint32_t *load,
                                         int expert_count, uint32_t tile) {
    __shared__ uint32_t ends[kMostExperts];
    const int expert = threadIdx.x;
    const uint32_t own = expert < expert_count ? (load[expert] + tile - 1) / tile : 0;
    ends[expert] = own;
    __syncthreads();
    for (int gap = 1; gap < kMostExperts; gap *= 2) {
        const uint32_t before = expert >= gap ? ends[expert - gap] : 0;
        __syncthreads();
        ends[expert] += before;
        __syncthreads();
    }
    if (expert >= expert_count) return;
    starts[expert] = (ends[expert] - own) * tile;
    for (uint32_t i = ends[expert] - own; i < ends[expert]; ++i) tile_experts[i] = expert;
}

// One block per (token, choice) claims the next row of its expert, and copies the token there.
template <typename T>
__global__ void scatter(T *grouped, int32_t *rows, uint32_t *cursors, const T *hidden, const int32_t *experts, int top,
                        int width) {
    __shared__ uint32_t row;
    if (threadIdx.x == 0) {
        row = atomicAdd(&cursors[experts[blockIdx.x]], 1u);
        rows[blockIdx.x] = row;
    }
    __syncthreads();
    const T *token = hidden + int64_t(blockIdx.x / top) * width;
    for (int i = threadIdx.x; i < width; i += kBlock) grouped[int64_t(row) * width + i] = token[i];
}

struct Grouping {
    int32_t *rows;
    int32_t *tile_experts;
    uint32_t *cursors;
    const uint32_t *load;
    const int32_t *experts;
    int expert_count;
    int top;
    uint32_t tile;
};

extern "C" hipError_t launch_group(DType dtype, void *grouped, const void *hidden, Grouping g, int tokens, int width,
                                   hipStream_t stream) {
    if (g.expert_count > kMostExperts || g.tile == 0) return hipErrorInvalidValue;
    place_experts<<<1, kMostExperts, 0, stream>>>(g.cursors, g.tile_experts, g.load, g.expert_count, g.tile);
    DISPATCH_DTYPE(dtype, scatter<T><<<tokens * g.top, kBlock, 0, stream>>>(
        static_cast<T *>(grouped), g.rows, g.cursors, static_cast<const T *>(hidden), g.experts, g.top, width));
}
