// The recurrence of a state-space layer. One thread owns one channel, and keeps its state in registers.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdint>

struct ScanInputs {
    const float *x;      // [sequence][token][channel]
    const float *delta;  // [sequence][token][channel]
    const float *a;      // [channel][state]
    const float *b;      // [sequence][token][state]
    const float *c;      // [sequence][token][state]
    const float *skip;   // [channel]
    int tokens;
    int channels;
};

static __device__ float softplus(float x) { return x > 20.0f ? x : log1pf(expf(x)); }

template <int States>
__global__ void selective_scan(float *out, float *saved, ScanInputs in) {
    const int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel >= in.channels) return;
    saved += (int64_t(blockIdx.y) * in.channels + channel) * States;

    float state[States], rate[States];
#pragma unroll
    for (int s = 0; s < States; ++s) {
        state[s] = saved[s];
        rate[s] = in.a[channel * States + s];
    }
    for (int token = 0; token < in.tokens; ++token) {
        const int64_t step = int64_t(blockIdx.y) * in.tokens + token;
        const float x = in.x[step * in.channels + channel];
        const float delta = softplus(in.delta[step * in.channels + channel]);
        float y = in.skip[channel] * x;
#pragma unroll
        for (int s = 0; s < States; ++s) {
            state[s] = state[s] * __expf(delta * rate[s]) + delta * x * in.b[step * States + s];
            y += state[s] * in.c[step * States + s];
        }
        out[step * in.channels + channel] = y;
    }
#pragma unroll
    for (int s = 0; s < States; ++s) saved[s] = state[s];
}

extern "C" hipError_t launch_selective_scan(float *out, float *saved, ScanInputs in, int sequences, int states,
                                            hipStream_t stream) {
    if (states != 16) return hipErrorInvalidValue;
    selective_scan<16><<<dim3((in.channels + 127) / 128, sequences), 128, 0, stream>>>(out, saved, in);
    return hipGetLastError();
}
