// Activation functions, chosen by name.
#include <hip/hip_runtime.h>

#include <string>

#include "in_place.cuh"

__global__ void relu(float* values, size_t count) {
  const size_t i = thread_index();
  if (i < count) values[i] = fmaxf(values[i], 0);
}

__global__ void hyperbolic_tangent(float* values, size_t count) {
  const size_t i = thread_index();
  if (i < count) values[i] = tanhf(values[i]);
}

extern "C" int ops_activate(const char* name, size_t length, float* values, size_t count) {
  const std::string wanted(name, length);
  if (wanted == "relu") return in_place(relu, values, count);
  if (wanted == "tanh") return in_place(hyperbolic_tangent, values, count);
  return hipErrorInvalidValue;
}
