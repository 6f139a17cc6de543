// Votes and shuffles among the lanes of a wave.
#pragma once

#include "barriers.h"

static constexpr int warpSize = HIPBUILD_WAVE_SIZE;

__HIPBUILD_FN unsigned __lane_id() {
  const unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return warpSize == 64 ? __builtin_amdgcn_mbcnt_hi(~0u, low) : low;
}

__HIPBUILD_FN unsigned long long __ballot(int predicate) {
#if HIPBUILD_WAVE_SIZE == 32 && __has_builtin(__builtin_amdgcn_ballot_w32)
  return __builtin_amdgcn_ballot_w32(predicate != 0);
#elif __has_builtin(__builtin_amdgcn_ballot_w64)
  return __builtin_amdgcn_ballot_w64(predicate != 0);
#else
  return __builtin_amdgcn_uicmp(predicate, 0, /* LLVM's code for "not equal" */ 33);
#endif
}

__HIPBUILD_FN unsigned long long __activemask() { return __ballot(1); }
__HIPBUILD_FN int __any(int predicate) { return __ballot(predicate) != 0; }
__HIPBUILD_FN int __all(int predicate) { return __ballot(predicate) == __activemask(); }

namespace __hipbuild {

// The instruction moves one word, and addresses lanes in bytes.
__HIPBUILD_FN int permuted(int word, int source) { return __builtin_amdgcn_ds_bpermute(source * 4, word); }

// From RDNA on, which brought `permlane16`, that instruction stays within each half of a wave of 64. Only RDNA 4 is known
// to span the wave again.
#if HIPBUILD_WAVE_SIZE == 64 && __has_builtin(__builtin_amdgcn_permlane16) && !defined(__GFX12__)

__HIPBUILD_FN int word_from_lane(int word, int source) {
  int result = permuted(word, source);
  const bool crosses = (source ^ __lane_id()) & 32;
  unsigned long long waiting = __ballot(crosses);
  if (waiting == 0) return result;

#if __has_builtin(__builtin_amdgcn_permlane64)
  // Swapping the halves first is quick, but passes each word through the opposite lane, which has to be active.
  const unsigned long long active = __activemask();
  if (unsigned(active) == active >> 32) {
    const int far = permuted(__builtin_amdgcn_permlane64(word), source);
    return crosses ? far : result;
  }
#endif

  // `readlane` reaches every lane, but the same one for the whole wave. So each round serves the readers of one lane.
  while (waiting != 0) {
    const int served = __builtin_amdgcn_readlane(source, __builtin_ctzll(waiting));
    const int far = __builtin_amdgcn_readlane(word, served & 63);
    if (source == served) result = far;
    waiting &= ~__ballot(source == served);
  }
  return result;
}

#else

__HIPBUILD_FN int word_from_lane(int word, int source) { return permuted(word, source); }

#endif

// `value` as lane `source` holds it.
template <class __T> __HIPBUILD_FN __T from_lane(__T value, int source) {
  int words[(sizeof(__T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(__T));
  for (int& word : words) word = word_from_lane(word, source);
  __builtin_memcpy(&value, words, sizeof(__T));
  return value;
}

// A `width`, which is a power of two, cuts the wave into segments. This is where the caller's segment starts.
__HIPBUILD_FN int segment(int width) { return __lane_id() & -width; }

// Refuses CUDA's 32-bit masks as HIP does: they would leave out half of a wave of 64.
template <class __Mask> __HIPBUILD_FN unsigned long long lanes(__Mask mask) {
  static_assert(sizeof(__Mask) == 8, "a lane mask has 64 bits: use hipbuild::full_mask from <hip_build.h>");
  return mask & (~0ull >> (64 - warpSize));
}

}  // namespace __hipbuild

// Unary plus promotes narrow types to `int`, and leaves out the types that HIP cannot shuffle.
template <class __T> __HIPBUILD_FN auto __shfl(__T value, int lane, int width = warpSize) -> decltype(+value) {
  return __hipbuild::from_lane(+value, __hipbuild::segment(width) + (lane & (width - 1)));
}

template <class __T> __HIPBUILD_FN auto __shfl_up(__T value, unsigned delta, int width = warpSize) -> decltype(+value) {
  const int source = __lane_id() - delta;
  return __hipbuild::from_lane(+value, source >= __hipbuild::segment(width) ? source : __lane_id());
}

template <class __T> __HIPBUILD_FN auto __shfl_down(__T value, unsigned delta, int width = warpSize) -> decltype(+value) {
  const int source = __lane_id() + delta;
  return __hipbuild::from_lane(+value, source < __hipbuild::segment(width) + width ? source : __lane_id());
}

template <class __T> __HIPBUILD_FN auto __shfl_xor(__T value, int bits, int width = warpSize) -> decltype(+value) {
  const int source = __lane_id() ^ bits;
  return __hipbuild::from_lane(+value, source < __hipbuild::segment(width) + width ? source : __lane_id());
}

// The lanes of a wave run in step, so the `_sync` forms have nothing to wait for.
template <class __Mask> __HIPBUILD_FN unsigned long long __ballot_sync(__Mask mask, int predicate) {
  return __ballot(predicate) & __hipbuild::lanes(mask);
}

template <class __Mask> __HIPBUILD_FN int __any_sync(__Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}

template <class __Mask> __HIPBUILD_FN int __all_sync(__Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) == __hipbuild::lanes(mask);
}

template <class __Mask> __HIPBUILD_FN void __syncwarp(__Mask mask) {
  __hipbuild::lanes(mask);
  __syncwarp();
}

#define __HIPBUILD_SYNC(shuffle, __Lane)                                                                                           \
  template <class __Mask, class __T> __HIPBUILD_FN __T shuffle##_sync(__Mask mask, __T value, __Lane lane, int width = warpSize) { \
    __hipbuild::lanes(mask);                                                                                                       \
    return shuffle(value, lane, width);                                                                                            \
  }

__HIPBUILD_SYNC(__shfl, int)
__HIPBUILD_SYNC(__shfl_up, unsigned)
__HIPBUILD_SYNC(__shfl_down, unsigned)
__HIPBUILD_SYNC(__shfl_xor, int)

#undef __HIPBUILD_SYNC
