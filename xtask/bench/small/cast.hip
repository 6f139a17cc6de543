// Conversion between storage types, four elements a thread where the length allows.
#include "dtype.h"
#include "common.h"

template <typename T>
struct alignas(4 * sizeof(T)) Quad {
    T lanes[4];
};

template <typename To, typename From>
__global__ void cast(To *out, const From *in, int64_t count) {
    const int64_t quads = count / 4;
    GRID_STRIDE(i, quads) {
        const Quad<From> source = reinterpret_cast<const Quad<From> *>(in)[i];
        Quad<To> result;
#pragma unroll
        for (int lane = 0; lane < 4; ++lane) {
            result.lanes[lane] = from_float<To>(to_float(source.lanes[lane]));
        }
        reinterpret_cast<Quad<To> *>(out)[i] = result;
    }

    // The first block takes the last few elements.
    const int64_t tail = quads * 4 + threadIdx.x;
    if (blockIdx.x == 0 && tail < count) {
        out[tail] = from_float<To>(to_float(in[tail]));
    }
}

template <typename From>
static hipError_t cast_from(DType to, void *out, const void *in, int64_t count, hipStream_t stream) {
    const dim3 grid = grid_for(ceil_div(count, 4));
    DISPATCH_DTYPE(to, cast<T, From><<<grid, kBlock, 0, stream>>>(
        static_cast<T *>(out), static_cast<const From *>(in), count));
}

static bool aligned(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer) % 16 == 0; }

extern "C" hipError_t launch_cast(DType to, void *out, DType from, const void *in, int64_t count, hipStream_t stream) {
    if (!aligned(out) || !aligned(in)) return hipErrorInvalidValue;
    if (count == 0) return hipSuccess;
    switch (from) {
    case DType::F32:
        return cast_from<float>(to, out, in, count, stream);
    case DType::F16:
        return cast_from<__half>(to, out, in, count, stream);
    case DType::BF16:
        return cast_from<__hip_bfloat16>(to, out, in, count, stream);
    }
    return hipErrorInvalidValue;
}
