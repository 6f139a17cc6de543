// Block-quantised weights, and the byte dot product that multiplies them.
#pragma once

#include "common.h"

#include <hip/hip_fp16.h>

constexpr int kGroup = 32;

// Byte i holds values i and i + 16, each offset by 8.
struct BlockQ4 {
    __half scale;
    uint8_t nibbles[kGroup / 2];
};

struct BlockQ8 {
    __half scale;
    int8_t values[kGroup];
};

#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define ARCH_CDNA
#endif
#if defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) || defined(__gfx1033__) || \
    defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__)
#define ARCH_RDNA2
#endif

__device__ __forceinline__ int dot4(int a, int b, int sum) {
#if defined(ARCH_CDNA) || defined(ARCH_RDNA2)
    return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#else
    for (int shift = 0; shift < 32; shift += 8) sum += int8_t(a >> shift) * int8_t(b >> shift);
    return sum;
#endif
}

// Blocks are aligned to two bytes only.
__device__ __forceinline__ int load_word(const void *bytes, int index) {
    const uint16_t *halves = static_cast<const uint16_t *>(bytes) + 2 * index;
    return int(halves[0] | uint32_t(halves[1]) << 16);
}

// Four of a block's values as signed bytes; `index` is below 8.
__device__ __forceinline__ int unpack(const BlockQ8 &block, int index) { return load_word(block.values, index); }

__device__ __forceinline__ int unpack(const BlockQ4 &block, int index) {
    const uint32_t nibbles = (load_word(block.nibbles, index % 4) >> (index / 4 * 4)) & 0x0f0f0f0f;
    return int(((nibbles | 0x80808080u) - 0x08080808u) ^ 0x80808080u);
}
