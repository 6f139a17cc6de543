// Scaling and clamping.
#include "backend.h"

template <typename T>
TL_KERNEL scale(const T *in, T *out, float factor, float bias, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = T(factor * to_float(in[i]) + bias);
}

template <typename T>
TL_KERNEL clamp(const T *in, T *out, float low, float high, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = T(fminf(fmaxf(to_float(in[i]), low), high));
}

void run_scale(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const int64_t count = tl_count(in);
    TL_DISPATCH(in->type, T, {
        const auto kernel = out->op == TL_OP_CLAMP ? clamp<T> : scale<T>;
        kernel<<<blocks_for(count), TL_BLOCK, 0, backend.stream()>>>(
            data<T>(in), data<T>(out), param<float>(out, 0), param<float>(out, 1), count);
    });
}
