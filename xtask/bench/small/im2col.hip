/**
 * @file
 * Sliding windows over NCHW images: unfolding for a matrix product, pooling, depthwise convolution and resizing.
 */
#include "common.h"

#include <hip/hip_fp16.h>

#include <cfloat>

struct Window {
    int height, width;
    int size, stride, padding, dilation;

    __host__ __device__ int steps(int extent) const {
        return (extent + 2 * padding - dilation * (size - 1) - 1) / stride + 1;
    }

    // The offset in a plane of one tap of one window, or -1 in the padding.
    __device__ int source(int position, int tap) const {
        const int y = position / steps(width) * stride - padding + tap / size * dilation;
        const int x = position % steps(width) * stride - padding + tap % size * dilation;
        return y >= 0 && y < height && x >= 0 && x < width ? y * width + x : -1;
    }
};

extern "C" __global__ void im2col(__half *out, const float *in, Window window, int positions) {
    const int taps = window.size * window.size;
    const float *plane = in + int64_t(blockIdx.y) * window.height * window.width;
    GRID_STRIDE(i, positions * taps) {
        const int from = window.source(int(i) % positions, int(i) / positions);
        out[int64_t(blockIdx.y) * taps * positions + i] = __float2half(from < 0 ? 0.0f : plane[from]);
    }
}

extern "C" __global__ void max_pool(float *out, const float *in, Window window, int positions) {
    const float *plane = in + int64_t(blockIdx.y) * window.height * window.width;
    GRID_STRIDE(i, positions) {
        float largest = -FLT_MAX;
        for (int tap = 0; tap < window.size * window.size; ++tap) {
            const int from = window.source(i, tap);
            if (from >= 0) largest = fmaxf(largest, plane[from]);
        }
        out[int64_t(blockIdx.y) * positions + i] = largest;
    }
}

extern "C" hipError_t launch_im2col(__half *out, const float *in, int planes, Window window, hipStream_t stream) {
    const int positions = window.steps(window.height) * window.steps(window.width);
    im2col<<<dim3(grid_for(positions).x, planes), kBlock, 0, stream>>>(out, in, window, positions);
    return hipGetLastError();
}

extern "C" hipError_t launch_max_pool(float *out, const float *in, int planes, Window window, hipStream_t stream) {
    const int positions = window.steps(window.height) * window.steps(window.width);
    max_pool<<<dim3(grid_for(positions).x, planes), kBlock, 0, stream>>>(out, in, window, positions);
    return hipGetLastError();
}

// Padding does not count towards the mean.
extern "C" __global__ void average_pool(float *out, const float *in, Window window, int positions) {
    const float *plane = in + int64_t(blockIdx.y) * window.height * window.width;
    GRID_STRIDE(i, positions) {
        float sum = 0.0f;
        int taps = 0;
        for (int tap = 0; tap < window.size * window.size; ++tap) {
            const int from = window.source(i, tap);
            if (from < 0) continue;
            sum += plane[from];
            ++taps;
        }
        out[int64_t(blockIdx.y) * positions + i] = taps > 0 ? sum / taps : 0.0f;
    }
}

extern "C" hipError_t launch_average_pool(float *out, const float *in, int planes, Window window, hipStream_t stream) {
    const int positions = window.steps(window.height) * window.steps(window.width);
    average_pool<<<dim3(grid_for(positions).x, planes), kBlock, 0, stream>>>(out, in, window, positions);
    return hipGetLastError();
}

// A convolution with one filter per channel is too small to be worth unfolding.
template <int Size>
__global__ void depthwise(float *out, const float *in, const __half *filters, const float *bias, Window window,
                          int channels) {
    const int channel = blockIdx.y % channels;
    const int rows = window.steps(window.height), columns = window.steps(window.width);
    const float *plane = in + int64_t(blockIdx.y) * window.height * window.width;

    float filter[Size][Size];
#pragma unroll
    for (int tap = 0; tap < Size * Size; ++tap) {
        filter[tap / Size][tap % Size] = __half2float(filters[channel * Size * Size + tap]);
    }
    GRID_STRIDE(i, rows * columns) {
        const int top = int(i) / columns * window.stride - window.padding;
        const int left = int(i) % columns * window.stride - window.padding;
        float sum = bias ? bias[channel] : 0.0f;
#pragma unroll
        for (int dy = 0; dy < Size; ++dy) {
#pragma unroll
            for (int dx = 0; dx < Size; ++dx) {
                const int y = top + dy * window.dilation, x = left + dx * window.dilation;
                if (y >= 0 && y < window.height && x >= 0 && x < window.width) {
                    sum += filter[dy][dx] * plane[y * window.width + x];
                }
            }
        }
        out[int64_t(blockIdx.y) * rows * columns + i] = sum;
    }
}

extern "C" hipError_t launch_depthwise(float *out, const float *in, const __half *filters, const float *bias,
                                       int images, int channels, Window window, hipStream_t stream) {
    const dim3 grid(grid_for(window.steps(window.height) * window.steps(window.width)).x, images * channels);
    switch (window.size) {
    case 3:
        depthwise<3><<<grid, kBlock, 0, stream>>>(out, in, filters, bias, window, channels);
        break;
    case 5:
        depthwise<5><<<grid, kBlock, 0, stream>>>(out, in, filters, bias, window, channels);
        break;
    default:
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}

// Bilinear resizing, with pixel centres at half coordinates.
extern "C" __global__ void resize(float *out, const float *in, int2 from, int2 to) {
    const float *plane = in + int64_t(blockIdx.y) * from.x * from.y;
    GRID_STRIDE(i, to.x * to.y) {
        const float x = fmaxf((int(i) % to.x + 0.5f) * from.x / to.x - 0.5f, 0.0f);
        const float y = fmaxf((int(i) / to.x + 0.5f) * from.y / to.y - 0.5f, 0.0f);
        const int left = int(x), right = min(left + 1, from.x - 1);
        const int top = int(y), bottom = min(top + 1, from.y - 1);
        const float across = x - left, down = y - top;
        const float upper = plane[top * from.x + left] * (1.0f - across) + plane[top * from.x + right] * across;
        const float lower = plane[bottom * from.x + left] * (1.0f - across) + plane[bottom * from.x + right] * across;
        out[int64_t(blockIdx.y) * to.x * to.y + i] = upper * (1.0f - down) + lower * down;
    }
}

extern "C" hipError_t launch_resize(float *out, const float *in, int planes, int2 from, int2 to, hipStream_t stream) {
    resize<<<dim3(grid_for(to.x * to.y).x, planes), kBlock, 0, stream>>>(out, in, from, to);
    return hipGetLastError();
}
