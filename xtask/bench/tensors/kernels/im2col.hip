// Unfolding the windows of an image into the rows of a matrix.
#include "backend.h"

struct Windows {
    int width, height, size, stride, padding, dilation, per_row;
};

template <typename T>
TL_KERNEL im2col(const float *in, T *out, Windows windows, int64_t count) {
    const int64_t i = thread_index();
    if (i >= count) return;
    const int area = windows.size * windows.size;
    const int64_t window = i / area;
    const int64_t x = window % windows.per_row * windows.stride + i % windows.size * windows.dilation - windows.padding;
    const int64_t y = window / windows.per_row * windows.stride + i % area / windows.size * windows.dilation - windows.padding;
    const bool is_inside = x >= 0 && x < windows.width && y >= 0 && y < windows.height;
    out[i] = T(is_inside ? in[y * windows.width + x] : 0.0f);
}

void run_im2col(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0], *weights = out->sources[1];
    TL_ASSERT(in->type == TL_F32);
    const Windows windows = {int(in->shape[0]), int(in->shape[1]), int(weights->shape[0]), param<int>(out, 0),
                             param<int>(out, 1), param<int>(out, 2), int(out->shape[1])};
    TL_DISPATCH(out->type, T, im2col<<<blocks_for(tl_count(out)), TL_BLOCK, 0, backend.stream()>>>(
        data<float>(in), data<T>(out), windows, tl_count(out)));
}
