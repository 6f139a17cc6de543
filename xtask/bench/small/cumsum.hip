// Inclusive prefix sums along rows: cumulative probabilities, and offsets from lengths.
#include "common.h"

template <typename T>
static __device__ __forceinline__ T wave_scan(T value) {
    const int lane = threadIdx.x % HIPBUILD_WAVE_SIZE;
#pragma unroll
    for (int offset = 1; offset < HIPBUILD_WAVE_SIZE; offset *= 2) {
        const T below = __shfl_up(value, offset, HIPBUILD_WAVE_SIZE);
        if (lane >= offset) value += below;
    }
    return value;
}

// One block walks a row in pieces, and carries the total from each to the next.
template <typename T>
__global__ void __launch_bounds__(kBlock) cumsum(T *out, const T *in, int width) {
    constexpr int waves = kBlock / HIPBUILD_WAVE_SIZE;
    __shared__ T totals[waves];
    const int wave = threadIdx.x / HIPBUILD_WAVE_SIZE;
    const int64_t row = int64_t(blockIdx.x) * width;

    T carry = 0;
    for (int start = 0; start < width; start += kBlock) {
        const int i = start + threadIdx.x;
        const T scanned = wave_scan(i < width ? in[row + i] : T(0));
        if ((threadIdx.x + 1) % HIPBUILD_WAVE_SIZE == 0) totals[wave] = scanned;
        __syncthreads();

        T before = carry;
        for (int other = 0; other < waves; ++other) {
            if (other < wave) before += totals[other];
            carry += totals[other];
        }
        if (i < width) out[row + i] = before + scanned;
        __syncthreads();
    }
}

extern "C" hipError_t launch_cumsum_f32(float *out, const float *in, int rows, int width, hipStream_t stream) {
    if (rows == 0 || width == 0) return hipSuccess;
    cumsum<<<rows, kBlock, 0, stream>>>(out, in, width);
    return hipGetLastError();
}

extern "C" hipError_t launch_cumsum_i32(int32_t *out, const int32_t *in, int rows, int width, hipStream_t stream) {
    if (rows == 0 || width == 0) return hipSuccess;
    cumsum<<<rows, kBlock, 0, stream>>>(out, in, width);
    return hipGetLastError();
}
