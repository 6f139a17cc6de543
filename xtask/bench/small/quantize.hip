// Float to 8-bit blocks and back, and 4-bit blocks to half precision.
#include "quant.h"

// 32 neighbouring lanes share a block, on either wave size.
extern "C" __global__ void quantize_q8(BlockQ8 *out, const float *in, int64_t count) {
    GRID_STRIDE(i, count) {
        const float x = in[i];
        float largest = fabsf(x);
#pragma unroll
        for (int offset = kGroup / 2; offset > 0; offset /= 2) {
            largest = fmaxf(largest, __shfl_xor(largest, offset, kGroup));
        }
        const float scale = largest / 127.0f;
        BlockQ8 &block = out[i / kGroup];
        block.values[i % kGroup] = largest == 0.0f ? 0 : static_cast<int8_t>(roundf(x / scale));
        if (i % kGroup == 0) block.scale = __float2half(scale);
    }
}

template <typename Block>
__global__ void dequantize(__half *out, const Block *in, int64_t words) {
    GRID_STRIDE(i, words) {
        const Block &block = in[i / 8];
        const int packed = unpack(block, i % 8);
        const float scale = __half2float(block.scale);
#pragma unroll
        for (int byte = 0; byte < 4; ++byte) {
            out[4 * i + byte] = __float2half(scale * int8_t(packed >> (8 * byte)));
        }
    }
}

extern "C" hipError_t launch_quantize(BlockQ8 *out, const float *in, int64_t count, hipStream_t stream) {
    if (count % kGroup != 0) return hipErrorInvalidValue;
    quantize_q8<<<grid_for(count), kBlock, 0, stream>>>(out, in, count);
    return hipGetLastError();
}

extern "C" hipError_t launch_dequantize(__half *out, const void *in, int bits, int64_t count, hipStream_t stream) {
    if (count % kGroup != 0) return hipErrorInvalidValue;
    const int64_t words = count / 4;
    if (bits == 4) {
        dequantize<<<grid_for(words), kBlock, 0, stream>>>(out, static_cast<const BlockQ4 *>(in), words);
    } else if (bits == 8) {
        dequantize<<<grid_for(words), kBlock, 0, stream>>>(out, static_cast<const BlockQ8 *>(in), words);
    } else {
        return hipErrorInvalidValue;
    }
    return hipGetLastError();
}
