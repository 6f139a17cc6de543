//! The compressed bundle: a header in one of three versions, then a compressed plain bundle.

#[cfg(feature = "zstd")]
use super::codec::{self, decode};
use super::compression::{Compression, Unpacked};
use super::cursor::{Cursor, checked_range};
use super::error::BundleError;

pub(super) const MAGIC: &[u8] = b"CCOB";
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
pub(super) const MAX_UNPACKED_SIZE: u64 = 16 << 30;

// These are the offsets of fields in the header, which errors point at.
const VERSION_OFFSET: usize = 4;
const METHOD_OFFSET: usize = 6;
const SIZES_OFFSET: usize = 8;

/// The header of a compressed bundle.
pub(super) struct CompressedHeader {
    pub(super) version: u16,
    pub(super) method: Compression,
    /// The hash that the header claims for the plain bundle.
    pub(super) hash: u64,
    /// The size of the header and the compressed data together. Version 1 does not record it.
    total_size: Option<u64>,
    unpacked_size: u64,
    header_size: usize,
}

impl CompressedHeader {
    /// Reads the header at the start of `bytes`. The caller has checked the magic.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, BundleError> {
        const FIELD: &str = "a compressed bundle's header";
        let mut cursor = Cursor::new(bytes, MAGIC.len());
        let version = match cursor.number(2, FIELD)? {
            1 => 1,
            2 => 2,
            3 => 3,
            other => {
                let cause =
                    format!("compressed bundle version {other} is unknown; 1 to 3 are read");
                return Err(BundleError::at(VERSION_OFFSET, cause));
            }
        };
        let method = match cursor.number(2, FIELD)? {
            0 => Compression::Zlib,
            1 => Compression::Zstd,
            other => {
                let cause = format!("compression method {other} is neither zlib nor zstd");
                return Err(BundleError::at(METHOD_OFFSET, cause));
            }
        };
        let size_width = if version == 3 { 8 } else { 4 };
        let total_size = if version == 1 {
            None
        } else {
            Some(cursor.number(size_width, FIELD)?)
        };
        let unpacked_size = cursor.number(size_width, FIELD)?;
        let hash = cursor.number(8, FIELD)?;
        Ok(Self {
            version,
            method,
            hash,
            total_size,
            unpacked_size,
            header_size: cursor.position(),
        })
    }

    /// Unpacks the plain bundle in `bytes`, which start with this header. The packed size includes
    /// the header.
    pub(super) fn unpack(&self, bytes: &[u8]) -> Result<Unpacked, BundleError> {
        let stream = self.compressed_stream(bytes)?;
        let unpacked_size = self.checked_unpacked_size(stream.len())?;
        let unpacked = decode(self.method, stream, unpacked_size).map_err(|cause| {
            let cause = format!("cannot unpack a {} bundle: {cause}", self.method);
            BundleError::at(self.header_size, cause)
        })?;
        // Without a total size, only the decoder can tell where the stream ends.
        let stream_size = match self.total_size {
            Some(_) => stream.len(),
            None => unpacked.packed_size,
        };
        Ok(Unpacked {
            data: unpacked.data,
            packed_size: self.header_size + stream_size,
        })
    }

    /// The bytes after the header, up to the total size if the header has one.
    fn compressed_stream<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], BundleError> {
        let total_size = self.total_size.unwrap_or(bytes.len() as u64);
        if let Some(whole) = checked_range(bytes, 0, total_size)
            && let Some(stream) = bytes.get(self.header_size..whole.end)
        {
            return Ok(stream);
        }
        let cause = format!(
            "a compressed bundle claims {total_size} bytes and has {}; it is truncated or damaged",
            bytes.len()
        );
        Err(BundleError::at(SIZES_OFFSET, cause))
    }

    /// The unpacked size, if a stream of `stream_size` bytes could hold that much. This keeps a
    /// damaged header from making us reserve any amount of memory.
    fn checked_unpacked_size(&self, stream_size: usize) -> Result<usize, BundleError> {
        let claimed = self.unpacked_size;
        let limit = (stream_size as u64)
            .saturating_mul(self.method.best_ratio())
            .min(MAX_UNPACKED_SIZE);
        if claimed <= limit
            && let Ok(size) = usize::try_from(claimed)
        {
            return Ok(size);
        }
        let cause = format!(
            "{stream_size} bytes claim to unpack to {claimed}, and the limit for them is {limit}"
        );
        Err(BundleError::at(SIZES_OFFSET, cause))
    }
}

#[cfg(not(feature = "zstd"))]
fn decode(_: Compression, _: &[u8], _: usize) -> Result<Unpacked, String> {
    Err("turn on the Cargo feature `zstd` of hip-build".to_owned())
}

/// Whether a header and a compressed stream start here, as opposed to four letters that happen to
/// spell the magic.
pub(super) fn is_plausible(bytes: &[u8]) -> bool {
    if !bytes.starts_with(MAGIC) {
        return false;
    }
    let Ok(header) = CompressedHeader::read(bytes) else {
        return false;
    };
    let stream = &bytes[header.header_size..];
    match header.method {
        Compression::Zstd => stream.starts_with(ZSTD_MAGIC),
        Compression::Zlib => starts_with_zlib_header(stream),
    }
}

/// zlib has no magic. Its first two bytes name the method, and are a multiple of 31 as a checksum.
fn starts_with_zlib_header(stream: &[u8]) -> bool {
    const DEFLATE: u8 = 8;
    let &[method, flags, ..] = stream else {
        return false;
    };
    method & 0x0f == DEFLATE && u16::from_be_bytes([method, flags]) % 31 == 0
}

/// Compresses a plain bundle as version 2, the one that the most runtimes read.
#[cfg(feature = "zstd")]
pub(crate) fn compress(plain: &[u8]) -> Result<Vec<u8>, BundleError> {
    const VERSION: u16 = 2;
    const METHOD_ZSTD: u16 = 1;
    const HEADER_SIZE: usize = 24;
    let unpacked_size = size_field(plain.len())?;
    let frame = codec::encode(plain)
        .map_err(|error| BundleError::new(format!("cannot compress a bundle: {error}")))?;
    let total_size = size_field(HEADER_SIZE + frame.len())?;
    let parts = [
        MAGIC,
        &VERSION.to_le_bytes(),
        &METHOD_ZSTD.to_le_bytes(),
        &total_size.to_le_bytes(),
        &unpacked_size.to_le_bytes(),
        &codec::hash(plain).to_le_bytes(),
        &frame,
    ];
    Ok(parts.concat())
}

/// A size as a version 2 header holds it, or an error if it is too large for that.
#[cfg(feature = "zstd")]
fn size_field(size: usize) -> Result<u32, BundleError> {
    u32::try_from(size).map_err(|_| {
        BundleError::new(format!(
            "{size} bytes exceed the 4 GiB of a compressed bundle; split the source"
        ))
    })
}
