// Raising to a fixed power. The build script writes the source that instantiates it.
#pragma once

#include "in_place.cuh"

template <int Exponent> __global__ void power(float* values, size_t count) {
  const size_t i = thread_index();
  if (i >= count) return;
  float product = 1;
  for (int n = 0; n < Exponent; ++n) product *= values[i];
  values[i] = product;
}

#define INSTANTIATE_POWER(exponent)                                  \
  extern "C" int ops_power_##exponent(float* values, size_t count) { \
    return in_place(power<exponent>, values, count);                 \
  }
