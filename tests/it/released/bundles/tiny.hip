extern "C" __global__ void fill(int* p) { p[threadIdx.x] = HIPBUILD_WAVE_SIZE; }

__global__ void reverse(int* p) {
  __shared__ int copy[64];
  copy[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  p[threadIdx.x] = copy[63 - threadIdx.x];
}
