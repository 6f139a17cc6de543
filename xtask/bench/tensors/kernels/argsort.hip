// A bitonic sort of the indices of each row.
#include "backend.h"

template <typename T, tl_order Order>
TL_KERNEL argsort(const T *in, int *out, int columns) {
    __shared__ int indices[TL_BLOCK];
    in += int64_t(blockIdx.x) * columns;
    const int own = threadIdx.x;
    const auto comes_after = [&](int a, int b) {
        if (a >= columns || b >= columns) return a >= columns;
        return Order == TL_ASCENDING ? to_float(in[a]) > to_float(in[b]) : to_float(in[a]) < to_float(in[b]);
    };
    indices[own] = own;
    __syncthreads();
    for (int size = 2; size <= blockDim.x; size *= 2) {
        for (int step = size / 2; step > 0; step /= 2) {
            const int other = own ^ step, a = indices[own], b = indices[other];
            __syncthreads();
            if (other > own && ((own & size) ? comes_after(b, a) : comes_after(a, b))) {
                indices[own] = b;
                indices[other] = a;
            }
            __syncthreads();
        }
    }
    if (own < columns) out[int64_t(blockIdx.x) * columns + own] = indices[own];
}

void run_argsort(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(in->shape[0] <= TL_BLOCK);
    TL_DISPATCH(in->type, T, {
        const auto kernel = param<int>(out, 0) == TL_ASCENDING ? argsort<T, TL_ASCENDING> : argsort<T, TL_DESCENDING>;
        kernel<<<tl_rows(in), TL_BLOCK, 0, backend.stream()>>>(data<T>(in), data<int>(out), in->shape[0]);
    });
}
