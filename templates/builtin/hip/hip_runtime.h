// hip-build's built-in headers: the part of HIP's device language that needs only clang.
#ifndef HIPBUILD_BUILTIN_HIP_RUNTIME_H
#define HIPBUILD_BUILTIN_HIP_RUNTIME_H

#ifndef HIPBUILD_WAVE_SIZE
#error "the built-in headers need HIPBUILD_WAVE_SIZE: compile this file with hip-build, or define it as 32 or 64"
#endif

// Both come with clang.
#include <stddef.h>
#include <stdint.h>

#include "builtin/qualifiers.h"

#include "builtin/atomics.h"
#include "builtin/barriers.h"
#include "builtin/bits.h"
#include "builtin/indices.h"
#include "builtin/maths.h"
#include "builtin/missing.h"
#include "builtin/vectors.h"
#include "builtin/wave.h"

#endif
