/* Writes new keys and values into a paged cache, and copies pages when a sequence forks.
 *
 * A cache is [page][head][slot][dim]. Elements are only moved, so they are plain 16-bit words.
 */
#include <cstdint>

#include <hip/hip_runtime.h>

struct CacheShape {
    int heads;
    int head_dim;
    int page_size;

    __host__ __device__ int64_t page_words() const { return int64_t(heads) * page_size * head_dim; }
};

extern "C" __global__ void append_kv(uint16_t *key_cache, uint16_t *value_cache, const uint16_t *keys,
                                     const uint16_t *values, const int64_t *slots, CacheShape shape) {
    const int64_t slot = slots[blockIdx.x];
    if (slot < 0) return;  // Padding.
    const int64_t page = slot / shape.page_size;
    const int offset = slot % shape.page_size;
    const int width = shape.heads * shape.head_dim;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        const int head = i / shape.head_dim;
        const int dim = i % shape.head_dim;
        const int64_t to = page * shape.page_words() + (head * shape.page_size + offset) * shape.head_dim + dim;
        key_cache[to] = keys[int64_t(blockIdx.x) * width + i];
        value_cache[to] = values[int64_t(blockIdx.x) * width + i];
    }
}

// Each pair is (source, destination); blockIdx.y picks the layer's cache.
extern "C" __global__ void copy_pages(uint16_t *const *caches, const int2 *pairs, int64_t page_words) {
    const int2 pair = pairs[blockIdx.x];
    const uint4 *from = reinterpret_cast<const uint4 *>(caches[blockIdx.y] + pair.x * page_words);
    uint4 *to = reinterpret_cast<uint4 *>(caches[blockIdx.y] + pair.y * page_words);
    for (int64_t i = threadIdx.x; i < page_words / 8; i += blockDim.x) to[i] = from[i];
}

extern "C" hipError_t launch_append_kv(uint16_t *key_cache, uint16_t *value_cache, const uint16_t *keys,
                                       const uint16_t *values, const int64_t *slots, int tokens, CacheShape shape,
                                       hipStream_t stream) {
    append_kv<<<tokens, 256, 0, stream>>>(key_cache, value_cache, keys, values, slots, shape);
    return hipGetLastError();
}

extern "C" hipError_t launch_copy_pages(uint16_t *const *caches, int cache_count, const int2 *pairs, int pair_count,
                                        CacheShape shape, hipStream_t stream) {
    if (shape.page_words() % 8 != 0) return hipErrorInvalidValue;
    copy_pages<<<dim3(pair_count, cache_count), 256, 0, stream>>>(caches, pairs, shape.page_words());
    return hipGetLastError();
}
