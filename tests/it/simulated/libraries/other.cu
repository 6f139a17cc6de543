#include <hip/hip_runtime.h>

#if RDC
__device__ int shared_value = 7;
__device__ int tripled(int value) { return 3 * value; }
#endif

static __device__ int result = 40;
static __global__ void compute(int value) { result += value; }

// Gives 41 at the first call and 42 at the second.
int other_result() {
  int value = -1;
  void* arguments[] = {&(value = 1)};
  if (hipLaunchKernel(reinterpret_cast<const void*>(compute), 1, 1, arguments, 0, nullptr) != hipSuccess) return -2;
  if (hipMemcpyFromSymbol(&value, HIP_SYMBOL(result), sizeof value) != hipSuccess) return -3;
  return value;
}
