// Functions of two elements, where the second tensor repeats.
#include "backend.h"

struct Multiply { static __device__ float apply(float a, float b) { return a * b; } };
struct Divide { static __device__ float apply(float a, float b) { return a / b; } };

template <typename Op, typename T>
TL_KERNEL binary(const T *a, const float *b, T *out, int count, int count_of_b) {
    const int i = thread_index();
    if (i < count) out[i] = T(Op::apply(to_float(a[i]), b[i % count_of_b]));
}

template <typename Op>
static void launch(Backend &backend, tl_tensor *out) {
    const tl_tensor *a = out->sources[0], *b = out->sources[1];
    TL_ASSERT(b->type == TL_F32 && tl_count(a) % tl_count(b) == 0);
    TL_DISPATCH(a->type, T, binary<Op><<<blocks_for(tl_count(a)), TL_BLOCK, 0, backend.stream()>>>(
        data<T>(a), data<float>(b), data<T>(out), tl_count(a), tl_count(b)));
}

void run_binary(Backend &backend, tl_tensor *out) {
    switch (out->op) {
    case TL_OP_MUL: return launch<Multiply>(backend, out);
    case TL_OP_DIV: return launch<Divide>(backend, out);
    case TL_OP_MAX: return launch<Larger>(backend, out);
    default: return launch<Add>(backend, out);
    }
}
