#include <hip/hip_runtime.h>
#include <hip_build.h>

#ifdef HIPBUILD_BUILTIN_HEADERS
#error "HIPBUILD_BUILTIN_HEADERS is undefined with HIP's headers"
#endif
#if !defined(FROM_CXXFLAGS) && !defined(__HIP_DEVICE_COMPILE__)
#error "CXXFLAGS reach the host pass"
#endif

// Only `rdc` lets a kernel call a function of another file.
__device__ int twice(int value);

extern "C" __global__ void apply(int* p) { *p = twice(*p); }

extern "C" hipError_t launch_apply(int* p) {
  // These are the names that <hip_build.h> has only with HIP's headers.
  hipError_t (*of_device)(int*, int) = hipbuild::device_wave_size;
  hipError_t (*of_current_device)(int*) = hipbuild::device_wave_size;

  int lanes = 0;
  const hipError_t status = p ? of_current_device(&lanes) : of_device(&lanes, 0);
  apply<<<1, lanes>>>(p);
  return status;
}
