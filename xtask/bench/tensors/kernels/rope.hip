// Rotary position embeddings, with the pairs side by side or half a row apart.
#include "backend.h"

template <typename T, bool Interleaved>
TL_KERNEL rope(const T *in, const int *positions, T *out, int columns, int heads, float base, int pairs) {
    const int pair = thread_index();
    if (pair >= pairs) return;
    const int row = pair / (columns / 2), column = pair % (columns / 2);
    const float angle = positions[row / heads] * powf(base, -2.0f * column / columns);
    const int first = row * columns + (Interleaved ? 2 * column : column);
    const int second = first + (Interleaved ? 1 : columns / 2);
    const float x = to_float(in[first]), y = to_float(in[second]);
    out[first] = T(x * cosf(angle) - y * sinf(angle));
    out[second] = T(x * sinf(angle) + y * cosf(angle));
}

template <typename T>
static void launch(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const int pairs = tl_count(in) / 2;
    const auto kernel = param<int>(out, 1) ? rope<T, false> : rope<T, true>;
    kernel<<<blocks_for(pairs), TL_BLOCK, 0, backend.stream()>>>(
        data<T>(in), data<int>(out->sources[1]), data<T>(out), in->shape[0], in->shape[1], param<float>(out, 2), pairs);
}

void run_rope(Backend &backend, tl_tensor *out) {
    TL_ASSERT(out->type == TL_F32 || out->type == TL_F16);
    (out->type == TL_F32 ? launch<float> : launch<half>)(backend, out);
}
