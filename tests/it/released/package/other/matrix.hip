static_assert(HIPBUILD_HAS_MFMA == 1, "requires");

extern "C" __global__ void multiply(int* p) { p[0] *= p[1]; }
