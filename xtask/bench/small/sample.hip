// Sampling with temperature and min-p. Adding Gumbel noise and taking the maximum needs neither a sort nor a scan.
#include "common.h"

#include <cfloat>

struct Sampling {
    float temperature;
    float min_p;
    uint64_t seed;
};

// A counter-based generator, so that a token's noise does not depend on the launch shape.
static __device__ float uniform(uint64_t seed, uint64_t counter) {
    uint64_t x = seed + counter * 0x9e3779b97f4a7c15ull;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
    return (float((x ^ (x >> 31)) >> 41) + 0.5f) * 0x1p-23f;
}

extern "C" __global__ void sample(int32_t *tokens, const float *logits, const Sampling *settings, int vocabulary,
                                  uint32_t step) {
    __shared__ int32_t chosen;
    const Sampling own = settings[blockIdx.x];
    logits += int64_t(blockIdx.x) * vocabulary;
    if (threadIdx.x == 0) chosen = INT32_MAX;

    float largest = -FLT_MAX;
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) largest = fmaxf(largest, logits[i]);
    const float cutoff = block_reduce(largest, Max{}) + own.temperature * logf(own.min_p + FLT_MIN);

    float best = -FLT_MAX;
    int32_t best_index = INT32_MAX;
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) {
        if (logits[i] < cutoff) continue;
        const float noise = -logf(-logf(uniform(own.seed, uint64_t(step) << 32 | uint32_t(i))));
        const float score = logits[i] + own.temperature * noise;
        if (score > best) {
            best = score;
            best_index = i;
        }
    }
    if (best == block_reduce(best, Max{})) atomicMin(&chosen, best_index);
    __syncthreads();
    if (threadIdx.x == 0) tokens[blockIdx.x] = chosen;
}

extern "C" hipError_t launch_sample(int32_t *tokens, const float *logits, const Sampling *settings, int rows,
                                    int vocabulary, uint32_t step, hipStream_t stream) {
    sample<<<rows, kBlock, 0, stream>>>(tokens, logits, settings, vocabulary, step);
    return hipGetLastError();
}

// Maps floats to integers of the same order.
static __device__ uint32_t ordered(float x) {
    const uint32_t bits = __float_as_uint(x);
    return bits & 0x80000000u ? ~bits : bits | 0x80000000u;
}

// Top-k without a sort: finds the k-th largest logit a byte at a time, and masks what lies below it.
extern "C" __global__ void keep_top_k(float *logits, const int32_t *limits, int vocabulary) {
    __shared__ uint32_t histogram[kBlock];
    __shared__ uint32_t prefix, wanted;
    logits += int64_t(blockIdx.x) * vocabulary;
    if (limits[blockIdx.x] <= 0 || limits[blockIdx.x] >= vocabulary) return;
    if (threadIdx.x == 0) {
        prefix = 0;
        wanted = limits[blockIdx.x];
    }

    uint32_t settled = 0;
    for (int shift = 24; shift >= 0; shift -= 8) {
        histogram[threadIdx.x] = 0;
        __syncthreads();
        for (int i = threadIdx.x; i < vocabulary; i += kBlock) {
            const uint32_t key = ordered(logits[i]);
            if ((key & settled) == prefix) atomicAdd(&histogram[key >> shift & 0xff], 1u);
        }
        __syncthreads();
        if (threadIdx.x == 0) {
            uint32_t digit = 0xff;
            while (digit > 0 && histogram[digit] < wanted) wanted -= histogram[digit--];
            prefix |= digit << shift;
        }
        settled |= 0xffu << shift;
        __syncthreads();
    }
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) {
        if (ordered(logits[i]) < prefix) logits[i] = -FLT_MAX;
    }
}

// Top-p, by bisecting for the smallest logit whose betters hold the wanted share of the probability.
extern "C" __global__ void keep_top_p(float *logits, const float *shares, int vocabulary) {
    logits += int64_t(blockIdx.x) * vocabulary;
    float largest = -FLT_MAX;
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) largest = fmaxf(largest, logits[i]);
    largest = block_reduce(largest, Max{});

    auto mass_from = [&](float threshold) {
        float mass = 0.0f;
        for (int i = threadIdx.x; i < vocabulary; i += kBlock) {
            if (logits[i] >= threshold) mass += expf(logits[i] - largest);
        }
        return block_reduce(mass, Sum{});
    };
    float low = largest - 30.0f, high = largest;
    const float wanted = shares[blockIdx.x] * mass_from(low);
    for (int round = 0; round < 20; ++round) {
        const float middle = 0.5f * (low + high);
        if (mass_from(middle) >= wanted) {
            low = middle;
        } else {
            high = middle;
        }
    }
    for (int i = threadIdx.x; i < vocabulary; i += kBlock) {
        if (logits[i] < low) logits[i] = -FLT_MAX;
    }
}

// Either array may be null.
extern "C" hipError_t launch_truncate(float *logits, const int32_t *top_k, const float *top_p, int rows, int vocabulary,
                                      hipStream_t stream) {
    if (top_k) keep_top_k<<<rows, kBlock, 0, stream>>>(logits, top_k, vocabulary);
    if (top_p) keep_top_p<<<rows, kBlock, 0, stream>>>(logits, top_p, vocabulary);
    return hipGetLastError();
}
