// Stands in for the registration calls of libamdhip64, and writes what it is given into the directory $RECORD:
// each fat binary as N.hipfb, and a line with N and the name for each kernel and variable in `names`.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wrapper {
  uint32_t magic, version;
  const char* bundle;
};

static FILE* record(const char* name) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("RECORD"), name);
  FILE* file = fopen(path, "ab");
  if (!file) abort();
  return file;
}

static uint64_t number(const char* bytes) {
  uint64_t value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

// The runtime is told no length, so this is where the furthest entry ends.
static uint64_t length(const char* bundle) {
  uint64_t end = 0;
  const char* entry = bundle + 32;
  for (uint64_t left = number(bundle + 24); left > 0; --left, entry += 24 + number(entry + 16)) {
    if (number(entry) + number(entry + 8) > end) end = number(entry) + number(entry + 8);
  }
  return end;
}

void* __hipRegisterFatBinary(const struct wrapper* wrapper) {
  static uintptr_t count;
  if (wrapper->magic != 0x48495046 || wrapper->version != 1) abort();
  char name[32];
  snprintf(name, sizeof name, "%d.hipfb", (int)++count);
  FILE* file = record(name);
  fwrite(wrapper->bundle, 1, length(wrapper->bundle), file);
  fclose(file);
  return (void*)count;
}

static void register_name(void* handle, const char* name) {
  FILE* file = record("names");
  fprintf(file, "%d %s\n", (int)(uintptr_t)handle, name);
  fclose(file);
}

void __hipRegisterFunction(void* handle, void* stub, const char* name) { register_name(handle, name); }
void __hipRegisterVar(void* handle, void* shadow, const char* name) { register_name(handle, name); }
void __hipUnregisterFatBinary(void* handle) {}
