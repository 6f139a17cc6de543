// The macros and the names of <hip_build.h>. Each feature is on for one of the three chips, and off for another.
#include <hip/hip_runtime.h>
#include <hip_build.h>

#if defined(__gfx900__)
constexpr bool is_cdna3 = false, is_rdna4 = false;
#elif defined(__gfx942__)
constexpr bool is_cdna3 = true, is_rdna4 = false;
#elif defined(__gfx1201__)
constexpr bool is_cdna3 = false, is_rdna4 = true;
#endif

static_assert(HIPBUILD_HAS_MFMA == is_cdna3);
static_assert(HIPBUILD_HAS_WMMA == is_rdna4);
static_assert(HIPBUILD_HAS_XF32 == is_cdna3);
static_assert(HIPBUILD_HAS_FP8_OCP == is_rdna4);
static_assert(HIPBUILD_HAS_FP8_FNUZ == is_cdna3);
static_assert(HIPBUILD_HAS_DOT4 == (is_cdna3 || is_rdna4));
static_assert(HIPBUILD_HAS_ATOMIC_FADD_F32 == (is_cdna3 || is_rdna4));
static_assert(HIPBUILD_HAS_ATOMIC_FADD_F64 == is_cdna3);
static_assert(HIPBUILD_BUILTIN_HEADERS == 1);

constexpr int lanes = is_rdna4 ? 32 : 64;
static_assert(HIPBUILD_WAVE_SIZE == lanes);
static_assert(__AMDGCN_WAVEFRONT_SIZE == lanes);
static_assert(__AMDGCN_WAVEFRONT_SIZE__ == lanes);
static_assert(warpSize == lanes);

// The size has no suffix or cast, so that an `asm` string can hold it.
#define QUOTED(text) #text
#define EXPANDED(name) QUOTED(name)
static_assert(sizeof(EXPANDED(HIPBUILD_WAVE_SIZE)) == sizeof("64"));

static_assert(__is_same(decltype(hipbuild::wave_size), const int));
static_assert(hipbuild::wave_size == lanes);
static_assert(__is_same(hipbuild::lane_mask_t, unsigned long long));
static_assert(__is_same(decltype(hipbuild::full_mask), const hipbuild::lane_mask_t));
static_assert(hipbuild::full_mask == (is_rdna4 ? 0xffffffff : 0xffffffffffffffff));

// With no `std` and no `opt-level`, a source is C++17 and is optimised for speed.
static_assert(__cplusplus == 201703L);
#if !defined(__OPTIMIZE__) || defined(__OPTIMIZE_SIZE__)
#error "opt-level"
#endif

extern "C" __global__ void nothing() {}
