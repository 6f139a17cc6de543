//! One bundle in any format: its entries, and where in a file it was found.

use std::borrow::Cow;
use std::fmt;

use super::code_object::{self, CodeObject};
use super::compressed::{self, CompressedHeader};
use super::compression::Compression;
use super::entry::{Entry, EntryRecord};
use super::error::BundleError;
use super::location::FileLocation;
use super::{entry_id, plain};

/// How a bundle is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One code object with nothing around it.
    Bare,
    /// An offload bundle.
    Plain,
    /// An offload bundle behind a `CCOB` header.
    #[non_exhaustive]
    Compressed {
        /// The header's version, 1 to 3.
        version: u16,
        /// How the data is compressed.
        method: Compression,
    },
    /// Sections of an object compiled with `-fgpu-rdc`, which the device link will turn into a
    /// bundle.
    Unlinked,
    /// The images under one key of AMD's kpack archives. Only the command reads those.
    Kpack,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bare => f.write_str("bare code object"),
            Self::Plain => f.write_str("plain bundle"),
            Self::Compressed { version, method } => {
                write!(f, "compressed bundle (v{version}, {method})")
            }
            Self::Unlinked => f.write_str("unlinked rdc code"),
            Self::Kpack => f.write_str("kpack entry"),
        }
    }
}

/// The device code of one translation unit or module, for each GPU that it was built for.
#[derive(Clone)]
pub struct Bundle<'a> {
    format: Format,
    pub(super) location: FileLocation,
    stored_size: usize,
    /// The size of the entry table, or 0 in a format that has none.
    table_size: usize,
    /// The hash in the header of a compressed bundle.
    hash: Option<u64>,
    /// The uncompressed bytes that the records point into.
    data: Cow<'a, [u8]>,
    records: Vec<EntryRecord>,
}

impl<'a> Bundle<'a> {
    /// Reads the plain bundle, compressed bundle or bare code object that `bytes` starts with.
    ///
    /// # Errors
    ///
    /// If it is none of these, is truncated or damaged, or is compressed while the Cargo feature
    /// `zstd` is off.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, BundleError> {
        if bytes.starts_with(compressed::MAGIC) {
            Self::parse_compressed(bytes)
        } else if code_object::is_for_amdgpu(bytes) {
            Self::parse_bare(bytes)
        } else {
            Self::parse_plain(bytes)
        }
    }

    fn parse_compressed(bytes: &[u8]) -> Result<Self, BundleError> {
        let header = CompressedHeader::read(bytes)?;
        let unpacked = header.unpack(bytes)?;
        let table = plain::read_table(&unpacked.data)
            .map_err(|error| BundleError::at(0, format!("once unpacked, {error}")))?;
        let format = Format::Compressed {
            version: header.version,
            method: header.method,
        };
        let mut bundle = Self::new(
            format,
            unpacked.data.into(),
            table.records,
            unpacked.packed_size,
        );
        bundle.table_size = table.size;
        bundle.hash = Some(header.hash);
        Ok(bundle)
    }

    /// Presents a code object as a bundle with one entry.
    fn parse_bare(bytes: &'a [u8]) -> Result<Self, BundleError> {
        let id = entry_id::for_target(CodeObject::parse(bytes)?.target());
        let records = vec![EntryRecord::new(id, 0..bytes.len())];
        Ok(Self::new(Format::Bare, bytes.into(), records, bytes.len()))
    }

    fn parse_plain(bytes: &'a [u8]) -> Result<Self, BundleError> {
        let table = plain::read_table(bytes)?;
        let mut bundle = Self::new(
            Format::Plain,
            bytes.into(),
            table.records,
            table.bundle_size,
        );
        bundle.table_size = table.size;
        Ok(bundle)
    }

    /// A bundle at the start of a file, without a table or a hash. Every record must lie within
    /// `data`.
    pub(super) fn new(
        format: Format,
        data: Cow<'a, [u8]>,
        records: Vec<EntryRecord>,
        stored_size: usize,
    ) -> Self {
        Self {
            format,
            location: FileLocation::default(),
            stored_size,
            table_size: 0,
            hash: None,
            data,
            records,
        }
    }

    /// The entries in the order of the table, the host's included.
    #[must_use]
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + Clone {
        self.records
            .iter()
            .map(|record| Entry::new(record, &self.data))
    }

    /// How it is stored.
    #[must_use]
    pub fn format(&self) -> Format {
        self.format
    }

    /// How many bytes it takes in the file.
    #[must_use]
    pub fn stored_size(&self) -> usize {
        self.stored_size
    }

    /// Where it starts, from the start of the whole file.
    #[must_use]
    pub fn offset(&self) -> usize {
        self.location.offset
    }

    /// The archive member that holds it.
    #[must_use]
    pub fn member(&self) -> Option<&str> {
        self.location.member.as_deref()
    }

    /// The section that holds it.
    #[must_use]
    pub fn section(&self) -> Option<&str> {
        self.location.section.as_deref()
    }

    /// Whether this is a plain bundle with a longer table than the 4096 bytes that the HIP runtime
    /// searches.
    #[must_use]
    pub fn has_oversized_table(&self) -> bool {
        self.format == Format::Plain && self.table_size > plain::TABLE_LIMIT
    }

    /// Whether this is a compressed bundle whose header does not hold the hash of its contents.
    ///
    /// HIP 7 keys a disk cache on that header, so it may then load another bundle's code.
    #[cfg(feature = "zstd")]
    #[must_use]
    pub fn has_false_hash(&self) -> bool {
        self.hash
            .is_some_and(|hash| hash != super::codec::hash(&self.data))
    }
}

impl fmt::Debug for Bundle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("format", &self.format)
            .field("location", &self.location)
            .field("hash", &self.hash)
            .field("records", &self.records)
            .finish_non_exhaustive()
    }
}
