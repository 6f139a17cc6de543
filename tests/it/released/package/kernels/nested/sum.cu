// A folder in `sources` selects the .cu files below it too.
extern "C" __global__ void sum(int* p) { p[0] += p[1]; }
