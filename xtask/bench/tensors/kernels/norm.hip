// Layer and RMS normalisation, with one block for each row.
#include "backend.h"

template <typename T, bool Centred>
TL_KERNEL normalize(const T *in, T *out, int columns, float epsilon) {
    in += int64_t(blockIdx.x) * columns;
    out += int64_t(blockIdx.x) * columns;
    float sum = 0.0f, squares = 0.0f;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) {
        const float x = to_float(in[i]);
        sum += x;
        squares += x * x;
    }
    const float mean = Centred ? block_reduce<Add>(sum) / columns : 0.0f;
    const float factor = rsqrtf(block_reduce<Add>(squares) / columns - mean * mean + epsilon);
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) out[i] = T((to_float(in[i]) - mean) * factor);
}

void run_norm(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(param<float>(out, 0) >= 0.0f);
    TL_DISPATCH(in->type, T, {
        const auto kernel = out->op == TL_OP_LAYER_NORM ? normalize<T, true> : normalize<T, false>;
        kernel<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<T>(out), in->shape[0], param<float>(out, 0));
    });
}
