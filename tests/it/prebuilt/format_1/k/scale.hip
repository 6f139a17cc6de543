#include "shape.h"
extern "C" __global__ void scale(int* values, Shape shape) { values[shape.count] *= FACTOR; }
