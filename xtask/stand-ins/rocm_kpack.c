// A DLL that the HIP runtime cannot be loaded without.

int memcmp(const void* first, const void* second, unsigned long long size);

__declspec(dllexport) int is_fat_binary(const void* bytes) {
  return memcmp(bytes, "__CLANG_OFFLOAD_BUNDLE__", 24) == 0;
}
