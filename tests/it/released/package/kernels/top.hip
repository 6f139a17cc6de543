// The settings of the top level reach a group that has none of its own.
#include <searched.h>

static_assert(HIPBUILD_BUILTIN_HEADERS == 1, "headers");
static_assert(__OPTIMIZE_SIZE__ == 1, "opt-level");
static_assert(__cplusplus == 202002L && __STRICT_ANSI__ == 1, "std");
static_assert(FROM_INCLUDE_FOLDER == 1, "include");
static_assert(FROM_FORCED_HEADER == 1, "force-include");
static_assert(TILE == 16 && __is_same(TYPE, float) && MASK == 255, "defines");
static_assert(__is_same(decltype(ON), int) && ON == 1 && OFF == 0, "a boolean in defines");
static_assert(FROM_TOP_FLAGS == 1, "flags");

#ifdef __gfx1100__
static_assert(HIPBUILD_WAVE_SIZE == 64, "wave-size");
#else
static_assert(HIPBUILD_WAVE_SIZE == 32, "wave-size leaves other chips at their default");
#endif

extern "C" __global__ void second(int* p) { *p = 2; }
extern "C" __global__ void first(int* p) { *p = 1; }
