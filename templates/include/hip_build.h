// The wave size of the image being compiled, as C++ names, and the wave size of a GPU at run time.
#ifndef HIPBUILD_HIP_BUILD_H
#define HIPBUILD_HIP_BUILD_H

#ifndef HIPBUILD_WAVE_SIZE
#error "<hip_build.h> needs HIPBUILD_WAVE_SIZE: compile this file with hip-build, or define it as 32 or 64"
#endif

#ifndef HIPBUILD_BUILTIN_HEADERS
#include <hip/hip_runtime_api.h>
#endif

namespace hipbuild {

/// Lanes in a wave of this image. Host code serves every image, so it calls `device_wave_size` instead.
constexpr int wave_size = HIPBUILD_WAVE_SIZE;

/// One bit a lane. It has 64 bits for both wave sizes, as `__ballot` returns and the `_sync` functions demand.
using lane_mask_t = unsigned long long;

/// The bits of all lanes of a wave, and no others.
constexpr lane_mask_t full_mask = ~lane_mask_t{0} >> (64 - wave_size);

#ifndef HIPBUILD_BUILTIN_HEADERS

/// Stores the wave size that the runtime reports for `device` in `*size`.
///
/// This is the GPU's default size. An image built with another `wave-size` has the one that the library's
/// `wave_size` function gives in Rust.
inline hipError_t device_wave_size(int* size, int device) {
  return hipDeviceGetAttribute(size, hipDeviceAttributeWarpSize, device);
}

/// The same for the calling thread's current device.
inline hipError_t device_wave_size(int* size) {
  int device = 0;
  const hipError_t status = hipGetDevice(&device);
  return status == hipSuccess ? device_wave_size(size, device) : status;
}

#endif

}  // namespace hipbuild

#endif
