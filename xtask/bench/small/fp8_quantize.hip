// Per-token FP8 quantisation of activations. HIP converts in hardware on the chips that can.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include "common.h"

// CDNA 3 has only the FNUZ format, whose range is smaller.
#if HIP_FP8_TYPE_OCP
using Fp8 = __hip_fp8_e4m3;
#define FP8_LARGEST 448.0f
#else
using Fp8 = __hip_fp8_e4m3_fnuz;
#define FP8_LARGEST 240.0f
#endif

extern "C" __global__ void quantize_fp8(uint8_t *out, float *scales, const __half *in, int width) {
    const int64_t row = int64_t(blockIdx.x) * width;
    float largest = 1e-10f;
    for (int i = threadIdx.x; i < width; i += kBlock) {
        largest = fmaxf(largest, fabsf(__half2float(in[row + i])));
    }
    const float scale = block_reduce(largest, Max{}) / FP8_LARGEST;
    if (threadIdx.x == 0) scales[blockIdx.x] = scale;

    for (int i = threadIdx.x; i < width; i += kBlock) {
        out[row + i] = Fp8(__half2float(in[row + i]) / scale).__x;
    }
}

extern "C" __global__ void dequantize_fp8(__half *out, const uint8_t *in, const float *scales, int width) {
    const int64_t row = int64_t(blockIdx.x) * width;
    for (int i = threadIdx.x; i < width; i += kBlock) {
        Fp8 value;
        value.__x = in[row + i];
        out[row + i] = __float2half(static_cast<float>(value) * scales[blockIdx.x]);
    }
}

extern "C" hipError_t launch_quantize_fp8(uint8_t *out, float *scales, const __half *in, int rows, int width,
                                          hipStream_t stream) {
    quantize_fp8<<<rows, kBlock, 0, stream>>>(out, scales, in, width);
    return hipGetLastError();
}

extern "C" hipError_t launch_dequantize_fp8(__half *out, const uint8_t *in, const float *scales, int rows, int width,
                                            hipStream_t stream) {
    dequantize_fp8<<<rows, kBlock, 0, stream>>>(out, in, scales, width);
    return hipGetLastError();
}
