// The index of the largest element of each row.
#include "backend.h"

template <typename T>
TL_KERNEL argmax(const T *in, int *out, int columns) {
    in += int64_t(blockIdx.x) * columns;
    float best = Larger::kStart;
    int index = 0;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) {
        if (to_float(in[i]) > best) {
            best = to_float(in[i]);
            index = i;
        }
    }
    const float peak = block_reduce<Larger>(best);
    const float first = -block_reduce<Larger>(best == peak ? -float(index) : Larger::kStart);
    if (threadIdx.x == 0) out[blockIdx.x] = int(first);
}

void run_argmax(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(out->type == TL_I32 && in->shape[0] < (1 << 24));
    TL_DISPATCH(in->type, T, argmax<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<int>(out), in->shape[0]));
}
