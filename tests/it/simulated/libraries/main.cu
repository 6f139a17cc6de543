// Prints what kernels of this source and of other.cu compute.
#include <hip/hip_runtime.h>

#include <cstdio>

int other_result();

#if RDC
extern __device__ int shared_value;
__device__ int tripled(int value);
#else
static __device__ int shared_value = 7;
static __device__ int tripled(int value) { return 3 * value; }
#endif

// other.cu has its own variable and kernel of these names.
static __device__ int result;
static __global__ void compute(int value) { result = tripled(value) + shared_value; }

__constant__ int offset;
template <int Factor> __global__ void scale() { result = result * Factor + offset; }

// A launch before `main` needs the library to be registered already.
static const int early = other_result();

int main() {
  int value = 1000;
  if (hipMemcpyToSymbol(HIP_SYMBOL(offset), &value, sizeof value) != hipSuccess) return 1;
  compute<<<1, 1>>>(5);
  scale<2><<<1, 1>>>();
  if (hipMemcpyFromSymbol(&value, HIP_SYMBOL(result), sizeof value) != hipSuccess) return 2;
  std::printf("%d %d %d\n", value, early, other_result());
}
