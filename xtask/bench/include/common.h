// Launch arithmetic and reductions that most kernels use.
#pragma once

#include <hip/hip_runtime.h>

#include <cstddef>
#include <cstdint>

constexpr int kBlock = 256;

__host__ __device__ constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Blocks for a grid-stride loop over `count` items.
inline dim3 grid_for(int64_t count) {
    const int64_t blocks = ceil_div(count, kBlock);
    return dim3(static_cast<unsigned>(blocks < 65535 ? blocks : 65535));
}

#define GRID_STRIDE(i, count) \
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < (count); i += int64_t(gridDim.x) * blockDim.x)

struct Sum {
    __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <typename Op>
__device__ __forceinline__ float wave_reduce(float value, Op op) {
#pragma unroll
    for (int offset = HIPBUILD_WAVE_SIZE / 2; offset > 0; offset /= 2) {
        value = op(value, __shfl_xor(value, offset, HIPBUILD_WAVE_SIZE));
    }
    return value;
}

// Every thread of a block of `kBlock` gets the result.
template <typename Op>
__device__ __forceinline__ float block_reduce(float value, Op op) {
    constexpr int waves = kBlock / HIPBUILD_WAVE_SIZE;
    __shared__ float partial[waves];
    value = wave_reduce(value, op);
    __syncthreads();
    if (threadIdx.x % HIPBUILD_WAVE_SIZE == 0) partial[threadIdx.x / HIPBUILD_WAVE_SIZE] = value;
    __syncthreads();
    value = partial[0];
#pragma unroll
    for (int wave = 1; wave < waves; ++wave) value = op(value, partial[wave]);
    return value;
}
