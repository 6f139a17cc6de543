// Counts primes with the counter of another file.
#include "tally.cuh"

#include <string>

__global__ void reset_tally() { tally = 0; }

__global__ void count_primes(unsigned limit) {
  const unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
  bool prime = number >= 2 && number < limit;
  for (unsigned divisor = 2; prime && divisor <= number / divisor; ++divisor) prime = number % divisor != 0;
  add_to_tally(prime);
}

extern "C" int census_primes_below(unsigned limit, unsigned* count) {
  int devices = 0;
  hipError_t status = hipGetDeviceCount(&devices);
  if (status != hipSuccess) return status;

  reset_tally<<<1, 1>>>();
  count_primes<<<limit / 256 + 1, 256>>>(limit);
  status = hipGetLastError();
  return status == hipSuccess ? hipMemcpyFromSymbol(count, HIP_SYMBOL(tally), sizeof *count) : status;
}

// Writes the runtime's name for `status` to `out`, cut to `capacity` bytes, and returns its length.
extern "C" size_t census_describe(int status, char* out, size_t capacity) {
  const std::string name = hipGetErrorName(static_cast<hipError_t>(status));
  return name.copy(out, capacity);
}
