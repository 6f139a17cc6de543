// Quantised matrix product for prompts, instantiated for each weight format and batch tile, with and without edges.
#include "quant.h"

struct QuantShape {
    int rows, tokens, groups;
};

constexpr int kWords = kGroup / 4;
constexpr int kTileRows = 4;

template <int Count, bool Edges, typename Block>
static __device__ __forceinline__ void stage(int (&words)[Count][kWords + 1], float (&scales)[Count],
                                             const Block *blocks, int first, int limit, int groups, int group) {
    for (int i = threadIdx.x; i < Count * kWords; i += kBlock) {
        const int line = Edges ? min(first + i / kWords, limit - 1) : first + i / kWords;
        const Block &block = blocks[int64_t(line) * groups + group];
        words[i / kWords][i % kWords] = unpack(block, i % kWords);
        if (i % kWords == 0) scales[i / kWords] = __half2float(block.scale);
    }
}

// 16 x 16 threads each own kTileRows x Tokens results.
template <typename Block, int Tokens, bool Edges>
__global__ void __launch_bounds__(kBlock) quant_gemm(float *out, const Block *weights, const BlockQ8 *activations,
                                                     QuantShape shape) {
    constexpr int rows = 16 * kTileRows, tokens = 16 * Tokens;
    __shared__ int weight_words[rows][kWords + 1], token_words[tokens][kWords + 1];
    __shared__ float weight_scales[rows], token_scales[tokens];
    const int top = blockIdx.x * rows, left = blockIdx.y * tokens;
    const int x = threadIdx.x % 16, y = threadIdx.x / 16;

    float sums[kTileRows][Tokens] = {};
    for (int group = 0; group < shape.groups; ++group) {
        stage<rows, Edges>(weight_words, weight_scales, weights, top, shape.rows, shape.groups, group);
        stage<tokens, Edges>(token_words, token_scales, activations, left, shape.tokens, shape.groups, group);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < kTileRows; ++i) {
#pragma unroll
            for (int j = 0; j < Tokens; ++j) {
                int dot = 0;
#pragma unroll
                for (int word = 0; word < kWords; ++word) {
                    dot = dot4(weight_words[x + 16 * i][word], token_words[y + 16 * j][word], dot);
                }
                sums[i][j] += dot * weight_scales[x + 16 * i] * token_scales[y + 16 * j];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < kTileRows; ++i) {
#pragma unroll
        for (int j = 0; j < Tokens; ++j) {
            const int row = top + x + 16 * i, token = left + y + 16 * j;
            if (!Edges || (row < shape.rows && token < shape.tokens)) out[int64_t(token) * shape.rows + row] = sums[i][j];
        }
    }
}

constexpr int kMostTokens = 8;

// Takes the smallest tile that holds the batch.
template <typename Block, int Tokens = 1>
static hipError_t launch(float *out, const Block *weights, const BlockQ8 *activations, QuantShape shape,
                         hipStream_t stream) {
    if constexpr (Tokens < kMostTokens) {
        if (shape.tokens > 16 * Tokens) return launch<Block, Tokens + 1>(out, weights, activations, shape, stream);
    }
    const dim3 grid(ceil_div(shape.rows, 16 * kTileRows), ceil_div(shape.tokens, 16 * Tokens));
    if (shape.rows % (16 * kTileRows) == 0 && shape.tokens % (16 * Tokens) == 0) {
        quant_gemm<Block, Tokens, false><<<grid, kBlock, 0, stream>>>(out, weights, activations, shape);
    } else {
        quant_gemm<Block, Tokens, true><<<grid, kBlock, 0, stream>>>(out, weights, activations, shape);
    }
    return hipGetLastError();
}

extern "C" hipError_t launch_quant_gemm(float *out, const void *weights, int bits, const BlockQ8 *activations,
                                        QuantShape shape, hipStream_t stream) {
    if (bits == 4) return launch(out, static_cast<const BlockQ4 *>(weights), activations, shape, stream);
    if (bits == 8) return launch(out, static_cast<const BlockQ8 *>(weights), activations, shape, stream);
    return hipErrorInvalidValue;
}
