// Softmax with a mask. Common row lengths get a kernel of their own.
#include "backend.h"

template <typename Mask, int FixedColumns>
TL_KERNEL softmax(const float *in, const Mask *mask, float *out, int any_columns, float scale) {
    const int columns = FixedColumns ? FixedColumns : any_columns;
    in += int64_t(blockIdx.x) * columns;
    out += int64_t(blockIdx.x) * columns;
    float peak = Larger::kStart, total = 0.0f;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) {
        out[i] = in[i] * scale + (mask ? to_float(mask[i]) : 0.0f);
        peak = fmaxf(peak, out[i]);
    }
    peak = block_reduce<Larger>(peak);
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) total += out[i] = expf(out[i] - peak);
    total = block_reduce<Add>(total);
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) out[i] /= total;
}

template <typename Mask>
static void launch(Backend &backend, tl_tensor *out, const Mask *mask) {
    const tl_tensor *in = out->sources[0];
    auto kernel = softmax<Mask, 0>;
    if (in->shape[0] == 256) kernel = softmax<Mask, 256>;
    if (in->shape[0] == 1024) kernel = softmax<Mask, 1024>;
    kernel<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<float>(in), mask, data<float>(out), in->shape[0], param<float>(out, 0));
}

void run_softmax(Backend &backend, tl_tensor *out) {
    const tl_tensor *mask = out->sources[1];
    if (mask && mask->type == TL_F16) return launch(backend, out, data<half>(mask));
    launch(backend, out, mask ? data<float>(mask) : nullptr);
}
