// Has one of each thing that can be registered, and stands in for the runtime by printing each call.
#include <hip/hip_runtime.h>

#include <cstdio>

template <class T, int Dimensions> struct __attribute__((device_builtin_surface_type)) surface_reference {
  void* handle;
};

__global__ void kernel() {}
extern "C" __global__ void größe$() {}
__device__ char variable[24];
__constant__ short constant;
__managed__ double managed = 2.5;
texture<float, 2, hipReadModeNormalizedFloat> image;
surface_reference<void, 3> surface;

extern "C" {
void* __hipRegisterFatBinary(const char* const* wrapper) {
  std::printf("bundle %.24s, aligned: %d\n", wrapper[1], reinterpret_cast<size_t>(wrapper[1]) % 4096 == 0);
  return stdout;
}
void __hipUnregisterFatBinary(void* handle) { std::printf("unregistered: %d\n", handle == stdout); }
void __hipRegisterFunction(void*, void* stub, char*, char* name, int limit) {
  std::printf("function %s %d %d\n", name, stub == kernel, limit);
}
void __hipRegisterVar(void*, void* address, char*, char* name, int is_extern, size_t size, int is_constant) {
  std::printf("variable %s %d %d %zu %d\n", name, address == variable, is_extern, size, is_constant);
}
void __hipRegisterManagedVar(void*, double** pointer, double* initial, char* name, size_t size, unsigned alignment) {
  *pointer = initial;
  std::printf("managed %s %zu %u\n", name, size, alignment);
}
void __hipRegisterSurface(void*, void* address, char*, char* name, int dimensions, int is_extern) {
  std::printf("surface %s %d %d %d\n", name, address == &surface, dimensions, is_extern);
}
void __hipRegisterTexture(void*, void* address, char*, char* name, int dimensions, int normalized, int is_extern) {
  std::printf("texture %s %d %d %d %d\n", name, address == &image, dimensions, normalized, is_extern);
}
}

int main() { std::printf("value of managed %g\n", managed); }
