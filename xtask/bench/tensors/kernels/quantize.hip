// Packing values into blocks with one scale, and unpacking them.
#include "backend.h"

static __device__ float value_of(const BlockQ8 &block, int i) { return block.values[i]; }
static __device__ float value_of(const BlockQ4 &block, int i) { return (block.nibbles[i / 2] >> (i % 2 * 4) & 15) - 8; }

template <typename Block, typename T>
TL_KERNEL dequantize(const Block *in, T *out, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = T(to_float(in[i / kQuantBlock].scale) * value_of(in[i / kQuantBlock], i % kQuantBlock));
}

template <typename T>
TL_KERNEL quantize(const T *in, BlockQ8 *out, int64_t count) {
    const int64_t i = thread_index();
    const float value = i < count ? to_float(in[i]) : 0.0f;
    float peak = fabsf(value);
#pragma unroll
    for (int offset = kQuantBlock / 2; offset > 0; offset /= 2) peak = fmaxf(peak, TL_SHUFFLE_XOR(peak, offset, kQuantBlock));
    if (i >= count) return;
    out[i / kQuantBlock].values[i % kQuantBlock] = peak == 0.0f ? 0 : int8_t(roundf(value * 127.0f / peak));
    if (i % kQuantBlock == 0) out[i / kQuantBlock].scale = half(peak / 127.0f);
}

void run_quantize(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const int64_t count = tl_count(in);
    const dim3 grid = blocks_for(count);
    if (in->type == TL_Q4) {
        TL_DISPATCH(out->type, T, dequantize<<<grid, TL_BLOCK, 0, backend.stream()>>>(data<BlockQ4>(in), data<T>(out), count));
    } else if (in->type == TL_Q8) {
        TL_DISPATCH(out->type, T, dequantize<<<grid, TL_BLOCK, 0, backend.stream()>>>(data<BlockQ8>(in), data<T>(out), count));
    } else {
        TL_DISPATCH(in->type, T, quantize<<<grid, TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<BlockQ8>(out), count));
    }
}
