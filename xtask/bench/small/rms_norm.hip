// Root-mean-square normalisation, one block per row.
//
// The fused form first adds the residual stream, and writes the sum back for the next layer.
#include "common.h"
#include "dtype.h"

template <typename T>
__global__ void __launch_bounds__(kBlock) rms_norm(T *out, const T *in, const T *weight, int width, float epsilon) {
    const int64_t row = int64_t(blockIdx.x) * width;
    float squares = 0.0f;
    for (int i = threadIdx.x; i < width; i += kBlock) {
        const float x = to_float(in[row + i]);
        squares += x * x;
    }
    const float scale = rsqrtf(block_reduce(squares, Sum{}) / width + epsilon);
    for (int i = threadIdx.x; i < width; i += kBlock) {
        out[row + i] = from_float<T>(to_float(in[row + i]) * scale * to_float(weight[i]));
    }
}

template <typename T>
__global__ void __launch_bounds__(kBlock) add_rms_norm(T *hidden, T *residual, const T *weight, int width,
                                                       float epsilon) {
    const int64_t row = int64_t(blockIdx.x) * width;
    float squares = 0.0f;
    for (int i = threadIdx.x; i < width; i += kBlock) {
        const float x = to_float(hidden[row + i]) + to_float(residual[row + i]);
        residual[row + i] = from_float<T>(x);
        squares += x * x;
    }
    const float scale = rsqrtf(block_reduce(squares, Sum{}) / width + epsilon);
    for (int i = threadIdx.x; i < width; i += kBlock) {
        hidden[row + i] = from_float<T>(to_float(residual[row + i]) * scale * to_float(weight[i]));
    }
}

extern "C" hipError_t launch_rms_norm(DType dtype, void *out, const void *in, const void *weight, int rows, int width,
                                      float epsilon, hipStream_t stream) {
    if (rows <= 0 || width <= 0) return hipErrorInvalidValue;
    DISPATCH_DTYPE(dtype, rms_norm<T><<<rows, kBlock, 0, stream>>>(
        static_cast<T *>(out), static_cast<const T *>(in), static_cast<const T *>(weight), width, epsilon));
}

// `hidden` is normalised in place.
extern "C" hipError_t launch_add_rms_norm(DType dtype, void *hidden, void *residual, const void *weight, int rows,
                                          int width, float epsilon, hipStream_t stream) {
    if (rows <= 0 || width <= 0) return hipErrorInvalidValue;
    DISPATCH_DTYPE(dtype, add_rms_norm<T><<<rows, kBlock, 0, stream>>>(
        static_cast<T *>(hidden), static_cast<T *>(residual), static_cast<const T *>(weight), width, epsilon));
}

// Eight 16-bit values, loaded in one instruction.
template <typename T>
struct alignas(16) Packet {
    T lanes[8];
};

// Normalises a row and quantises it to 8 bits for the next matrix product, with one scale for the row.
template <typename T>
__global__ void __launch_bounds__(kBlock) rms_norm_int8(int8_t *out, float *scales, const Packet<T> *in,
                                                        const Packet<T> *weight, int packets, float epsilon) {
    in += int64_t(blockIdx.x) * packets;
    float squares = 0.0f, largest = 1e-10f;
    for (int i = threadIdx.x; i < packets; i += kBlock) {
        const Packet<T> x = in[i], w = weight[i];
#pragma unroll
        for (int lane = 0; lane < 8; ++lane) {
            const float value = to_float(x.lanes[lane]);
            squares += value * value;
            largest = fmaxf(largest, fabsf(value * to_float(w.lanes[lane])));
        }
    }
    const float norm = rsqrtf(block_reduce(squares, Sum{}) / (8 * packets) + epsilon);
    const float step = block_reduce(largest, Max{}) / 127.0f;
    if (threadIdx.x == 0) scales[blockIdx.x] = step * norm;

    const float inverse = 1.0f / step;
    for (int i = threadIdx.x; i < packets; i += kBlock) {
        const Packet<T> x = in[i], w = weight[i];
        uint64_t bytes = 0;
#pragma unroll
        for (int lane = 0; lane < 8; ++lane) {
            const int level = __float2int_rn(to_float(x.lanes[lane]) * to_float(w.lanes[lane]) * inverse);
            bytes |= uint64_t(uint8_t(level)) << (8 * lane);
        }
        reinterpret_cast<uint64_t *>(out)[int64_t(blockIdx.x) * packets + i] = bytes;
    }
}

template <typename T>
static hipError_t launch_int8(int8_t *out, float *scales, const void *in, const void *weight, int rows, int width,
                              float epsilon, hipStream_t stream) {
    rms_norm_int8<<<rows, kBlock, 0, stream>>>(out, scales, static_cast<const Packet<T> *>(in),
                                               static_cast<const Packet<T> *>(weight), width / 8, epsilon);
    return hipGetLastError();
}

extern "C" hipError_t launch_rms_norm_int8(DType dtype, int8_t *out, float *scales, const void *in, const void *weight,
                                           int rows, int width, float epsilon, hipStream_t stream) {
    if (width % 8 != 0 || dtype == DType::F32) return hipErrorInvalidValue;
    const auto launch = dtype == DType::F16 ? launch_int8<__half> : launch_int8<__hip_bfloat16>;
    return launch(out, scales, in, weight, rows, width, epsilon, stream);
}
