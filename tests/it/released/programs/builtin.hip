// Every name that the built-in headers were released with. A template is instantiated by being called.
#include <hip/hip_runtime.h>

__constant__ int constant;
struct __align__(16) Aligned {};
static_assert(alignof(Aligned) == 16);
static_assert(sizeof(uint8_t) == 1 && sizeof(int64_t) == 8 && sizeof(size_t) == 8 && sizeof(dim3) == 12);

template <typename... Values>
__host__ __device__ __forceinline__ void use(Values...) {}

#define USE_VECTORS(name)                 \
  use(name##2(make_##name##2(1, 2)));     \
  use(name##3(make_##name##3(1, 2, 3)));  \
  use(name##4(make_##name##4(1, 2, 3, 4)))

__device__ __noinline__ void vectors(float2 v) {
  USE_VECTORS(char);
  USE_VECTORS(uchar);
  USE_VECTORS(short);
  USE_VECTORS(ushort);
  USE_VECTORS(int);
  USE_VECTORS(uint);
  USE_VECTORS(longlong);
  USE_VECTORS(ulonglong);
  USE_VECTORS(float);
  USE_VECTORS(double);
  use(v + v, v - v, v * v, v / v);
}

__device__ void waves(int x, unsigned long long mask) {
  use(__shfl(x, 1), __shfl_up(x, 1), __shfl_down(x, 1), __shfl_xor(x, 1));
  use(__shfl_sync(mask, x, 1), __shfl_up_sync(mask, x, 1), __shfl_down_sync(mask, x, 1), __shfl_xor_sync(mask, x, 1));
  use(__ballot(x), __any(x), __all(x), __activemask());
  use(__ballot_sync(mask, x), __any_sync(mask, x), __all_sync(mask, x));
}

template <typename T>
__device__ void atomics(T* p, T x) {
  use(atomicAdd(p, x), atomicSub(p, x), atomicExch(p, x), atomicCAS(p, x, x));
}

template <typename T>
__device__ void integer_atomics(T* p, T x) {
  atomics(p, x);
  use(atomicMin(p, x), atomicMax(p, x), atomicAnd(p, x), atomicOr(p, x), atomicXor(p, x));
}

__device__ void all_atomics(int i, unsigned u, unsigned long long wide, float f, double d) {
  integer_atomics(&i, i);
  integer_atomics(&u, u);
  integer_atomics(&wide, wide);
  use(atomicInc(&u, u), atomicDec(&u, u));
  atomics(&f, f);
  atomics(&d, d);
}

__device__ void bits(int i, unsigned u, long long l, unsigned long long wide, float f, double d) {
  use(__popc(u), __clz(i), __ffs(i), __brev(u), __popcll(wide), __clzll(l), __ffsll(l), __brevll(wide));
  use(__mulhi(i, i), __umulhi(u, u), __mul64hi(l, l), __umul64hi(wide, wide));
  use(__float_as_int(f), __float_as_uint(f), __double_as_longlong(d));
  use(__int_as_float(i), __uint_as_float(u), __longlong_as_double(l));
}

template <typename T>
__device__ void maths(T x) {
  use(fabs(x), floor(x), ceil(x), trunc(x), rint(x), round(x), sqrt(x));
  use(fmin(x, x), fmax(x, x), copysign(x, x), fma(x, x, x), ldexp(x, 1));
  use(isnan(x), isinf(x), isfinite(x), signbit(x), min(x, x), max(x, x), abs(x));
}

__device__ void all_maths(int i, float x, double d) {
  maths(x);
  maths(d);
  use(fabsf(x), floorf(x), ceilf(x), truncf(x), rintf(x), roundf(x), sqrtf(x));
  use(fminf(x, x), fmaxf(x, x), copysignf(x, x), fmaf(x, x, x), ldexpf(x, 1));
  use(expf(x), exp2f(x), logf(x), log2f(x), log10f(x), rsqrtf(x));
  use(__expf(x), __logf(x), __log2f(x), __fdividef(x, x), INFINITY, NAN);
  use(min(i, i), max(i, i), abs(i));
}

extern "C" __global__ __launch_bounds__(64) void indices(unsigned* p) {
  __shared__ unsigned shared;
  shared = threadIdx.x + blockIdx.y + blockDim.z + gridDim.x + warpSize + __lane_id();
  __syncthreads();
  __syncwarp();
  __threadfence();
  __threadfence_block();
  __threadfence_system();
  *p = shared;
}
