//! Precompiled headers (PCHs), which hold the toolchain's own headers and nothing else.
//!
//! Clang does not treat precompiled code quite as it treats text: it reorders initialisers, drops
//! some variables and forgets pragmas. So a PCH holds only headers from a short list, for which
//! tests show that this makes no difference.

mod header;
mod known;
mod prefix;
mod prepare;
mod tree;
mod wrapper;

pub(super) use header::Pch;
pub(super) use prepare::prepare;
