// Atomic updates. Each is relaxed, holds across the device, and returns the old value.
#pragma once

#include "qualifiers.h"

// Newer compilers assume memory on which the hardware's float atomics work, and they do nothing on other memory.
// Only `-munsafe-fp-atomics` may take that risk.
#if __has_extension(clang_atomic_attributes) && !defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
#define __HIPBUILD_ANY_MEMORY [[clang::atomic(remote_memory, fine_grained_memory)]]
#else
#define __HIPBUILD_ANY_MEMORY
#endif

#define __HIPBUILD_UPDATE(__T, name, how, operand)                                         \
  __HIPBUILD_FN __T name(__T* place, __T value) {                                          \
    return __hip_atomic_##how(place, operand, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }

#define __HIPBUILD_SWAPS(__T)                                                                     \
  __HIPBUILD_UPDATE(__T, atomicExch, exchange, value)                                             \
  __HIPBUILD_FN __T atomicCAS(__T* place, __T expected, __T value) {                              \
    __T seen = expected;                                                                          \
    __hip_atomic_compare_exchange_strong(place, &seen, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
                                         __HIP_MEMORY_SCOPE_AGENT);                               \
    return seen;                                                                                  \
  }

#define __HIPBUILD_INTEGER(__T)                        \
  __HIPBUILD_SWAPS(__T)                                \
  __HIPBUILD_UPDATE(__T, atomicAdd, fetch_add, value)  \
  __HIPBUILD_UPDATE(__T, atomicSub, fetch_add, -value) \
  __HIPBUILD_UPDATE(__T, atomicMin, fetch_min, value)  \
  __HIPBUILD_UPDATE(__T, atomicMax, fetch_max, value)  \
  __HIPBUILD_UPDATE(__T, atomicAnd, fetch_and, value)  \
  __HIPBUILD_UPDATE(__T, atomicOr, fetch_or, value)    \
  __HIPBUILD_UPDATE(__T, atomicXor, fetch_xor, value)

#define __HIPBUILD_FLOAT(__T)                                                                                          \
  __HIPBUILD_SWAPS(__T)                                                                                                \
  __HIPBUILD_FN __T atomicAdd(__T* place, __T value) {                                                                 \
    __HIPBUILD_ANY_MEMORY { return __hip_atomic_fetch_add(place, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); } \
  }                                                                                                                    \
  __HIPBUILD_FN __T atomicSub(__T* place, __T value) { return atomicAdd(place, -value); }

__HIPBUILD_INTEGER(int)
__HIPBUILD_INTEGER(unsigned)
__HIPBUILD_INTEGER(unsigned long)
__HIPBUILD_INTEGER(unsigned long long)
__HIPBUILD_FLOAT(float)
__HIPBUILD_FLOAT(double)

// These count up to `limit` and wrap to 0, or down to 0 and wrap to `limit`.
__HIPBUILD_FN unsigned atomicInc(unsigned* place, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(place, limit, __ATOMIC_RELAXED, "agent");
}
__HIPBUILD_FN unsigned atomicDec(unsigned* place, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(place, limit, __ATOMIC_RELAXED, "agent");
}

#undef __HIPBUILD_FLOAT
#undef __HIPBUILD_INTEGER
#undef __HIPBUILD_SWAPS
#undef __HIPBUILD_UPDATE
#undef __HIPBUILD_ANY_MEMORY
