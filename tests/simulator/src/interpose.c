// Preloaded into a program, this diverts what ROCr asks of the amdgpu kernel driver and of libdrm.
//
// It opens no real device, and decides nothing: requests go over a socket to the parent process,
// where `driver/` answers them. "GPU memory" is one sparse file in memory, which ROCr maps wherever
// it likes.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The function that this library hides.
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"
#define RENDER_NODE "/dev/dri/renderD"

enum { MAX_DESCRIPTORS = 4096, MAX_PATH = 4096, WAIT_EVENTS = 0x0c };

// `Request` in driver/mod.rs reads this.
enum { REQUEST_IOCTL, REQUEST_CODE_OBJECT };
struct request {
  uint64_t kind, address, number;
};

static int gpu_memory = -1;
static int parent = -1;
static bool is_device[MAX_DESCRIPTORS];

static void fail(const char* what) {
  fprintf(stderr, "simulator: %s\n", what);
  _exit(70);
}

static void connect_to_parent(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", getenv("SIMULATOR_DIR"));
  parent = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(parent, (struct sockaddr*)&address, sizeof address) != 0) fail("cannot connect");
  gpu_memory = memfd_create("gpu-memory", MFD_CLOEXEC);
  if (ftruncate(gpu_memory, (off_t)1 << 42) != 0) fail("cannot make the GPU's memory");
}

// Returns once the parent has served the request.
static void ask_parent(struct request request) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  char done;
  pthread_mutex_lock(&lock);
  bool was_sent = send(parent, &request, sizeof request, MSG_NOSIGNAL) == sizeof request;
  if (!was_sent || TEMP_FAILURE_RETRY(read(parent, &done, 1)) != 1) fail("the driver has stopped");
  pthread_mutex_unlock(&lock);
}

static int open_device(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, connect_to_parent);
  int descriptor = fcntl(gpu_memory, F_DUPFD_CLOEXEC, 3);
  if (descriptor < 0 || descriptor >= MAX_DESCRIPTORS) fail("too many files are open");
  is_device[descriptor] = true;
  return descriptor;
}

static bool is_pretend_device(int descriptor) {
  return descriptor >= 0 && descriptor < MAX_DESCRIPTORS && is_device[descriptor];
}

static bool starts_with(const char* text, const char* start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// Moves a path in the driver's part of sysfs to the files that the parent has written.
static const char* redirect(const char* path) {
  static __thread char moved[MAX_PATH];
  if (!starts_with(path, TOPOLOGY)) return path;
  snprintf(moved, sizeof moved, "%s/topology%s", getenv("SIMULATOR_DIR"), path + strlen(TOPOLOGY));
  return moved;
}

// The C library.

FILE* fopen(const char* path, const char* mode) { return REAL(fopen)(redirect(path), mode); }

DIR* opendir(const char* path) { return REAL(opendir)(redirect(path)); }

int open(const char* path, int flags, ...) {
  if (strcmp(path, "/dev/kfd") == 0 || starts_with(path, RENDER_NODE)) return open_device();
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return REAL(open)(redirect(path), flags, mode);
}

int close(int descriptor) {
  if (is_pretend_device(descriptor)) is_device[descriptor] = false;
  return REAL(close)(descriptor);
}

// ROCr maps memory that only the GPU may touch without any access, but the parent must reach it.
void* mmap(void* address, size_t size, int access, int flags, int descriptor, off_t offset) {
  if (is_pretend_device(descriptor)) access = PROT_READ | PROT_WRITE;
  return mmap64(address, size, access, flags, descriptor, offset);
}

int ioctl(int descriptor, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (!is_pretend_device(descriptor)) return REAL(ioctl)(descriptor, request, argument);
  if (_IOC_TYPE(request) != 'K') return 0;

  if (_IOC_NR(request) == WAIT_EVENTS) {
    // ROCr checks its signals after every wake-up, so a short sleep will do for a wait. It is slept
    // here so that the parent stays free, and ends early only if the parent has given up.
    struct pollfd hang_up = {.fd = parent};
    if (poll(&hang_up, 1, 1) > 0) fail("the driver has stopped");
    return 0;
  }
  ask_parent((struct request){REQUEST_IOCTL, (uintptr_t)argument, _IOC_NR(request)});
  return 0;
}

// libdrm. A device's handle is its file descriptor.

int drmOpenRender(int minor) { return open_device(); }

int drmClose(int descriptor) { return close(descriptor); }

int amdgpu_device_initialize(int descriptor, uint32_t* major, uint32_t* minor, void** device) {
  *major = 3;
  *minor = 57;
  *device = (void*)(intptr_t)open_device();
  return 0;
}

int amdgpu_device_deinitialize(void* device) { return 0; }

int amdgpu_device_get_fd(void* device) { return (intptr_t)device; }

const char* amdgpu_get_marketing_name(void* device) { return "Pretend GPU"; }

int amdgpu_query_gpu_info(void* device, void* info) {
  memset(info, 0, 64);
  return 0;
}

// ROCr. HIP gives it the image that it has chosen from a bundle, which the parent records.

int hsa_code_object_reader_create_from_memory(const void* image, size_t size, void* reader) {
  ask_parent((struct request){REQUEST_CODE_OBJECT, (uintptr_t)image, size});
  void* rocr = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int (*create)(const void*, size_t, void*) = dlsym(rocr, __func__);
  return create(image, size, reader);
}
