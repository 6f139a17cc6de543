// Reading and writing the rows that a list of indices names.
#include "backend.h"

template <typename T>
TL_KERNEL get_rows(const T *table, const int *rows, float *out, int columns) {
    const T *row = table + int64_t(rows[blockIdx.x]) * columns;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) out[int64_t(blockIdx.x) * columns + i] = to_float(row[i]);
}

template <typename T>
TL_KERNEL set_rows(T *table, const int *rows, const float *in, int columns) {
    T *row = table + int64_t(rows[blockIdx.x]) * columns;
    for (int i = threadIdx.x; i < columns; i += TL_BLOCK) row[i] = T(in[int64_t(blockIdx.x) * columns + i]);
}

void run_rows(Backend &backend, tl_tensor *out) {
    const tl_tensor *table = out->sources[0], *rows = out->sources[1];
    TL_ASSERT(rows->type == TL_I32);
    const dim3 grid(tl_count(rows));
    if (out->op == TL_OP_GET_ROWS) {
        TL_DISPATCH(table->type, T, get_rows<<<grid, TL_BLOCK, 0, backend.stream()>>>(
            data<T>(table), data<int>(rows), data<float>(out), table->shape[0]));
    } else {
        TL_DISPATCH(table->type, T, set_rows<<<grid, TL_BLOCK, 0, backend.stream()>>>(
            data<T>(table), data<int>(rows), data<float>(out->sources[2]), table->shape[0]));
    }
}
