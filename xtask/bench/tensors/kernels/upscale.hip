// Enlarging an image, by its nearest pixel or by interpolation.
#include "backend.h"

template <typename T, bool Bilinear>
TL_KERNEL upscale(const T *in, T *out, int width, int height, int factor) {
    const int i = thread_index();
    if (i >= width * height * factor * factor) return;
    const int column = i % (width * factor), row = i / (width * factor);
    if (!Bilinear) {
        out[i] = in[row / factor * width + column / factor];
        return;
    }
    const float x = fmaxf((column + 0.5f) / factor - 0.5f, 0.0f), y = fmaxf((row + 0.5f) / factor - 0.5f, 0.0f);
    const auto at = [&](int dx, int dy) { return to_float(in[min(int(y) + dy, height - 1) * width + min(int(x) + dx, width - 1)]); };
    const float right = x - floorf(x), down = y - floorf(y);
    out[i] = T((at(0, 0) * (1 - right) + at(1, 0) * right) * (1 - down) + (at(0, 1) * (1 - right) + at(1, 1) * right) * down);
}

void run_upscale(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    TL_ASSERT(tl_is_matrix(in));
    TL_DISPATCH(in->type, T, {
        const auto kernel = param<int>(out, 1) ? upscale<T, true> : upscale<T, false>;
        kernel<<<blocks_for(tl_count(out)), TL_BLOCK, 0, backend.stream()>>>(
            data<T>(in), data<T>(out), in->shape[0], in->shape[1], param<int>(out, 0));
    });
}
