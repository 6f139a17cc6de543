// The maximum or mean of each window of an image.
#include "backend.h"

template <typename Op, typename T>
TL_KERNEL pool(const T *in, T *out, int2 from, int2 to, int size, int stride, float factor, int count) {
    const int i = thread_index();
    if (i >= count) return;
    const int left = i % to.x * stride, top = i / to.x % to.y * stride;
    in += int64_t(i / (to.x * to.y)) * from.x * from.y;
    float value = Op::kStart;
    for (int y = top; y < min(top + size, from.y); ++y) {
        for (int x = left; x < min(left + size, from.x); ++x) value = Op::apply(value, to_float(in[y * from.x + x]));
    }
    out[i] = T(value * factor);
}

void run_pooling(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const bool is_mean = param<int>(out, 0) == TL_POOL_MEAN;
    const int size = param<int>(out, 1), count = tl_count(out);
    TL_DISPATCH(in->type, T, {
        const auto kernel = is_mean ? pool<Add, T> : pool<Larger, T>;
        kernel<<<blocks_for(count), TL_BLOCK, 0, backend.stream()>>>(
            data<T>(in), data<T>(out), make_int2(in->shape[0], in->shape[1]), make_int2(out->shape[0], out->shape[1]),
            size, param<int>(out, 2), is_mean ? 1.0f / (size * size) : 1.0f, count);
    });
}
