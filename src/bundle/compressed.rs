//! The header of a compressed bundle, in its three versions.

use std::fmt;

use super::BundleError;
#[cfg(feature = "zstd")]
use super::codec;
use super::cursor::{Cursor, span};

pub(super) const MAGIC: &[u8] = b"CCOB";
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
const MAX_UNPACKED_SIZE: u64 = 16 << 30;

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
    fn best_ratio(self) -> u64 {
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

pub(super) struct Header {
    pub(super) version: u16,
    pub(super) method: Compression,
    pub(super) hash: u64,
    /// With this header. Version 1 does not record it.
    total_size: Option<u64>,
    unpacked_size: u64,
    size: usize,
}

impl Header {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, BundleError> {
        const FIELD: &str = "a compressed bundle's header";
        let mut cursor = Cursor::new(bytes, MAGIC.len());
        let (version, width) = match cursor.number(2, FIELD)? {
            1 => (1, 4),
            2 => (2, 4),
            3 => (3, 8),
            other => {
                return Err(BundleError::at(
                    4,
                    format!("compressed bundle version {other} is unknown; 1 to 3 are read"),
                ));
            }
        };
        let method = match cursor.number(2, FIELD)? {
            0 => Compression::Zlib,
            1 => Compression::Zstd,
            other => {
                return Err(BundleError::at(
                    6,
                    format!("compression method {other} is neither zlib nor zstd"),
                ));
            }
        };
        let total_size = (version > 1)
            .then(|| cursor.number(width, FIELD))
            .transpose()?;
        let unpacked_size = cursor.number(width, FIELD)?;
        let hash = cursor.number(8, FIELD)?;
        Ok(Self {
            version,
            method,
            hash,
            total_size,
            unpacked_size,
            size: cursor.position(),
        })
    }

    /// The plain bundle behind this header, and how many of `bytes` it took.
    pub(super) fn unpack(&self, bytes: &[u8]) -> Result<(Vec<u8>, usize), BundleError> {
        let total = self.total_size.unwrap_or(bytes.len() as u64);
        let stream = span(bytes, 0, total)
            .and_then(|whole| bytes.get(self.size..whole.end))
            .ok_or_else(|| {
                let present = bytes.len();
                let cause = format!(
                    "a compressed bundle claims {total} bytes and has {present}; it is truncated \
                     or damaged"
                );
                BundleError::at(8, cause)
            })?;
        let most = (stream.len() as u64)
            .saturating_mul(self.method.best_ratio())
            .min(MAX_UNPACKED_SIZE);
        let size = usize::try_from(self.unpacked_size)
            .ok()
            .filter(|_| self.unpacked_size <= most)
            .ok_or_else(|| {
                let (packed, claimed) = (stream.len(), self.unpacked_size);
                BundleError::at(
                    8,
                    format!(
                        "{packed} bytes claim to unpack to {claimed}, and the limit for them is \
                         {most}"
                    ),
                )
            })?;
        let (plain, used) = decode(self.method, stream, size).map_err(|cause| {
            BundleError::at(
                self.size,
                format!("cannot unpack a {} bundle: {cause}", self.method),
            )
        })?;
        Ok((
            plain,
            self.size
                + if self.total_size.is_some() {
                    stream.len()
                } else {
                    used
                },
        ))
    }
}

#[cfg(feature = "zstd")]
use codec::decode;

#[cfg(not(feature = "zstd"))]
fn decode(_: Compression, _: &[u8], _: usize) -> Result<(Vec<u8>, usize), String> {
    Err("turn on the Cargo feature `zstd` of hip-build".to_owned())
}

/// Whether a header and a compressed stream start here, as opposed to four letters that spell the
/// magic.
pub(super) fn is_plausible(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
        && Header::read(bytes).is_ok_and(|header| match (header.method, &bytes[header.size..]) {
            (Compression::Zstd, stream) => stream.starts_with(ZSTD_MAGIC),
            (Compression::Zlib, &[method, flags, ..]) => {
                method & 0x0f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0
            }
            (Compression::Zlib, _) => false,
        })
}

/// Compresses a plain bundle as version 2, the one that the most runtimes read.
#[cfg(feature = "zstd")]
pub(crate) fn compress(plain: &[u8]) -> Result<Vec<u8>, BundleError> {
    const VERSION_AND_METHOD: &[u8] = &[2, 0, 1, 0];
    const HEADER_SIZE: usize = 24;
    let field = |size: usize| {
        u32::try_from(size).map(u32::to_le_bytes).map_err(|_| {
            BundleError::new(format!(
                "{size} bytes exceed the 4 GiB of a compressed bundle; split the source"
            ))
        })
    };
    let unpacked_size = field(plain.len())?;
    let frame = codec::encode(plain)
        .map_err(|error| BundleError::new(format!("cannot compress a bundle: {error}")))?;
    let total_size = field(HEADER_SIZE + frame.len())?;
    Ok([
        MAGIC,
        VERSION_AND_METHOD,
        &total_size,
        &unpacked_size,
        &codec::hash(plain).to_le_bytes(),
        &frame,
    ]
    .concat())
}
