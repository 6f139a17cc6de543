// Barriers and memory fences.
#pragma once

#include "qualifiers.h"

__HIPBUILD_FN void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__HIPBUILD_FN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__HIPBUILD_FN void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

// A barrier instruction orders execution only. The fences on either side make earlier writes visible after it.
#define __HIPBUILD_BARRIER(name, scope, wait)        \
  __HIPBUILD_FN void name() {                        \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope); \
    wait();                                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope); \
  }

__HIPBUILD_BARRIER(__syncthreads, "workgroup", __builtin_amdgcn_s_barrier)
__HIPBUILD_BARRIER(__syncwarp, "wavefront", __builtin_amdgcn_wave_barrier)

#undef __HIPBUILD_BARRIER
