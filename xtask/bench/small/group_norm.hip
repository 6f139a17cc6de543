// Group normalisation of NCHW images, as in a diffusion model's U-Net.

#include "common.h"

struct GroupShape {
    int channels;
    int groups;
    int pixels;
};

// One block per (image, group) writes the mean and the inverse deviation.
extern "C" __global__ void group_statistics(float2 *statistics, const float *in, GroupShape shape, float epsilon) {
    const int size = shape.channels / shape.groups * shape.pixels;
    in += int64_t(blockIdx.x) * size;

    float sum = 0.0f;
    for (int i = threadIdx.x; i < size; i += kBlock) sum += in[i];
    const float mean = block_reduce(sum, Sum{}) / size;

    float squares = 0.0f;
    for (int i = threadIdx.x; i < size; i += kBlock) {
        const float centred = in[i] - mean;
        squares += centred * centred;
    }
    const float variance = block_reduce(squares, Sum{}) / size;
    if (threadIdx.x == 0) statistics[blockIdx.x] = make_float2(mean, rsqrtf(variance + epsilon));
}

template <bool Silu>
__global__ void group_apply(float *out, const float *in, const float2 *statistics, const float *gamma,
                            const float *beta, GroupShape shape, int64_t count) {
    const int per_group = shape.channels / shape.groups;
    GRID_STRIDE(i, count) {
        const int64_t plane = i / shape.pixels;
        const int channel = plane % shape.channels;
        const float2 group = statistics[plane / per_group];
        const float y = (in[i] - group.x) * group.y * gamma[channel] + beta[channel];
        out[i] = Silu ? y / (1.0f + __expf(-y)) : y;
    }
}

extern "C" hipError_t launch_group_norm(float *out, const float *in, float2 *scratch, const float *gamma,
                                        const float *beta, int images, GroupShape shape, bool silu,
                                        hipStream_t stream) {
    if (shape.groups <= 0 || shape.channels % shape.groups != 0) return hipErrorInvalidValue;
    const int64_t count = int64_t(images) * shape.channels * shape.pixels;
    group_statistics<<<images * shape.groups, kBlock, 0, stream>>>(scratch, in, shape, 1e-5f);
    if (silu) {
        group_apply<true><<<grid_for(count), kBlock, 0, stream>>>(out, in, scratch, gamma, beta, shape, count);
    } else {
        group_apply<false><<<grid_for(count), kBlock, 0, stream>>>(out, in, scratch, gamma, beta, shape, count);
    }
    return hipGetLastError();
}
