// Turns an expression into a function that stores its value for many constant inputs, so that the optimiser computes
// them. Under either set of headers, the instructions that involve other lanes are replaced by a pretended wave.
static __attribute__((device)) unsigned this_lane;

// The lanes below the caller's, in the low and in the high half of the wave.
#define __builtin_amdgcn_mbcnt_lo(mask, base) ((base) + (this_lane < 32 ? this_lane : 32))
#define __builtin_amdgcn_mbcnt_hi(mask, base) ((base) + (this_lane < 32 ? 0 : this_lane - 32))
// A word that came from another lane is marked with that lane's address.
#define __builtin_amdgcn_ds_bpermute(address, word) ((int)(word) ^ (int)(address))
#define __builtin_amdgcn_wavefrontsize() HIPBUILD_WAVE_SIZE

#include <hip/hip_runtime.h>

template <class T> __device__ __forceinline__ void store(volatile long long* out, T value) {
  long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  *out = bits;
  *out = sizeof value * 4 + (T(-1) < T(0)) * 2 + (T(0.5) > T(0));
}

// The edges of segments, of the wave and of the integer types.
#define SAMPLES(run)                                                                                   \
  run(0, 0, 0ll) run(0, 1, 1ll) run(1, 1, -1ll) run(7, 1, 2ll) run(8, 1, 0x7fffffffll)                 \
  run(8, 8, 0x80000000ll) run(9, 3, 0xffffffffll) run(15, 16, 0x100000000ll) run(16, 17, 0x12345678ll) \
  run(30, 2, -0x12345678ll) run(31, 1, 0x7fffffffffffffffll) run(31, 31, -0x7fffffffffffffffll)        \
  run(32, 1, 0x123456789abcdef0ll) run(33, 32, -0x123456789abcdef0ll) run(47, 40, 0x10000ll)           \
  run(63, 1, 0x1000000000000ll) run(63, 63, -2ll) run(5, 70, 0x4000000000000000ll)

#define SAMPLE(lane, step, number) \
  this_lane = lane % HIPBUILD_WAVE_SIZE, store(out, compute(step, number));

#define CASE(name, ...)                                                                                   \
  extern "C" __device__ __attribute__((used, flatten)) void name(volatile long long* out) {               \
    auto compute = [](int step, long long number) __attribute__((always_inline)) { return __VA_ARGS__; }; \
    SAMPLES(SAMPLE)                                                                                       \
  }
