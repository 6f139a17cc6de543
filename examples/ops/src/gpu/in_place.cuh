// Runs a kernel over a copy of a host array, and copies the result back.
#pragma once

#include <hip/hip_runtime.h>

inline hipError_t in_place(void (*kernel)(float*, size_t), float* values, size_t count) {
  // Unlike an allocation, this call gives the same error for a missing GPU in every HIP release.
  int devices = 0;
  hipError_t status = hipGetDeviceCount(&devices);
  if (status != hipSuccess || count == 0) return status;

  const size_t bytes = count * sizeof(float);
  float* copy = nullptr;
  status = hipMalloc(&copy, bytes);
  if (status != hipSuccess) return status;

  status = hipMemcpy(copy, values, bytes, hipMemcpyHostToDevice);
  if (status == hipSuccess) {
    kernel<<<(count + BLOCK - 1) / BLOCK, BLOCK>>>(copy, count);
    status = hipGetLastError();
  }
  if (status == hipSuccess) status = hipMemcpy(values, copy, bytes, hipMemcpyDeviceToHost);
  const hipError_t freed = hipFree(copy);
  return status == hipSuccess ? freed : status;
}

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * BLOCK + threadIdx.x; }
