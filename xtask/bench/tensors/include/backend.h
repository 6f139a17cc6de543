// What every source of the GPU back end begins with.
#pragma once

#include "tl.h"

#if defined(TL_USE_HIP)
#include "vendor_hip.h"
#else
#include "vendor_cuda.h"
#endif

#include <array>
#include <cassert>
#include <cfloat>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#if defined(_MSC_VER)
#pragma warning(disable : 4244 4267)
#endif

// Every kernel has this as its launch bound.
#define TL_BLOCK 256

#define TL_CHECK(call)                                                             \
    do {                                                                           \
        const cudaError_t status = (call);                                         \
        if (status != cudaSuccess) {                                               \
            tl_abort(__FILE__, __LINE__, "%s: %s", #call, cudaGetErrorString(status)); \
        }                                                                          \
    } while (0)

// Runs the statement with `T` as the C++ type of a floating-point tensor.
#define TL_DISPATCH(type, T, ...)                                            \
    switch (type) {                                                          \
    case TL_F32: { using T = float; __VA_ARGS__; break; }                    \
    case TL_F16: { using T = half; __VA_ARGS__; break; }                     \
    case TL_BF16: { using T = nv_bfloat16; __VA_ARGS__; break; }             \
    default: tl_abort(__FILE__, __LINE__, "no kernel for %s", tl_type_name(type)); \
    }

#define TL_KERNEL static __global__ void __launch_bounds__(TL_BLOCK)

constexpr int kQuantBlock = 32;

struct BlockQ4 {
    half scale;
    uint8_t nibbles[kQuantBlock / 2];
};

struct BlockQ8 {
    half scale;
    int8_t values[kQuantBlock];
};

// The shape of a tensor, with its strides in bytes.
struct Layout {
    int64_t shape[TL_MAX_DIMS];
    int64_t strides[TL_MAX_DIMS];

    explicit Layout(const tl_tensor *tensor) {
        for (int dim = 0; dim < TL_MAX_DIMS; ++dim) {
            shape[dim] = tensor->shape[dim];
            strides[dim] = tensor->strides[dim];
        }
    }

    __device__ int64_t offset_of(int64_t index) const {
        int64_t offset = 0;
#pragma unroll
        for (int dim = 0; dim < TL_MAX_DIMS; ++dim) {
            offset += index % shape[dim] * strides[dim];
            index /= shape[dim];
        }
        return offset;
    }
};

static constexpr __device__ int wave_size() {
#if defined(TL_CDNA)
    return 64;
#else
    return 32;
#endif
}

static __device__ __forceinline__ int64_t thread_index() { return int64_t(blockIdx.x) * blockDim.x + threadIdx.x; }

static __device__ __forceinline__ float to_float(float x) { return x; }
static __device__ __forceinline__ float to_float(half x) { return __half2float(x); }
static __device__ __forceinline__ float to_float(nv_bfloat16 x) { return __bfloat162float(x); }

// The dot product of four signed bytes, added to `sum`.
static __device__ __forceinline__ int dot4(int a, int b, int sum) {
#if defined(TL_CDNA) || defined(TL_RDNA2)
    return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif defined(TL_RDNA3) || defined(TL_RDNA4)
    return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#else
    for (int shift = 0; shift < 32; shift += 8) sum += int8_t(a >> shift) * int8_t(b >> shift);
    return sum;
#endif
}

struct Add {
    static constexpr float kStart = 0.0f;
    static __device__ float apply(float a, float b) { return a + b; }
};

struct Larger {
    static constexpr float kStart = -FLT_MAX;
    static __device__ float apply(float a, float b) { return fmaxf(a, b); }
};

template <typename Op>
static __device__ __forceinline__ float wave_reduce(float value) {
#pragma unroll
    for (int offset = wave_size() / 2; offset > 0; offset /= 2) {
        value = Op::apply(value, TL_SHUFFLE_XOR(value, offset, wave_size()));
    }
    return value;
}

template <typename Op>
static __device__ float block_reduce(float value) {
    constexpr int kWaves = TL_BLOCK / wave_size();
    __shared__ float partial[kWaves];
    value = wave_reduce<Op>(value);
    __syncthreads();
    if (threadIdx.x % wave_size() == 0) partial[threadIdx.x / wave_size()] = value;
    __syncthreads();
    value = Op::kStart;
#pragma unroll kWaves
    for (int wave = 0; wave < kWaves; ++wave) value = Op::apply(value, partial[wave]);
    return value;
}

inline dim3 blocks_for(int64_t count) { return dim3(static_cast<unsigned>((count + TL_BLOCK - 1) / TL_BLOCK)); }

template <typename T>
T param(const tl_tensor *tensor, int index) {
    T value;
    memcpy(&value, &tensor->params[index], sizeof value);
    return value;
}

template <typename T>
T *data(const tl_tensor *tensor) {
    return static_cast<T *>(tensor->data);
}

// Device memory for temporary results.
struct Pool {
    virtual ~Pool() = default;
    virtual void *allocate(size_t size) = 0;
    virtual void release(void *pointer) = 0;
};

std::unique_ptr<Pool> new_pool(int device);

// One device, with its streams and its memory.
struct Backend {
    int device = 0;
    std::string name;
    std::array<cudaStream_t, 4> streams = {};
    std::vector<cudaEvent_t> events;
    std::unordered_map<const tl_tensor *, void *> scratch;
    std::unique_ptr<Pool> pool;

    cudaStream_t stream() {
        if (streams[0] == nullptr) TL_CHECK(cudaStreamCreate(&streams[0]));
        return streams[0];
    }
};
