// Every kind of kernel and variable that a host object registers. It needs no headers, so it compiles quickly.

#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))

struct dim3 {
    unsigned x = 1, y = 1, z = 1;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, __SIZE_TYPE__, void*);
extern "C" int __hipPushCallConfiguration(dim3, dim3, __SIZE_TYPE__ = 0, void* = nullptr);
extern "C" int puts(const char*);

DEVICE int counter;
__attribute__((constant)) int table[4];
__attribute__((managed)) int shared_total;
static DEVICE int hidden;

// A suffix of the next kernel's name, and also a string of the host's.
extern "C" KERNEL void sum(int* out) { *out = counter + table[1] + shared_total + hidden; }

extern "C" KERNEL void tiled_sum(int* out, int index) {
    __attribute__((shared)) volatile int tile[96];
    volatile int stack[40];
    stack[index] = tile[index];
    *out = stack[*out];
}

template <class T> KERNEL void fill(T* out) { *out = 2; }

static KERNEL void clear(int* out) { *out = 0; }

void* launch(int* out) {
    puts("not_a_kernel");
    puts("sum");
    fill<<<dim3(), dim3()>>>(out);
    clear<<<dim3(), dim3()>>>(out);
    return &hidden;
}
