// Padding rows with zeros or with their mirror image.
#include "backend.h"

template <typename T, bool Reflect>
TL_KERNEL pad(const T *in, T *out, int columns, int before, int padded) {
    for (int i = threadIdx.x; i < padded; i += TL_BLOCK) {
        int from = i - before;
        if (Reflect) from = from < columns ? abs(from) : 2 * (columns - 1) - from;
        out[int64_t(blockIdx.x) * padded + i] = from >= 0 && from < columns ? in[int64_t(blockIdx.x) * columns + from] : T(0.0f);
    }
}

void run_pad(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(tl_rows(in) == tl_rows(out));
    TL_DISPATCH(in->type, T, {
        const auto kernel = param<int>(out, 2) ? pad<T, true> : pad<T, false>;
        kernel<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<T>(out), in->shape[0], param<int>(out, 0), out->shape[0]);
    });
}
