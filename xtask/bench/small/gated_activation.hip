// The gate of a feed-forward layer: out = activation(gate) * up, where each input row is [gate | up].
#include "common.h"
#include "dtype.h"

enum class Activation : int { Silu, Gelu, GeluTanh };

namespace {

struct Silu {
    __device__ float operator()(float x) const { return x / (1.0f + expf(-x)); }
};

struct Gelu {
    __device__ float operator()(float x) const { return 0.5f * x * (1.0f + erff(x * 0.70710678f)); }
};

struct GeluTanh {
    __device__ float operator()(float x) const {
        return 0.5f * x * (1.0f + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
    }
};

}  // namespace

template <typename T, typename Function>
__global__ void gated(T *out, const T *in, int width) {
    const T *gate = in + int64_t(blockIdx.x) * 2 * width;
    const T *up = gate + width;
    out += int64_t(blockIdx.x) * width;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        out[i] = from_float<T>(Function{}(to_float(gate[i])) * to_float(up[i]));
    }
}

template <typename Function>
static hipError_t launch(DType dtype, void *out, const void *in, int rows, int width, hipStream_t stream) {
    DISPATCH_DTYPE(dtype, gated<T, Function><<<rows, kBlock, 0, stream>>>(
        static_cast<T *>(out), static_cast<const T *>(in), width));
}

extern "C" hipError_t launch_gated_activation(Activation activation, DType dtype, void *out, const void *in, int rows,
                                              int width, hipStream_t stream) {
    switch (activation) {
    case Activation::Silu:
        return launch<Silu>(dtype, out, in, rows, width, stream);
    case Activation::Gelu:
        return launch<Gelu>(dtype, out, in, rows, width, stream);
    case Activation::GeluTanh:
        return launch<GeluTanh>(dtype, out, in, rows, width, stream);
    }
    return hipErrorInvalidValue;
}
