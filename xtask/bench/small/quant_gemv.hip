// Quantised weights times a vector of 8-bit activations, through the byte dot product.
#include "quant.h"

constexpr int kRows = 2;

template <typename Block>
static __device__ __forceinline__ float block_dot(const Block &weights, const BlockQ8 &activations) {
    int sum = 0;
#pragma unroll
    for (int word = 0; word < kGroup / 4; ++word) {
        sum = dot4(unpack(weights, word), unpack(activations, word), sum);
    }
    return sum * __half2float(weights.scale) * __half2float(activations.scale);
}

// A block of threads computes `kRows` rows, so that each activation is loaded once for both.
template <typename Block>
__global__ void __launch_bounds__(kBlock) quant_gemv(float *out, const Block *matrix, const BlockQ8 *vector,
                                                     int groups) {
    const int64_t first = int64_t(blockIdx.x) * kRows;
    float sums[kRows] = {};
    for (int group = threadIdx.x; group < groups; group += kBlock) {
#pragma unroll
        for (int row = 0; row < kRows; ++row) {
            sums[row] += block_dot(matrix[(first + row) * groups + group], vector[group]);
        }
    }
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
        const float sum = block_reduce(sums[row], Sum{});
        if (threadIdx.x == 0) out[first + row] = sum;
    }
}

extern "C" hipError_t launch_quant_gemv(float *out, const void *matrix, int bits, const BlockQ8 *vector, int rows,
                                        int columns, hipStream_t stream) {
    if (rows % kRows != 0 || columns % kGroup != 0) return hipErrorInvalidValue;
    const dim3 grid(rows / kRows);
    const int groups = columns / kGroup;
    switch (bits) {
    case 4:
        quant_gemv<<<grid, kBlock, 0, stream>>>(out, static_cast<const BlockQ4 *>(matrix), vector, groups);
        break;
    case 8:
        quant_gemv<<<grid, kBlock, 0, stream>>>(out, static_cast<const BlockQ8 *>(matrix), vector, groups);
        break;
    default:
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}

// Weights of 4 bits in another common layout: eight inputs to a word, with a scale and a zero for each 128 inputs.
struct PackedWeights {
    const uint32_t *words;  // [input / 8][output]
    const __half *scales;   // [input / 128][output]
    const uint32_t *zeros;  // [input / 128][output / 8]
    int inputs;
    int outputs;
};

constexpr int kSpan = 128;

// A thread owns one output, and blockIdx.y one span of inputs. `out` must start at zero.
template <int Batch>
__global__ void __launch_bounds__(kBlock) packed_gemv(float *out, const __half *vectors, PackedWeights w) {
    __shared__ float inputs[Batch][kSpan];
    const int first = blockIdx.y * kSpan;
    for (int i = threadIdx.x; i < Batch * kSpan; i += kBlock) {
        inputs[i / kSpan][i % kSpan] = __half2float(vectors[i / kSpan * w.inputs + first + i % kSpan]);
    }
    __syncthreads();

    const int output = blockIdx.x * kBlock + threadIdx.x;
    if (output >= w.outputs) return;
    const int zero = w.zeros[blockIdx.y * (w.outputs / 8) + output / 8] >> (output % 8 * 4) & 0xf;
    float sums[Batch] = {};
#pragma unroll 2
    for (int word = 0; word < kSpan / 8; ++word) {
        const uint32_t packed = w.words[int64_t(first / 8 + word) * w.outputs + output];
#pragma unroll
        for (int nibble = 0; nibble < 8; ++nibble) {
            const float weight = int(packed >> (4 * nibble) & 0xf) - zero;
#pragma unroll
            for (int b = 0; b < Batch; ++b) sums[b] += weight * inputs[b][8 * word + nibble];
        }
    }
    const float scale = __half2float(w.scales[blockIdx.y * w.outputs + output]);
#pragma unroll
    for (int b = 0; b < Batch; ++b) atomicAdd(&out[b * w.outputs + output], sums[b] * scale);
}

extern "C" hipError_t launch_packed_gemv(float *out, const __half *vectors, PackedWeights w, int batch,
                                         hipStream_t stream) {
    if (w.inputs % kSpan != 0 || w.outputs % 8 != 0 || (batch != 1 && batch != 4)) return hipErrorInvalidValue;
    const hipError_t cleared = hipMemsetAsync(out, 0, sizeof(float) * batch * w.outputs, stream);
    if (cleared != hipSuccess) return cleared;
    const dim3 grid(ceil_div(w.outputs, kBlock), w.inputs / kSpan);
    if (batch == 1) {
        packed_gemv<1><<<grid, kBlock, 0, stream>>>(out, vectors, w);
    } else {
        packed_gemv<4><<<grid, kBlock, 0, stream>>>(out, vectors, w);
    }
    return hipGetLastError();
}
