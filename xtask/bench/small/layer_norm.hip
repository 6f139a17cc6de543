/*
 * Layer normalisation with Welford's running variance, which stays accurate
 * for rows whose mean is large against their spread.
 */

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include "common.h"

namespace {

struct Moments {
    float count = 0.0f, mean = 0.0f, m2 = 0.0f;
};

__device__ Moments merge(Moments a, Moments b) {
    const float count = a.count + b.count;
    if (count == 0.0f) return a;
    const float delta = b.mean - a.mean;
    const float share = b.count / count;
    return {count, a.mean + delta * share, a.m2 + b.m2 + delta * delta * a.count * share};
}

__device__ Moments merge_wave(Moments own) {
    for (int offset = HIPBUILD_WAVE_SIZE / 2; offset > 0; offset /= 2) {
        own = merge(own, {__shfl_xor(own.count, offset), __shfl_xor(own.mean, offset), __shfl_xor(own.m2, offset)});
    }
    return own;
}

}  // namespace

extern "C" __global__ void layer_norm_f16(__half *out, const __half *in, const float *gamma, const float *beta,
                                          int width, float epsilon) {
    constexpr int waves = kBlock / HIPBUILD_WAVE_SIZE;
    __shared__ float shared[waves][3];
    in += int64_t(blockIdx.x) * width;
    out += int64_t(blockIdx.x) * width;

    Moments own;
    for (int i = threadIdx.x; i < width; i += kBlock) own = merge(own, {1.0f, __half2float(in[i]), 0.0f});
    own = merge_wave(own);
    if (threadIdx.x % HIPBUILD_WAVE_SIZE == 0) {
        float *slot = shared[threadIdx.x / HIPBUILD_WAVE_SIZE];
        slot[0] = own.count;
        slot[1] = own.mean;
        slot[2] = own.m2;
    }
    __syncthreads();

    Moments row;
    for (int wave = 0; wave < waves; ++wave) row = merge(row, {shared[wave][0], shared[wave][1], shared[wave][2]});
    const float scale = rsqrtf(row.m2 / width + epsilon);
    for (int i = threadIdx.x; i < width; i += kBlock) {
        out[i] = __float2half((__half2float(in[i]) - row.mean) * scale * gamma[i] + (beta ? beta[i] : 0.0f));
    }
}

extern "C" hipError_t launch_layer_norm(__half *out, const __half *in, const float *gamma, const float *beta, int rows,
                                        int width, float epsilon, hipStream_t stream) {
    layer_norm_f16<<<rows, kBlock, 0, stream>>>(out, in, gamma, beta, width, epsilon);
    return hipGetLastError();
}
