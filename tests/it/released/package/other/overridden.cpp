// A group's single values replace those of the top level, and its lists add to them.
#include <group_searched.h>
#include <searched.h>

#ifdef __OPTIMIZE__
#error "opt-level"
#endif
#ifdef __STRICT_ANSI__
#error "std"
#endif
static_assert(__cplusplus == 201703L, "std");
static_assert(HIPBUILD_WAVE_SIZE == 32, "wave-size");
static_assert(FROM_INCLUDE_FOLDER == 1 && FROM_GROUP_INCLUDE_FOLDER == 1, "include");
static_assert(FROM_FORCED_HEADER == 1 && FROM_GROUP_FORCED_HEADER == 1, "force-include");
static_assert(TILE == 32 && FAST == 1 && MASK == 255, "defines merge by name");
static_assert(FROM_TOP_FLAGS == 1 && FROM_GROUP_FLAGS == 1 && QUOTED == 2, "flags");

// These 2048 bytes of LDS fit the group's budget, and not that of the top level.
extern "C" __global__ void roomy(int* p) {
  __shared__ int copy[512];
  copy[*p] = 1;
  *p = copy[0];
}
