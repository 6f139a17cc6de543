// Copies between layouts and types.
#include "backend.h"

template <typename T>
TL_KERNEL gather(const char *in, Layout layout, T *out, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = *reinterpret_cast<const T *>(in + layout.offset_of(i));
}

template <typename From, typename To>
TL_KERNEL convert(const From *in, To *out, int64_t count) {
    const int64_t i = thread_index();
    if (i < count) out[i] = To(to_float(in[i]));
}

void run_copy(Backend &backend, tl_tensor *out) {
    const tl_tensor *in = out->sources[0];
    const int64_t count = tl_count(in);
    const cudaStream_t stream = backend.stream();
    if (in->type != out->type) {
        TL_DISPATCH(in->type, From, TL_DISPATCH(out->type, To,
            convert<<<blocks_for(count), TL_BLOCK, 0, stream>>>(data<From>(in), data<To>(out), count)));
    } else if (tl_is_contiguous(in)) {
        TL_CHECK(cudaMemcpyAsync(out->data, in->data, tl_bytes(in), cudaMemcpyDeviceToDevice, stream));
    } else if (tl_type_size(in->type) == 2) {
        gather<<<blocks_for(count), TL_BLOCK, 0, stream>>>(data<char>(in), Layout(in), data<uint16_t>(out), count);
    } else {
        gather<<<blocks_for(count), TL_BLOCK, 0, stream>>>(data<char>(in), Layout(in), data<uint32_t>(out), count);
    }
}
