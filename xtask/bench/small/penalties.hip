// Adjusts logits before sampling: repetition penalties, soft capping and a grammar's token mask.
#include <hip/hip_runtime.h>

#include <cfloat>
#include <cstdint>

struct Penalties {
    float repetition;
    float frequency;
    float presence;
    float soft_cap;  // 0 turns it off.
};

extern "C" __global__ void count_tokens(uint32_t *counts, const int32_t *history, const int32_t *starts,
                                        int vocabulary) {
    counts += int64_t(blockIdx.x) * vocabulary;
    for (int i = starts[blockIdx.x] + threadIdx.x; i < starts[blockIdx.x + 1]; i += blockDim.x) {
        if (history[i] >= 0 && history[i] < vocabulary) atomicAdd(&counts[history[i]], 1u);
    }
}

// `allowed` has one bit per token, or is null.
extern "C" __global__ void penalize(float *logits, const uint32_t *counts, const uint32_t *allowed,
                                    const Penalties *penalties, int vocabulary) {
    const int token = blockIdx.x * blockDim.x + threadIdx.x;
    if (token >= vocabulary) return;
    const int64_t at = int64_t(blockIdx.y) * vocabulary + token;
    const Penalties p = penalties[blockIdx.y];

    float logit = logits[at];
    if (p.soft_cap > 0.0f) logit = p.soft_cap * tanhf(logit / p.soft_cap);
    if (const uint32_t seen = counts[at]) {
        logit = logit > 0.0f ? logit / p.repetition : logit * p.repetition;
        logit -= p.frequency * seen + p.presence;
    }
    if (allowed) {
        const uint32_t word = allowed[blockIdx.y * ((vocabulary + 31) / 32) + token / 32];
        if (!(word >> (token % 32) & 1)) logit = -FLT_MAX;
    }
    logits[at] = logit;
}

extern "C" hipError_t launch_penalties(float *logits, uint32_t *counts, const int32_t *history, const int32_t *starts,
                                       const uint32_t *allowed, const Penalties *penalties, int rows, int vocabulary,
                                       hipStream_t stream) {
    const hipError_t cleared = hipMemsetAsync(counts, 0, sizeof(uint32_t) * rows * vocabulary, stream);
    if (cleared != hipSuccess) return cleared;
    count_tokens<<<rows, 256, 0, stream>>>(counts, history, starts, vocabulary);
    penalize<<<dim3((vocabulary + 255) / 256, rows), 256, 0, stream>>>(logits, counts, allowed, penalties, vocabulary);
    return hipGetLastError();
}
