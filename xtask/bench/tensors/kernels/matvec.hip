// The product of a quantised matrix with a few quantised vectors.
#include "backend.h"

static __device__ int word_at(const void *bytes, int index) {
    const uint16_t *halves = static_cast<const uint16_t *>(bytes);
    return halves[2 * index] | halves[2 * index + 1] << 16;
}

template <int Vectors>
TL_KERNEL matvec(const BlockQ8 *matrix, const BlockQ8 *vectors, float *out, int blocks) {
    float sums[Vectors] = {};
    for (int i = threadIdx.x; i < blocks; i += TL_BLOCK) {
        const BlockQ8 &weights = matrix[int64_t(blockIdx.x) * blocks + i];
#pragma unroll
        for (int vector = 0; vector < Vectors; ++vector) {
            const BlockQ8 &inputs = vectors[vector * blocks + i];
            int sum = 0;
#pragma unroll
            for (int word = 0; word < kQuantBlock / 4; ++word) sum = dot4(word_at(weights.values, word), word_at(inputs.values, word), sum);
            sums[vector] += sum * to_float(weights.scale) * to_float(inputs.scale);
        }
    }
#pragma unroll
    for (int vector = 0; vector < Vectors; ++vector) {
        const float sum = block_reduce<Add>(sums[vector]);
        if (threadIdx.x == 0) out[vector * gridDim.x + blockIdx.x] = sum;
    }
}

void run_matvec(Backend &backend, tl_tensor *out) {
    const tl_tensor *matrix = out->sources[0], *vectors = out->sources[1];
    TL_ASSERT(matrix->type == TL_Q8 && vectors->type == TL_Q8);
    const std::array kernels = {matvec<1>, matvec<2>, matvec<3>, matvec<4>};
    kernels.at(tl_rows(vectors) - 1)<<<tl_rows(matrix), TL_BLOCK, 0, backend.stream()>>>(
        data<BlockQ8>(matrix), data<BlockQ8>(vectors), data<float>(out), matrix->shape[0] / kQuantBlock);
}
