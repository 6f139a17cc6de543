// Rotary position embedding, in the interleaved and the split-half layout, with YaRN scaling.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include <cstdint>

struct RopeParams {
    int heads;
    int head_dim;
    int rotary_dim;
    float base;
    float stretch;
    float ramp_start;
    float ramp_end;
};

// Fast dimensions keep their frequency, slow ones are stretched, and those between are blended.
static __device__ float frequency(const RopeParams &p, int pair) {
    const float original = powf(p.base, -2.0f * pair / p.rotary_dim);
    const float ramp = (pair - p.ramp_start) / fmaxf(p.ramp_end - p.ramp_start, 1e-3f);
    const float blend = fminf(fmaxf(ramp, 0.0f), 1.0f);
    return original * (1.0f - blend) + original / p.stretch * blend;
}

template <bool Interleaved>
__global__ void rope(__half *vectors, const int32_t *positions, RopeParams p) {
    const int token = blockIdx.x;
    const int pairs = p.rotary_dim / 2;
    const float gain = 1.0f + 0.1f * logf(p.stretch);
    for (int i = threadIdx.x; i < p.heads * pairs; i += blockDim.x) {
        const int pair = i % pairs;
        __half *head = vectors + (int64_t(token) * p.heads + i / pairs) * p.head_dim;
        __half &first = head[Interleaved ? 2 * pair : pair];
        __half &second = head[Interleaved ? 2 * pair + 1 : pair + pairs];

        float sine, cosine;
        sincosf(positions[token] * frequency(p, pair), &sine, &cosine);
        const float x = __half2float(first) * gain;
        const float y = __half2float(second) * gain;
        first = __float2half(x * cosine - y * sine);
        second = __float2half(x * sine + y * cosine);
    }
}

extern "C" hipError_t launch_rope(__half *vectors, const int32_t *positions, int tokens, RopeParams p,
                                  bool interleaved, hipStream_t stream) {
    if (p.rotary_dim % 2 != 0 || p.rotary_dim > p.head_dim) return hipErrorInvalidValue;
    if (interleaved) {
        rope<true><<<tokens, 128, 0, stream>>>(vectors, positions, p);
    } else {
        rope<false><<<tokens, 128, 0, stream>>>(vectors, positions, p);
    }
    return hipGetLastError();
}
