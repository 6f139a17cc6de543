// A HIP runtime with one gfx1100 that runs nothing. It prints the name of each kernel that is
// launched from a fat binary.

#define EXPORT __declspec(dllexport)

enum { SUCCESS = 0, INVALID_IMAGE = 200, NOT_FOUND = 500 };

// Where `hipDeviceProp_tR0600` has `gcnArchName`.
enum { ARCH_NAME_OFFSET = 1160 };

int puts(const char* line);
int fflush(void* stream);
char* strcpy(char* to, const char* from);
int is_fat_binary(const void* bytes);

static char kernel_name[256];

static int launch(void) {
  if (!kernel_name[0]) return NOT_FOUND;
  puts("the runtime launches");
  puts(kernel_name);
  fflush(0);
  return SUCCESS;
}

static int answer(int* place, int value) {
  *place = value;
  return SUCCESS;
}

// These are what hip-launch calls. On Windows, a function may leave out its last parameters.

EXPORT const char* hipGetErrorName(void) { return "hipErrorOfTheStandIn"; }
EXPORT int hipRuntimeGetVersion(int* version) { return answer(version, 70200000); }
EXPORT int hipGetDeviceCount(int* count) { return answer(count, 1); }
EXPORT int hipGetDevice(int* device) { return answer(device, 0); }
EXPORT int hipSetDevice(void) { return SUCCESS; }
EXPORT int hipStreamGetDevice(void* stream, int* device) { return answer(device, 0); }
EXPORT int hipFuncGetAttribute(int* most_threads) { return answer(most_threads, 1024); }
EXPORT int hipModuleGetGlobal(void) { return NOT_FOUND; }
EXPORT int hipMemcpyHtoD(void) { return NOT_FOUND; }
EXPORT int hipMemcpyDtoH(void) { return NOT_FOUND; }
EXPORT int hipModuleLaunchKernel(void) { return launch(); }

EXPORT int hipGetDevicePropertiesR0600(char* properties) {
  strcpy(properties + ARCH_NAME_OFFSET, "gfx1100");
  return SUCCESS;
}

EXPORT int hipModuleLoadData(const void** module, const void* bytes) {
  *module = bytes;
  return is_fat_binary(bytes) ? SUCCESS : INVALID_IMAGE;
}

EXPORT int hipModuleGetFunction(void** function, void* module, const char* name) {
  *function = strcpy(kernel_name, name);
  return SUCCESS;
}

// These are what the host code of a library calls, the first two before `main`.

typedef struct {
  unsigned magic, version;
  const void* bytes;
} FatBinaryWrapper;

EXPORT const void* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) { return wrapper->bytes; }

EXPORT void __hipRegisterFunction(const void* bytes, const void* stub, const char* name) {
  if (is_fat_binary(bytes)) strcpy(kernel_name, name);
}

EXPORT void __hipUnregisterFatBinary(void) {}
EXPORT int __hipPushCallConfiguration(void) { return SUCCESS; }
EXPORT int __hipPopCallConfiguration(void) { return SUCCESS; }
EXPORT int hipLaunchKernel(void) { return launch(); }
