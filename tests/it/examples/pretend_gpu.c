// Stands in for libamdhip64 with one GPU, and does the work of the `launch` example's kernel on the CPU.
// With $FAULTY set, it gets one element wrong.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { success = 0, invalid_value = 1, invalid_image = 200, not_found = 500 };

int hipGetDeviceCount(int* count) {
  *count = 1;
  return success;
}

int hipModuleLoadData(const void** module, const void* image) {
  *module = image;
  return (uintptr_t)image % 8 == 0 && memcmp(image, "__CLANG_OFFLOAD_BUNDLE__", 24) == 0 ? success : invalid_image;
}

int hipModuleGetFunction(const void** function, const void* module, const char* name) {
  *function = module;
  return strcmp(name, "squares") == 0 ? success : not_found;
}

int hipModuleLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared, void* stream, void** arguments,
                          void** extra) {
  if (!function || grid_y * grid_z * block_y * block_z != 1 || shared || stream || extra) return invalid_value;
  unsigned* out = *(unsigned**)arguments[0];
  for (unsigned i = 0; i < grid_x * block_x && i < *(unsigned*)arguments[1]; ++i) out[i] = i * i;
  if (getenv("FAULTY")) out[7] = 0;
  return success;
}

int hipMalloc(void** buffer, size_t bytes) {
  *buffer = calloc(1, bytes);
  return success;
}

int hipMemcpyDtoH(void* to, const void* from, size_t bytes) {
  memcpy(to, from, bytes);
  return success;
}

int hipFree(void* buffer) {
  free(buffer);
  return success;
}

int hipModuleUnload(void* module) { return success; }
