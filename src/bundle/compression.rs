//! The methods with which a bundle can be compressed.

use std::fmt;

/// The method with which a bundle is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// One zlib stream.
    Zlib,
    /// One Zstandard frame.
    Zstd,
}

impl Compression {
    /// The most bytes that one compressed byte can stand for.
    pub(super) fn best_ratio(self) -> u64 {
        match self {
            Self::Zlib => 1032,
            Self::Zstd => 32768,
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        })
    }
}

/// The result of decompressing the start of some bytes.
pub(super) struct Unpacked {
    pub(super) data: Vec<u8>,
    /// How many of the input's bytes held the data.
    pub(super) packed_size: usize,
}
