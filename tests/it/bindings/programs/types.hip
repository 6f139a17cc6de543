// One of each kind of type. `types.rs` says what each is in Rust.

enum class Mode : short { Slow = -1, Fast };
enum Plain { Zero, Large = 0xffffffff };
enum class Declared : int;
enum class Switch : bool { Off, On };

struct Inner { char tag; double weight; };
struct Outer { Inner inner[2]; int grid[2][3]; const float* data; Mode mode; static int shared; void method(); };
struct Node { Node* next; struct Holder* holder; };
struct Holder { Node node; };
struct Empty {};
struct Base { int first; };
struct Derived : Empty, Base { int second; };
class Private { int hidden; };
union Either { float real; unsigned long long whole; };
typedef struct { int a; union { float f; int i; }; struct { char z; } inner; enum { Left, Right } side; } Unnamed;

struct alignas(32) Aligned { int value; };
struct Gap { char before; alignas(16) int after; };
struct __attribute__((packed)) Packed { char tag; int value; };
struct __attribute__((packed)) WithoutGap { int a, b; };
#pragma pack(push, 2)
struct PackedToTwo { char tag; double value; };
#pragma pack(pop)
struct Flexible { int count; float items[]; };
typedef float native3 __attribute__((ext_vector_type(3)));

// Rust cannot express these.
struct Bits { unsigned low : 3; unsigned long long high : 40; };
struct Virtual { __device__ virtual void method() {} int value; };
struct __attribute__((packed)) PackedAligned { char tag; Aligned aligned; };
struct HoldsPacked { char tag; WithoutGap packed; double value; };
struct PackedMember { char tag; int packed __attribute__((packed)); double value; };
struct Overlapping { [[no_unique_address]] Empty empty; int value; };
struct Odd { _BitInt(17) narrow; _Complex float complex; int Base::*member; };
struct Incomplete;

__global__ void scalars(bool b, char c, signed char i8, unsigned char u8, short i16, unsigned short u16, int i32,
                        unsigned u32, long long i64, uint64_t u64, size_t size, float f32, double f64,
                        _Float16 f16, __bf16 bf16, __int128 i128, char16_t utf16) {}
__global__ void pointers(float* a, const float* b, float* const c, const float* const* d, float* __restrict__ e,
                         void* f, const void* g, const Inner& h, Incomplete* i, const int (*j)[4], void (*k)(int),
                         volatile int* l) {}
__global__ void enums(Mode mode, Plain plain, Declared declared, Switch on) {}
__global__ void records(Outer outer, Node node, Empty empty, Derived derived, Private hidden, Either either,
                        Unnamed unnamed) {}
__global__ void layouts(char first, Aligned aligned, Gap gap, Packed packed, WithoutGap tight, PackedToTwo two,
                        Flexible* flexible) {}
__global__ void vectors(char first, float2 a, int3 b, double4 c, uchar4 d, dim3 e, native3 f) {}
__global__ void opaque(Bits bits, Virtual* object, PackedAligned packed, Overlapping overlapping, Odd odd) {}
extern "C" __global__ __launch_bounds__(HIPBUILD_WAVE_SIZE * 4) void bounded() {}
__global__ void mixed(int first, HoldsPacked holder, PackedMember member) {}
