//! The uncompressed offload bundle: a table of IDs, then the payloads.

use super::BundleError;
use super::cursor::{Cursor, printable, span};
use super::entry::Record;
use crate::target::Target;

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// How much of a plain bundle the HIP runtime searches for entries.
pub(super) const TABLE_LIMIT: usize = 4096;
/// Far more entries than there are targets.
pub(super) const MAX_ENTRIES: u64 = 1024;
pub(super) const MAX_ID_LENGTH: u64 = 1024;

const ALIGNMENT: usize = 4096;
/// The offset, the size and the ID's length.
const RECORD_FIELDS: usize = 24;
/// Always empty. Its triple has four parts, since HIP 7 refuses a compressed bundle whose host
/// triple has three.
const HOST_ID: &str = "host-x86_64-unknown-linux-gnu-";

/// A bundle's table.
pub(super) struct Table {
    pub(super) records: Vec<Record>,
    /// Where the table ends.
    pub(super) size: usize,
    /// Where the last payload ends. No field holds this.
    pub(super) end: usize,
}

/// The ID under which every HIP runtime finds an image for `target`.
pub(super) fn entry_id(target: &Target) -> String {
    format!("hipv4-amdgcn-amd-amdhsa--{target}")
}

/// Bundles one code object for each target.
///
/// Specific targets come before generic ones, because HIP 6.4 takes the first entry that fits a
/// GPU.
pub(crate) fn write(images: &[(Target, &[u8])]) -> Result<Vec<u8>, BundleError> {
    let mut sorted: Vec<_> = images.iter().collect();
    sorted.sort_by_key(|(target, _)| (target.is_generic(), target));
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(BundleError::new(format!(
            "a bundle cannot hold two images for {}",
            pair[0].0
        )));
    }
    let mut entries = vec![(HOST_ID.to_owned(), &[][..])];
    entries.extend(
        sorted
            .iter()
            .map(|(target, image)| (entry_id(target), *image)),
    );

    let table_size = MAGIC.len()
        + 8
        + entries
            .iter()
            .map(|(id, _)| RECORD_FIELDS + id.len())
            .sum::<usize>();
    if table_size > TABLE_LIMIT {
        return Err(BundleError::new(format!(
            "{} images need an entry table of {table_size} bytes, and the HIP runtime reads only \
             {TABLE_LIMIT}; list fewer targets, drop their xnack and sramecc settings, or set \
             `collapse = \"all\"`",
            images.len()
        )));
    }

    let mut table = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    let mut bundle = vec![0; TABLE_LIMIT];
    for (id, payload) in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
        for field in [bundle.len(), payload.len(), id.len()] {
            table.extend_from_slice(&(field as u64).to_le_bytes());
        }
        table.extend_from_slice(id.as_bytes());
        bundle.extend_from_slice(payload);
    }
    bundle[..table_size].copy_from_slice(&table);
    Ok(bundle)
}

/// Whether a table starts here, as opposed to the magic string alone, which any program that
/// handles bundles holds.
pub(super) fn is_plausible(bytes: &[u8]) -> bool {
    let first_id = bytes
        .get(MAGIC.len() + 8 + RECORD_FIELDS..)
        .unwrap_or_default();
    let is_small = |at, most| {
        Cursor::new(bytes, at)
            .number(8, "a field")
            .is_ok_and(|field| (1..=most).contains(&field))
    };
    bytes.starts_with(MAGIC)
        && is_small(MAGIC.len() + RECORD_FIELDS, MAX_ID_LENGTH)
        && ["host-", "hip-", "hipv4-", "hcc-", "openmp-"]
            .iter()
            .any(|kind| first_id.starts_with(kind.as_bytes()))
}

/// Reads the table at the start of `bytes`, and checks that every payload is there.
pub(super) fn read(bytes: &[u8]) -> Result<Table, BundleError> {
    let mut cursor = Cursor::new(bytes, 0);
    if cursor.take(MAGIC.len() as u64, "the bundle's magic string")? != MAGIC {
        return Err(BundleError::at(0, "no offload bundle starts here"));
    }
    let count = cursor.number(8, "the entry count")?;
    if count > MAX_ENTRIES {
        let cause = format!(
            "the bundle claims {count} entries, and the limit is {MAX_ENTRIES}; it is damaged"
        );
        return Err(BundleError::at(MAGIC.len(), cause));
    }
    let records = (0..count)
        .map(|_| read_record(bytes, &mut cursor))
        .collect::<Result<Vec<_>, _>>()?;
    let size = cursor.position();
    let end = records
        .iter()
        .map(|record| record.range().end)
        .fold(size, usize::max);
    Ok(Table { records, size, end })
}

fn read_record(bytes: &[u8], cursor: &mut Cursor<'_>) -> Result<Record, BundleError> {
    let start = cursor.position();
    let offset = cursor.number(8, "the entry table")?;
    let size = cursor.number(8, "the entry table")?;
    let id_length = cursor.number(8, "the entry table")?;
    if id_length > MAX_ID_LENGTH {
        let cause =
            format!("an entry claims an ID of {id_length} bytes, and the limit is {MAX_ID_LENGTH}");
        return Err(BundleError::at(start, cause));
    }
    let id = printable(cursor.take(id_length, "an entry's ID")?);
    match span(bytes, offset, size) {
        Some(range) => Ok(Record::new(id, range)),
        None => Err(BundleError::at(
            start,
            format!(
                "entry `{id}` claims {size} bytes from byte {offset} of its bundle, which has \
                 only {}; it is truncated or damaged",
                bytes.len()
            ),
        )),
    }
}
