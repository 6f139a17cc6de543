//! One kpack archive: a header, the images, and a table of contents in `MessagePack`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rmpv::ValueRef;

use super::MAX_DEPTH;
use crate::bundle::codec;
use crate::bundle::compressed::MAX_UNPACKED_SIZE;
use crate::bundle::compression::Compression;
use crate::bundle::cursor::{Cursor, checked_range, printable};
use crate::bundle::error::BundleError;
use crate::bundle::kernel::{as_text, field, text_field};
use crate::bundle::plain::MAX_ENTRIES;

const MAGIC: &[u8] = b"KPAK";
const VERSION: u64 = 1;
/// What the error for truncated data calls any field of an archive.
const FIELD: &str = "a kpack archive";

/// The table of contents of an archive.
#[derive(Debug)]
pub(crate) struct KpackArchive {
    /// The images of each key.
    pub(crate) images: BTreeMap<String, Vec<KpackImage>>,
    /// The targets for which the runtime chooses this archive. It asks for no image of another.
    pub(crate) targets: BTreeSet<String>,
}

/// Where an image lies in its archive.
#[derive(Debug)]
pub(crate) struct KpackImage {
    pub(crate) target: String,
    range: Range<usize>,
    /// This is absent if the image is not compressed.
    unpacked_size: Option<u64>,
}

impl KpackArchive {
    /// Whether a file starts as an archive.
    pub(crate) fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Reads the table of contents.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, BundleError> {
        let table = read_table(bytes)?;
        let (is_compressed, ranges) = match text_field(&table, "compression_scheme") {
            Some("none") => (false, plain_ranges(&table, bytes)?),
            Some("zstd-per-kernel") => (true, frame_ranges(&table, bytes)?),
            _ => return Err(BundleError::new("its kind of compression is unknown")),
        };
        let Some(ValueRef::Array(targets)) = field(&table, "gfx_arches") else {
            return Err(damaged("gfx_arches"));
        };
        if targets.len() as u64 > MAX_ENTRIES {
            return Err(BundleError::new(format!(
                "it has more than {MAX_ENTRIES} targets"
            )));
        }
        let targets = targets.iter().filter_map(as_text);
        let mut archive = Self {
            images: BTreeMap::new(),
            targets: targets.map(|name| printable(name.as_bytes())).collect(),
        };
        for (key, by_target) in named_values(field(&table, "toc").ok_or_else(|| damaged("toc"))?)? {
            let mut images = Vec::new();
            for (target, entry) in named_values(by_target)? {
                let position = usize::try_from(number_field(entry, "ordinal")?).ok();
                let range = position.and_then(|position| ranges.get(position));
                let size = is_compressed.then(|| number_field(entry, "original_size"));
                images.push(KpackImage {
                    target,
                    range: range.ok_or_else(|| damaged("ordinal"))?.clone(),
                    unpacked_size: size.transpose()?,
                });
            }
            archive.images.insert(key, images);
        }
        Ok(archive)
    }

    /// The image under a key for exactly this target.
    pub(crate) fn image(&self, key: &str, target: &str) -> Option<&KpackImage> {
        let mut of_key = self.images.get(key)?.iter();
        of_key.find(|image| image.target == target)
    }
}

impl KpackImage {
    pub(super) fn stored_size(&self) -> usize {
        self.range.len()
    }

    /// Adds the image to the end of `data`. `archive` has the bytes that it was listed from.
    pub(super) fn unpack_into(
        &self,
        data: &mut Vec<u8>,
        archive: &[u8],
    ) -> Result<(), BundleError> {
        let stored = &archive[self.range.clone()];
        let Some(size) = self.unpacked_size else {
            data.extend_from_slice(stored);
            return Ok(());
        };
        let failed = |cause| BundleError::new(format!("the image for {}: {cause}", self.target));
        let of_ratio = (stored.len() as u64).saturating_mul(Compression::Zstd.best_ratio());
        let limit = of_ratio.min(MAX_UNPACKED_SIZE.saturating_sub(data.len() as u64));
        let Some(size) = usize::try_from(size).ok().filter(|_| size <= limit) else {
            let cause = format!("it claims to unpack to {size} bytes, and the limit is {limit}");
            return Err(failed(cause));
        };
        data.extend(
            codec::decode(Compression::Zstd, stored, size)
                .map_err(failed)?
                .data,
        );
        Ok(())
    }
}

fn read_table(bytes: &[u8]) -> Result<ValueRef<'_>, BundleError> {
    let mut cursor = Cursor::new(bytes, 0);
    if cursor.take(4, FIELD)? != MAGIC {
        return Err(BundleError::at(0, "no kpack archive starts here"));
    }
    let version = cursor.number(4, FIELD)?;
    if version != VERSION {
        let cause = format!("kpack version {version} is unknown; only {VERSION} is read");
        return Err(BundleError::at(MAGIC.len(), cause));
    }
    let start = usize::try_from(cursor.number(8, FIELD)?).unwrap_or(usize::MAX);
    let mut encoded = bytes.get(start..).unwrap_or_default();
    rmpv::decode::read_value_ref_with_max_depth(&mut encoded, MAX_DEPTH).map_err(|_| {
        let cause = "the table of contents cannot be read; the archive is truncated or damaged";
        BundleError::at(start.min(bytes.len()), cause)
    })
}

/// The place of each image of an archive without compression, which the table lists.
fn plain_ranges(table: &ValueRef<'_>, bytes: &[u8]) -> Result<Vec<Range<usize>>, BundleError> {
    let Some(ValueRef::Array(blobs)) = field(table, "blobs") else {
        return Err(damaged("blobs"));
    };
    let mut ranges = Vec::new();
    for blob in blobs {
        let (start, size) = (number_field(blob, "offset")?, number_field(blob, "size")?);
        ranges.push(checked_range(bytes, start, size).ok_or_else(|| damaged("blobs"))?);
    }
    Ok(ranges)
}

/// The place of each zstd frame. They follow their count, and each follows its size.
fn frame_ranges(table: &ValueRef<'_>, bytes: &[u8]) -> Result<Vec<Range<usize>>, BundleError> {
    let start = usize::try_from(number_field(table, "zstd_offset")?).unwrap_or(usize::MAX);
    let mut cursor = Cursor::new(bytes, start);
    let mut ranges = Vec::new();
    for _ in 0..cursor.number(4, FIELD)? {
        let size = cursor.number(4, FIELD)?;
        let start = cursor.position();
        cursor.take(size, FIELD)?;
        ranges.push(start..cursor.position());
    }
    Ok(ranges)
}

/// The pairs of a map whose keys are text.
fn named_values<'v, 'a>(
    map: &'v ValueRef<'a>,
) -> Result<Vec<(String, &'v ValueRef<'a>)>, BundleError> {
    let ValueRef::Map(pairs) = map else {
        return Err(damaged("toc"));
    };
    let mut named = Vec::new();
    for (name, value) in pairs {
        let name = as_text(name).ok_or_else(|| damaged("toc"))?;
        named.push((printable(name.as_bytes()), value));
    }
    Ok(named)
}

fn number_field(map: &ValueRef<'_>, key: &str) -> Result<u64, BundleError> {
    field(map, key)
        .and_then(ValueRef::as_u64)
        .ok_or_else(|| damaged(key))
}

fn damaged(key: &str) -> BundleError {
    BundleError::new(format!(
        "`{key}` in its table of contents is missing or damaged"
    ))
}
