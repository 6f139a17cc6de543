// Token and position embeddings, and the mean that pools a sequence into one vector.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>

#include <cstdint>

using bf16 = __hip_bfloat16;

struct Tables {
    const bf16 *tokens;
    const bf16 *positions;  // May be null.
    int vocabulary;
    int width;
};

// A token outside the vocabulary gives zeros, as a shard of a split table needs.
extern "C" __global__ void embed(bf16 *out, const int32_t *ids, const int32_t *positions, Tables tables, float scale) {
    const int32_t id = ids[blockIdx.x];
    const bool known = id >= 0 && id < tables.vocabulary;
    out += int64_t(blockIdx.x) * tables.width;
    for (int i = threadIdx.x; i < tables.width; i += blockDim.x) {
        float value = known ? __bfloat162float(tables.tokens[int64_t(id) * tables.width + i]) * scale : 0.0f;
        if (tables.positions) {
            value += __bfloat162float(tables.positions[int64_t(positions[blockIdx.x]) * tables.width + i]);
        }
        out[i] = __float2bfloat16(value);
    }
}

// Sequence s is the rows from starts[s] up to starts[s + 1].
extern "C" __global__ void mean_pool(float *out, const bf16 *hidden, const int32_t *starts, int width) {
    const int begin = starts[blockIdx.x];
    const int end = starts[blockIdx.x + 1];
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        float sum = 0.0f;
        for (int row = begin; row < end; ++row) sum += __bfloat162float(hidden[int64_t(row) * width + i]);
        out[int64_t(blockIdx.x) * width + i] = end > begin ? sum / (end - begin) : 0.0f;
    }
}

extern "C" hipError_t launch_embed(bf16 *out, const int32_t *ids, const int32_t *positions, int count, Tables tables,
                                   float scale, hipStream_t stream) {
    embed<<<count, 256, 0, stream>>>(out, ids, positions, tables, scale);
    return hipGetLastError();
}

extern "C" hipError_t launch_mean_pool(float *out, const bf16 *hidden, const int32_t *starts, int sequences, int width,
                                       hipStream_t stream) {
    mean_pool<<<sequences, 256, 0, stream>>>(out, hidden, starts, width);
    return hipGetLastError();
}
