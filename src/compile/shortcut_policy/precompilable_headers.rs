//! The headers that may be precompiled.
//!
//! A source's own `#include` lines run again after a PCH. So each of these must do nothing the
//! second time, which rules out `<cassert>`.

/// The name of a header on this list, as an `#include` has it.
pub(crate) type KnownHeader = &'static str;

/// The header that clang includes before every HIP source.
pub(crate) const WRAPPER: KnownHeader = "__clang_hip_runtime_wrapper.h";

const OF_HIP: &str = "hip/hip_bf16.h hip/hip_bfloat16.h hip/hip_complex.h \
                      hip/hip_cooperative_groups.h hip/hip_fp16.h hip/hip_fp8.h \
                      hip/hip_math_constants.h hip/hip_runtime.h hip/hip_runtime_api.h \
                      hip/hip_vector_types.h hip/hip_version.h";

const OF_C_LIBRARY: &str = "ctype.h errno.h inttypes.h limits.h math.h stdarg.h stdbool.h \
                            stddef.h stdint.h stdio.h stdlib.h string.h time.h";

const OF_CPP_LIBRARY: &str = "\
    algorithm array atomic bitset cctype cerrno chrono cinttypes climits cmath complex cstdarg \
    cstddef cstdint cstdio cstdlib cstring ctime deque exception fstream functional \
    initializer_list iomanip iosfwd iostream iterator limits list map memory mutex new numeric \
    optional ostream random set sstream stdexcept string string_view tuple type_traits \
    unordered_map unordered_set utility variant vector";

/// The headers that are not worth a PCH of their own, since the wrapper has read most of what they
/// include.
const CHEAP: &str = "climits cmath cstddef cstdint cstdlib limits limits.h math.h stdbool.h \
                     stddef.h stdint.h stdlib.h type_traits utility";

/// The headers that only define the limits of floating-point types, as macros that no header above
/// tests.
///
/// It makes no difference whether one comes before or after those. So it stays out of PCHs, and
/// sources with and without it share one.
pub(crate) const FLOAT_LIMITS: [KnownHeader; 2] = ["cfloat", "float.h"];

/// The headers that define `assert` anew each time. One may be precompiled only where the
/// preprocessor has shown that this changes nothing.
pub(crate) const ASSERT: [KnownHeader; 2] = ["cassert", "assert.h"];

/// All headers on the list, with HIP's first.
pub(crate) fn all() -> impl Iterator<Item = KnownHeader> {
    [OF_HIP, OF_C_LIBRARY, OF_CPP_LIBRARY]
        .into_iter()
        .flat_map(str::split_whitespace)
}

/// The header of this name, if it is on the list.
pub(crate) fn header_named(name: &str) -> Option<KnownHeader> {
    all().find(|header| *header == name)
}

/// Whether a header is always read as a whole. The C library reads some of its own in part, through
/// `__need_` macros.
pub(crate) fn is_read_whole(header: KnownHeader) -> bool {
    OF_CPP_LIBRARY
        .split_whitespace()
        .any(|listed| listed == header)
}

/// Whether a header adds too little to the wrapper to be worth a PCH of its own.
pub(crate) fn is_cheap(header: KnownHeader) -> bool {
    CHEAP.split_whitespace().any(|listed| listed == header)
}
