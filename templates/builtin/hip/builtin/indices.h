// A thread's place in its block and grid.
#pragma once

#include "vectors.h"

// Each member is a property, so it is a plain `unsigned` that is read only where a kernel names it.
#define __HIPBUILD_AXIS(axis, read)                                   \
  static __HIPBUILD_FN unsigned __get_##axis() { return read(axis); } \
  __declspec(property(get = __get_##axis)) unsigned axis;

#define __HIPBUILD_INDEX(name, read)                                                      \
  struct __hipbuild_##name {                                                              \
    __HIPBUILD_AXIS(x, read)                                                              \
    __HIPBUILD_AXIS(y, read)                                                              \
    __HIPBUILD_AXIS(z, read)                                                              \
    __HIPBUILD_FN operator dim3() const { return dim3(__get_x(), __get_y(), __get_z()); } \
  };                                                                                      \
  static constexpr __hipbuild_##name name{};

// The sizes lie elsewhere in code object version 4 than in later ones; clang's built-ins know where.
#define __HIPBUILD_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define __HIPBUILD_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define __HIPBUILD_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
// The hardware counts a grid in threads, and a HIP launch is made of whole blocks.
#define __HIPBUILD_BLOCKS(axis) __builtin_amdgcn_grid_size_##axis() / __HIPBUILD_THREADS(axis)

__HIPBUILD_INDEX(threadIdx, __HIPBUILD_THREAD)
__HIPBUILD_INDEX(blockIdx, __HIPBUILD_BLOCK)
__HIPBUILD_INDEX(blockDim, __HIPBUILD_THREADS)
__HIPBUILD_INDEX(gridDim, __HIPBUILD_BLOCKS)

#undef __HIPBUILD_BLOCKS
#undef __HIPBUILD_THREADS
#undef __HIPBUILD_BLOCK
#undef __HIPBUILD_THREAD
#undef __HIPBUILD_INDEX
#undef __HIPBUILD_AXIS
