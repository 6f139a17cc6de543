//! The calls into zstd, zlib and MD5 behind compressed bundles.

use std::io;

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use zstd::zstd_safe::{self, CParameter};

use super::compression::{Compression, Unpacked};

/// The zstd compression level. clang uses 3. Higher levels than ours gain little, and a build
/// script runs zstd unoptimised.
const LEVEL: i32 = 9;
/// A window of 128 MiB, the most that a decoder must accept. zstd narrows it to fit the input.
const WINDOW_LOG: u32 = 27;

/// The first eight bytes of the MD5 digest. The runtime's disk cache tells bundles apart by them.
pub(super) fn hash(plain: &[u8]) -> u64 {
    let digest = md5::compute(plain);
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// Compresses a plain bundle into one zstd frame. Images for related GPUs repeat each other, so
/// matches are sought across the whole bundle.
pub(super) fn encode(plain: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    compressor.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
    compressor.compress(plain)
}

/// Unpacks the start of `stream`, which must give exactly `size` bytes.
pub(super) fn decode(method: Compression, stream: &[u8], size: usize) -> Result<Unpacked, String> {
    let mut data = Vec::new();
    if data.try_reserve_exact(size).is_err() {
        return Err(format!("there is no memory for its {size} bytes"));
    }
    let result = match method {
        Compression::Zlib => decode_zlib(stream, size, &mut data),
        Compression::Zstd => decode_zstd(stream, &mut data),
    };
    let packed_size = result.map_err(|cause| format!("{cause}; it is truncated or damaged"))?;
    if data.len() != size {
        return Err(format!(
            "the header promises {size} bytes, and the data holds {}",
            data.len()
        ));
    }
    Ok(Unpacked { data, packed_size })
}

/// Unpacks one frame into the capacity of `plain`, and returns how many bytes of `stream` it used.
fn decode_zstd(stream: &[u8], plain: &mut Vec<u8>) -> Result<usize, &'static str> {
    let used = zstd_safe::find_frame_compressed_size(stream).map_err(zstd_safe::get_error_name)?;
    zstd_safe::decompress(plain, &stream[..used]).map_err(zstd_safe::get_error_name)?;
    Ok(used)
}

/// Unpacks at most `size` bytes into `plain`, and returns how many bytes of `stream` it used.
fn decode_zlib(stream: &[u8], size: usize, plain: &mut Vec<u8>) -> Result<usize, &'static str> {
    let mut state = InflateState::new_boxed(DataFormat::Zlib);
    let mut chunk = vec![0; 1 << 16];
    let mut used = 0;
    loop {
        let step = inflate(&mut state, &stream[used..], &mut chunk, MZFlush::None);
        if step.bytes_written > size - plain.len() {
            return Err("the data is longer than the header promises");
        }
        used += step.bytes_consumed;
        plain.extend_from_slice(&chunk[..step.bytes_written]);
        match step.status {
            Ok(MZStatus::StreamEnd) => return Ok(used),
            Ok(MZStatus::Ok) if step.bytes_consumed + step.bytes_written > 0 => {}
            _ => return Err("the stream is not valid"),
        }
    }
}
