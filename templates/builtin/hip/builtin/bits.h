// Counting and moving bits, wide products, and reading one type's bits as another's.
#pragma once

#include "qualifiers.h"

__HIPBUILD_FN unsigned __popc(unsigned x) { return __builtin_popcountll(x); }
__HIPBUILD_FN unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HIPBUILD_FN int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HIPBUILD_FN int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__HIPBUILD_FN int __ffs(int x) { return __builtin_ffs(x); }
__HIPBUILD_FN int __ffsll(long long x) { return __builtin_ffsll(x); }
__HIPBUILD_FN unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HIPBUILD_FN unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__HIPBUILD_FN int __mulhi(int x, int y) { return static_cast<long long>(x) * y >> 32; }
__HIPBUILD_FN unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned long long>(x) * y >> 32; }
__HIPBUILD_FN long long __mul64hi(long long x, long long y) { return static_cast<__int128>(x) * y >> 64; }
__HIPBUILD_FN unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}

__HIPBUILD_FN int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HIPBUILD_FN unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HIPBUILD_FN float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__HIPBUILD_FN float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__HIPBUILD_FN long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__HIPBUILD_FN double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
