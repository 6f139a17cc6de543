// One number that depends on a vector's size, its alignment, and each element with its place.
template <class T, unsigned N> __device__ __forceinline__ long long digest(HIP_vector_type<T, N> v) {
  double elements = v.x + 1e2 * v.y + (T(-1) < T(0));
  if constexpr (N > 2) elements += 1e4 * v.z;
  if constexpr (N > 3) elements += 1e6 * v.w;
  return (long long)(elements * 256) * 4096 + sizeof v * 64 + alignof(decltype(v));
}
