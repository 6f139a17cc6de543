// Asks a compiler which features a target has.
//
//     clang -x hip --cuda-device-only -nogpuinc -nogpulib -c --offload-arch=TARGET -DPROBE_MFMA features.hip
//
// reaches machine code exactly when TARGET has the feature. Several probes may be defined at once.
//
// `__has_builtin` only serves to fail early with the message `lacks NAME`: when it says no, the builtin is refused,
// but its yes can be wrong (XF32 on gfx90a), and only the back end finds that out.

#define KERNEL extern "C" __attribute__((global)) void
#define GLOBAL(type) type __attribute__((address_space(1)))

typedef float f32x2 __attribute__((ext_vector_type(2)));
typedef float f32x4 __attribute__((ext_vector_type(4)));
typedef float f32x8 __attribute__((ext_vector_type(8)));
typedef _Float16 f16x8 __attribute__((ext_vector_type(8)));
typedef _Float16 f16x16 __attribute__((ext_vector_type(16)));

#ifdef PROBE_MFMA
#if __has_builtin(__builtin_amdgcn_mfma_f32_4x4x1f32)
KERNEL mfma(f32x4 *sum, float a, float b) {
    *sum = __builtin_amdgcn_mfma_f32_4x4x1f32(a, b, *sum, 0, 0, 0);
}
#else
#error lacks MFMA
#endif
#endif

// The three forms of WMMA, newest first, since a chip may claim an older form that it cannot run.
#ifdef PROBE_WMMA
#if __has_builtin(__builtin_amdgcn_wmma_f32_16x16x32_f16)
// In assembly, because this builtin's parameters differ between compiler releases.
KERNEL wmma() {
    asm volatile("v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]");
}
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
KERNEL wmma(f32x8 *sum, f16x8 *a) {
    *sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a[0], a[1], *sum);
}
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
KERNEL wmma(f32x8 *sum, f16x16 *a) {
    *sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[0], a[1], *sum);
}
#else
#error lacks WMMA
#endif
#endif

#ifdef PROBE_XF32
#if __has_builtin(__builtin_amdgcn_mfma_f32_16x16x8_xf32)
KERNEL xf32(f32x4 *sum, f32x2 *a) {
    *sum = __builtin_amdgcn_mfma_f32_16x16x8_xf32(a[0], a[1], *sum, 0, 0, 0);
}
#else
#error lacks XF32
#endif
#endif

// Both FP8 formats use the same instructions, so compiling cannot tell them apart. FNUZ is the format of the three
// CDNA 3 chips; every later chip with these instructions uses OCP.
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)
#define FP8_IS_FNUZ 1
#else
#define FP8_IS_FNUZ 0
#endif

#ifdef PROBE_FP8_OCP
#if !FP8_IS_FNUZ && __has_builtin(__builtin_amdgcn_cvt_pk_fp8_f32)
KERNEL fp8_ocp(int *packed, float a, float b) {
    *packed = __builtin_amdgcn_cvt_pk_fp8_f32(a, b, *packed, false);
}
#else
#error lacks FP8_OCP
#endif
#endif

#ifdef PROBE_FP8_FNUZ
#if FP8_IS_FNUZ && __has_builtin(__builtin_amdgcn_cvt_pk_fp8_f32)
KERNEL fp8_fnuz(int *packed, float a, float b) {
    *packed = __builtin_amdgcn_cvt_pk_fp8_f32(a, b, *packed, false);
}
#else
#error lacks FP8_FNUZ
#endif
#endif

// The dot product of four signed bytes, under either of its two builtins.
#ifdef PROBE_DOT4
#if __has_builtin(__builtin_amdgcn_sudot4)
KERNEL dot4(int *sum, int a, int b) {
    *sum = __builtin_amdgcn_sudot4(true, a, true, b, *sum, false);
}
#elif __has_builtin(__builtin_amdgcn_sdot4)
KERNEL dot4(int *sum, int a, int b) {
    *sum = __builtin_amdgcn_sdot4(a, b, *sum, false);
}
#else
#error lacks DOT4
#endif
#endif

// The atomics use the old value, which the instruction of gfx908 cannot return.
#ifdef PROBE_ATOMIC_FADD_F32
#if __has_builtin(__builtin_amdgcn_global_atomic_fadd_f32)
KERNEL atomic_fadd_f32(float *sum, float *old, float a) {
    *old = __builtin_amdgcn_global_atomic_fadd_f32((GLOBAL(float) *)sum, a);
}
#else
#error lacks ATOMIC_FADD_F32
#endif
#endif

#ifdef PROBE_ATOMIC_FADD_F64
#if __has_builtin(__builtin_amdgcn_global_atomic_fadd_f64)
KERNEL atomic_fadd_f64(double *sum, double *old, double a) {
    *old = __builtin_amdgcn_global_atomic_fadd_f64((GLOBAL(double) *)sum, a);
}
#else
#error lacks ATOMIC_FADD_F64
#endif
#endif
