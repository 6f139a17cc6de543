// Greedy decoding: the index of each row's largest logit, and its log-probability.
#include <cfloat>
#include <cstdint>

#include "common.h"

namespace {

struct Best {
    float value;
    int32_t index;
};

// The lower index wins a tie, so that the result does not depend on the wave size.
__device__ Best better(Best a, Best b) {
    return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

}  // namespace

extern "C" __global__ void argmax(int32_t *tokens, float *log_probabilities, const float *logits, int vocabulary) {
    constexpr int waves = kBlock / HIPBUILD_WAVE_SIZE;
    __shared__ Best winners[waves];
    logits += int64_t(blockIdx.x) * vocabulary;

    Best best{-FLT_MAX, INT32_MAX};
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) best = better(best, {logits[i], i});
    for (int offset = HIPBUILD_WAVE_SIZE / 2; offset > 0; offset /= 2) {
        best = better(best, {__shfl_xor(best.value, offset), __shfl_xor(best.index, offset)});
    }
    if (threadIdx.x % HIPBUILD_WAVE_SIZE == 0) winners[threadIdx.x / HIPBUILD_WAVE_SIZE] = best;
    __syncthreads();
    for (int wave = 0; wave < waves; ++wave) best = better(best, winners[wave]);
    if (threadIdx.x == 0) tokens[blockIdx.x] = best.index;
    if (!log_probabilities) return;

    float total = 0.0f;
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) total += expf(logits[i] - best.value);
    total = block_reduce(total, Sum{});
    if (threadIdx.x == 0) log_probabilities[blockIdx.x] = -logf(total);
}

// `log_probabilities` may be null.
extern "C" hipError_t launch_argmax(int32_t *tokens, float *log_probabilities, const float *logits, int rows,
                                    int vocabulary, hipStream_t stream) {
    if (vocabulary <= 0) return hipErrorInvalidValue;
    if (rows == 0) return hipSuccess;
    argmax<<<rows, kBlock, 0, stream>>>(tokens, log_probabilities, logits, vocabulary);
    return hipGetLastError();
}
