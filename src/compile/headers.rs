//! Our own C++ headers, which are written into the output directory for the compiler to read.

use std::path::Path;

use crate::error::Result;
use crate::sys::fs;

macro_rules! templates {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../templates/", $path)))),*]
    };
}

const HEADERS: &[(&str, &str)] = templates![
    "include/hip_build.h",
    "builtin/hip/hip_runtime.h",
    "builtin/hip/builtin/atomics.h",
    "builtin/hip/builtin/barriers.h",
    "builtin/hip/builtin/bits.h",
    "builtin/hip/builtin/indices.h",
    "builtin/hip/builtin/maths.h",
    "builtin/hip/builtin/missing.h",
    "builtin/hip/builtin/qualifiers.h",
    "builtin/hip/builtin/vectors.h",
    "builtin/hip/builtin/wave.h",
];

/// Writes `include` and `builtin` into `directory`.
pub(crate) fn write_own_headers(directory: &Path) -> Result<()> {
    HEADERS
        .iter()
        .try_for_each(|(path, text)| fs::write_if_changed(&directory.join(path), text.as_bytes()))
}
