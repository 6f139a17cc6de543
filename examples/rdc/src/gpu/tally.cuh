// A counter on the GPU. `tally.cu` defines both names, so using them elsewhere needs relocatable device code.
#pragma once

#include <hip/hip_runtime.h>

extern __device__ unsigned tally;

// Adds the number of lanes of the calling wave for which `counts` holds.
__device__ void add_to_tally(bool counts);
