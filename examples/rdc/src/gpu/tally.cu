// The counter and the function that adds to it.
#include "tally.cuh"

#include <hip_build.h>

__device__ unsigned tally;

__device__ void add_to_tally(bool counts) {
  const hipbuild::lane_mask_t votes = __ballot(counts);
  if (threadIdx.x % hipbuild::wave_size == 0) atomicAdd(&tally, __popcll(votes));
}
