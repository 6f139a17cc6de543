// Functions of one element.
#include "backend.h"

struct Relu { static __device__ float apply(float x) { return fmaxf(x, 0.0f); } };
struct Sigmoid { static __device__ float apply(float x) { return 1.0f / (1.0f + expf(-x)); } };
struct Silu { static __device__ float apply(float x) { return x * Sigmoid::apply(x); } };
struct Tanh { static __device__ float apply(float x) { return tanhf(x); } };
struct Gelu {
    static __device__ float apply(float x) { return 0.5f * x * (1.0f + tanhf(0.79788456f * x * (1.0f + 0.044715f * x * x))); }
};

template <typename Op, typename T>
TL_KERNEL unary(const T *in, T *out, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = T(Op::apply(to_float(in[i])));
}

template <typename Op>
static void launch(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(tl_is_contiguous(in) && in->type == out->type);
    const int64_t count = tl_count(in);
    TL_DISPATCH(in->type, T, unary<Op><<<blocks_for(count), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<T>(out), count));
}

void run_unary(Backend &backend, tl_tensor *out) {
    switch (out->op) {
    case TL_OP_RELU: return launch<Relu>(backend, out);
    case TL_OP_SIGMOID: return launch<Sigmoid>(backend, out);
    case TL_OP_SILU: return launch<Silu>(backend, out);
    case TL_OP_TANH: return launch<Tanh>(backend, out);
    default: return launch<Gelu>(backend, out);
    }
}
