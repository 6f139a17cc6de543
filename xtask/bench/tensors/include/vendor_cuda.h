// CUDA's headers. The benchmark never takes this branch.
#pragma once

#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>

#define TL_SHUFFLE_XOR(value, offset, width) __shfl_xor_sync(0xffffffff, value, offset, width)
