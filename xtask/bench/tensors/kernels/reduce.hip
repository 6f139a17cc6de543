// The sum, mean or maximum of each row.
#include "backend.h"

template <typename Op, typename T>
TL_KERNEL reduce_rows(const T *in, float *out, int columns, float factor) {
    float value = Op::kStart;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) value = Op::apply(value, to_float(in[int64_t(blockIdx.x) * columns + i]));
    value = block_reduce<Op>(value);
    if (threadIdx.x == 0) out[blockIdx.x] = value * factor;
}

void run_reduce(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const float factor = out->op == TL_OP_MEAN_ROWS ? 1.0f / in->shape[0] : 1.0f;
    TL_DISPATCH(in->type, T, {
        const auto kernel = out->op == TL_OP_MAX_ROWS ? reduce_rows<Larger, T> : reduce_rows<Add, T>;
        kernel<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<float>(out), in->shape[0], factor);
    });
}
