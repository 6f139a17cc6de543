//! The expressions that are compiled under both sets of headers.

/// `pattern` once for each of `names`, with the name in place of `hole`.
fn each(hole: &str, names: &str, patterns: &[impl AsRef<str>]) -> Vec<String> {
    let names = names.split(',').map(str::trim);
    names
        .flat_map(|name| {
            patterns
                .iter()
                .map(move |pattern| pattern.as_ref().replace(hole, name))
        })
        .collect()
}

/// Every function of `functions` on every type of `types`, in place of `$F` and `$T`.
fn table(functions: &str, types: &str, pattern: &str) -> Vec<String> {
    each("$T", types, &each("$F", functions, &[pattern]))
}

const INTEGERS: &str = "int, unsigned, unsigned long, unsigned long long";
const FLOATS: &str = "float, double";

/// Cases that must give HIP's very instructions. `A(T)`, `B(T)` and `C(T)` are operands in memory.
pub(super) fn same_code() -> Vec<String> {
    let (one, two, three) = ("$F(A($T))", "$F(A($T), B($T))", "$F(A($T), B($T), C($T))");
    let atomic = "$F(&A($T), B($T))";
    [
        table("threadIdx, blockIdx, blockDim, gridDim", "x, y, z", "$F.$T"),
        each(
            "$F",
            "dim3(blockIdx).y, dim3(A(int)).x, dim3(A(int)).z, int(warpSize), __lane_id(), \
             __activemask()",
            &["$F"],
        ),
        each(
            "$F",
            "__launch_bounds__(64)",
            &["$F => threadIdx.x / 64", "$F => threadIdx.x / 32"],
        ),
        vec!["__launch_bounds__(128, 2) => threadIdx.x / 128".into()],
        each(
            "$F",
            "__syncthreads, __syncwarp, __threadfence, __threadfence_block, __threadfence_system",
            &["(A(int) = 1, $F(), B(int))"],
        ),
        table("__ballot, __any, __all", "int", one),
        each(
            "$F",
            "__ballot_sync, __any_sync, __all_sync",
            &["$F(B(unsigned long long), A(int))"],
        ),
        table(
            "atomicAdd, atomicSub, atomicExch, atomicMin, atomicMax, atomicAnd, atomicOr, \
             atomicXor",
            INTEGERS,
            atomic,
        ),
        table("atomicAdd, atomicSub, atomicExch", FLOATS, atomic),
        table("atomicInc, atomicDec", "unsigned", atomic),
        each(
            "$T",
            &format!("{INTEGERS}, {FLOATS}"),
            &["atomicCAS(&A($T), B($T), C($T))"],
        ),
        table(
            "__popc, __brev, __uint_as_float, __int_as_float",
            "unsigned",
            one,
        ),
        table("__popcll, __brevll, __longlong_as_double", "long long", one),
        table(
            "__float_as_int, __float_as_uint, __double_as_longlong",
            FLOATS,
            one,
        ),
        table(
            "fabs, floor, ceil, trunc, rint, round, sqrt, abs, isnan, isinf, isfinite, signbit",
            FLOATS,
            one,
        ),
        table(
            "fabsf, floorf, ceilf, truncf, rintf, roundf, sqrtf, rsqrtf, __expf, __logf, __log2f",
            "float",
            one,
        ),
        table(
            "exp, expf, exp2, exp2f, log, logf, log2, log2f, log10, log10f",
            "float",
            one,
        ),
        table("fmin, fmax, copysign, min, max", FLOATS, two),
        table("fminf, fmaxf, copysignf, __fdividef", "float", two),
        table("fma, fmaf", FLOATS, three),
        table("ldexp, ldexpf", FLOATS, "$F(A($T), B(int))"),
    ]
    .concat()
}

/// Cases that must give HIP's results. `step` is a small `int` and `number` any `long long`.
pub(super) fn same_results() -> Vec<String> {
    let elements = "char, uchar, short, ushort, int, uint, longlong, ulonglong, float, double";
    let shuffles = "__shfl, __shfl_up, __shfl_down, __shfl_xor";
    [
        table(
            shuffles,
            "short, int, unsigned, float, double, long long",
            "$F(($T)number, step)",
        ),
        each(
            "$F",
            shuffles,
            &["$F((int)number, step, 8)", "$F((int)number, step, 32)"],
        ),
        each(
            "$F",
            "__shfl_sync, __shfl_up_sync, __shfl_down_sync, __shfl_xor_sync",
            &[
                "$F(~0ull, (float)number, step)",
                "$F(~0ull, number, step, 16)",
            ],
        ),
        table("__clz, __ffs", "int, unsigned", "$F(($T)number)"),
        table(
            "__clzll, __ffsll",
            "long long, unsigned long long",
            "$F(($T)number)",
        ),
        each(
            "$F",
            "__mulhi, __umulhi, __mul64hi, __umul64hi",
            &["$F(number, ~number ^ step)"],
        ),
        each("$T", "int, long, long long", &["abs(($T)(number | 1))"]),
        table(
            "min, max",
            "short, int, unsigned, long, unsigned long long",
            "$F(($T)number, ($T)step)",
        ),
        table("min, max", "unsigned, long, float", "$F(($T)number, step)"),
        each(
            "$T",
            elements,
            &[
                "digest(make_$T2(step, 2)) + digest(make_$T3(1, step, 3)) + digest(make_$T4(1, 2, \
                 3, step))",
            ],
        ),
        each(
            "$F",
            "+, -, *, /",
            &[
                "({ auto v = float4(1, 2, 3, step); digest(v $F float4(8, 16, 32, 64)); })",
                "({ auto v = int3(90, 80, step); digest(v $F 2); })",
                "({ auto v = int2(3, step + 1); digest(600 $F v); })",
                "({ auto v = double2(8, step); v $F= double2(2, 16); v $F= 4.0; digest(v); })",
            ],
        ),
    ]
    .concat()
}
