// HIP 7.2's headers of 16-bit floats call these functions of the device libraries, and leave it to clang's headers to
// declare them. Those of clang 24 no longer do.
typedef _Float16 test_pair __attribute__((ext_vector_type(2)));
#define DECLARE(name)                                           \
  extern "C" __device__ float __ocml_##name##_f32(float);       \
  extern "C" __device__ _Float16 __ocml_##name##_f16(_Float16); \
  extern "C" __device__ test_pair __ocml_##name##_2f16(test_pair);
DECLARE(cos) DECLARE(sin) DECLARE(sqrt) DECLARE(rsqrt)
DECLARE(exp) DECLARE(exp2) DECLARE(exp10) DECLARE(log) DECLARE(log2) DECLARE(log10)
#undef DECLARE
extern "C" __device__ _Float16 __ocml_fma_f16(_Float16, _Float16, _Float16);
extern "C" __device__ test_pair __ocml_fma_2f16(test_pair, test_pair, test_pair);
typedef short test_flags __attribute__((ext_vector_type(2)));
extern "C" __device__ test_flags __ocml_isinf_2f16(test_pair);
extern "C" __device__ float __ockl_fdot2(test_pair, test_pair, float, bool);
