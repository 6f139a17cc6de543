// Element-wise arithmetic on tensors of up to four dimensions. A stride of zero broadcasts.

#include "common.h"

struct Layout {
    uint32_t extent[4];
    uint32_t left_stride[4];
    uint32_t right_stride[4];
};

enum class Binary : int { Add, Subtract, Multiply, Divide };

template <Binary Op>
static __device__ __forceinline__ float apply(float a, float b) {
    if constexpr (Op == Binary::Add) return a + b;
    if constexpr (Op == Binary::Subtract) return a - b;
    if constexpr (Op == Binary::Multiply) return a * b;
    return a / b;
}

template <Binary Op>
__global__ void broadcast(float *out, const float *left, const float *right, Layout layout, uint32_t count) {
    GRID_STRIDE(i, count) {
        uint32_t rest = i, a = 0, b = 0;
#pragma unroll
        for (int axis = 3; axis >= 0; --axis) {
            const uint32_t coordinate = rest % layout.extent[axis];
            rest /= layout.extent[axis];
            a += coordinate * layout.left_stride[axis];
            b += coordinate * layout.right_stride[axis];
        }
        out[i] = apply<Op>(left[a], right[b]);
    }
}

extern "C" hipError_t launch_binary(Binary op, float *out, const float *left, const float *right, Layout layout,
                                    hipStream_t stream) {
    uint32_t count = 1;
    for (uint32_t extent : layout.extent) count *= extent;
    if (count == 0) return hipSuccess;

#define CASE(name)                                                                                        \
    case Binary::name:                                                                                    \
        broadcast<Binary::name><<<grid_for(count), kBlock, 0, stream>>>(out, left, right, layout, count); \
        break
    switch (op) {
        CASE(Add);
        CASE(Subtract);
        CASE(Multiply);
        CASE(Divide);
    }
#undef CASE
    return hipGetLastError();
}
