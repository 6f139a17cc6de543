// Softmax over attention scores, with an optional causal mask and ALiBi bias.
#include "common.h"
#include "dtype.h"

#include <cfloat>

struct SoftmaxParams {
    int queries;
    int keys;
    int heads;
    float scale;
    float max_bias;
    bool causal;
};

static __device__ float alibi_slope(const SoftmaxParams &p, int head) {
    return p.max_bias > 0.0f ? exp2f(-p.max_bias * (head + 1) / p.heads) : 0.0f;
}

template <typename T>
__global__ void __launch_bounds__(kBlock) masked_softmax(T *scores, SoftmaxParams p) {
    const int query = blockIdx.x % p.queries;
    const int head = blockIdx.x / p.queries % p.heads;
    const int visible = p.causal ? p.keys - p.queries + query + 1 : p.keys;
    const float slope = alibi_slope(p, head);
    T *row = scores + int64_t(blockIdx.x) * p.keys;
    auto logit = [&](int key) { return to_float(row[key]) * p.scale + slope * (key - visible + 1); };

    float largest = -FLT_MAX;
    for (int key = threadIdx.x; key < visible; key += kBlock) {
        largest = fmaxf(largest, logit(key));
    }
    largest = block_reduce(largest, Max{});

    float total = 0.0f;
    for (int key = threadIdx.x; key < visible; key += kBlock) {
        total += expf(logit(key) - largest);
    }
    const float inverse = 1.0f / block_reduce(total, Sum{});

    for (int key = threadIdx.x; key < p.keys; key += kBlock) {
        row[key] = from_float<T>(key < visible ? expf(logit(key) - largest) * inverse : 0.0f);
    }
}

extern "C" hipError_t launch_softmax(DType dtype, void *scores, int batch, SoftmaxParams p, hipStream_t stream) {
    if (p.causal && p.keys < p.queries) return hipErrorInvalidValue;
    const int rows = batch * p.heads * p.queries;
    DISPATCH_DTYPE(dtype, masked_softmax<T><<<rows, kBlock, 0, stream>>>(static_cast<T *>(scores), p));
}

// Short rows stay in registers: one wave takes a row, and reads it once.
template <int Width>
__global__ void __launch_bounds__(kBlock) short_softmax(float *out, const float *in, int rows, int width, bool log) {
    constexpr int lanes = HIPBUILD_WAVE_SIZE, waves = kBlock / lanes, share = Width / lanes;
    const int lane = threadIdx.x % lanes;
    for (int64_t row = blockIdx.x * waves + threadIdx.x / lanes; row < rows; row += gridDim.x * waves) {
        float values[share];
        float largest = -FLT_MAX;
#pragma unroll
        for (int i = 0; i < share; ++i) {
            const int column = i * lanes + lane;
            values[i] = column < width ? in[row * width + column] : -FLT_MAX;
            largest = fmaxf(largest, values[i]);
        }
        largest = wave_reduce(largest, Max{});

        float total = 0.0f;
#pragma unroll
        for (int i = 0; i < share; ++i) {
            values[i] -= largest;
            total += expf(values[i]);
        }
        const float log_total = logf(wave_reduce(total, Sum{}));

#pragma unroll
        for (int i = 0; i < share; ++i) {
            const int column = i * lanes + lane;
            const float result = values[i] - log_total;
            if (column < width) out[row * width + column] = log ? result : expf(result);
        }
    }
}

extern "C" hipError_t launch_short_softmax(float *out, const float *in, int rows, int width, bool log,
                                           hipStream_t stream) {
    const dim3 grid(ceil_div(rows, 8));
    if (width <= 64) {
        short_softmax<64><<<grid, kBlock, 0, stream>>>(out, in, rows, width, log);
    } else if (width <= 256) {
        short_softmax<256><<<grid, kBlock, 0, stream>>>(out, in, rows, width, log);
    } else if (width <= 512) {
        short_softmax<512><<<grid, kBlock, 0, stream>>>(out, in, rows, width, log);
    } else {
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}
