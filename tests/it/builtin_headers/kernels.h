// Turns an expression into a kernel that stores its value and its type. The operands differ from lane to lane.
#include <hip/hip_runtime.h>

struct Operands {
  alignas(32) char bytes[4][32];
};

#define OPERAND(T, n) (*(T*)in[__builtin_amdgcn_workitem_id_x()].bytes[n])
#define A(T) OPERAND(T, 0)
#define B(T) OPERAND(T, 1)
#define C(T) OPERAND(T, 2)

// The type counts too, since it decides what the caller's own arithmetic does.
template <class T> constexpr int kind = sizeof(T) * 100 + alignof(T);
template <> constexpr int kind<unsigned> = 1;
template <> constexpr int kind<unsigned long> = 2;
template <> constexpr int kind<unsigned long long> = 3;
template <> constexpr int kind<float> = 4;
template <> constexpr int kind<double> = 5;

#define CASE(name, ...)                                      \
  extern "C" __global__ void name(Operands* in, char* out) { \
    [[maybe_unused]] const int step = A(int);                \
    [[maybe_unused]] const long long number = B(long long);  \
    auto value = (__VA_ARGS__);                              \
    *(decltype(value)*)out = value;                          \
    *(int*)(out + 64) = kind<decltype(value)>;               \
  }
