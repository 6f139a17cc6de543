// This kernel uses some of everything that a budget limits: with so few registers, it has to spill.
extern "C" __global__ __attribute__((amdgpu_num_vgpr(16))) void hungry(volatile int* p) {
  __shared__ volatile int shared[100];
  int values[40];
#pragma unroll
  for (int i = 0; i < 40; ++i) values[i] = p[i + threadIdx.x];
  shared[threadIdx.x] = 1;
#pragma unroll
  for (int i = 0; i < 40; ++i) p[i] = values[i];
}
