// Joining two tensors along one dimension.
#include "backend.h"

template <typename T, int Dim>
TL_KERNEL concat(const char *a, Layout of_a, const char *b, Layout of_b, T *out, Layout of_out) {
    for (int column = threadIdx.x; column < of_out.shape[0]; column += TL_BLOCK) {
        int64_t at[TL_MAX_DIMS] = {column, blockIdx.x, blockIdx.y, blockIdx.z};
        const int64_t index = ((at[3] * of_out.shape[2] + at[2]) * of_out.shape[1] + at[1]) * of_out.shape[0] + at[0];
        const bool is_in_a = at[Dim] < of_a.shape[Dim];
        if (!is_in_a) at[Dim] -= of_a.shape[Dim];
        const char *from = is_in_a ? a : b;
#pragma unroll
        for (int dim = 0; dim < TL_MAX_DIMS; ++dim) from += at[dim] * (is_in_a ? of_a.strides[dim] : of_b.strides[dim]);
        out[index] = *reinterpret_cast<const T *>(from);
    }
}

template <typename T>
static void launch(Backend &backend, tl_tensor *out) {
    const tl_tensor *a = out->sources[0], *b = out->sources[1];
    const std::array kernels = {concat<T, 0>, concat<T, 1>, concat<T, 2>, concat<T, 3>};
    const dim3 grid(out->shape[1], out->shape[2], out->shape[3]);
    kernels.at(param<int>(out, 0))<<<grid, TL_BLOCK, 0, backend.stream()>>>(
        data<char>(a), Layout(a), data<char>(b), Layout(b), data<T>(out), Layout(out));
}

void run_concat(Backend &backend, tl_tensor *out) {
    (tl_type_size(out->type) == 2 ? launch<uint16_t> : launch<uint32_t>)(backend, out);
}
