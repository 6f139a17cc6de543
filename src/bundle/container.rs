//! One bundle in any format: its entries, and where in a file it was found.

use std::borrow::Cow;
use std::fmt;

use super::compressed::{self, Header};
use super::entry::Record;
use super::{BundleError, CodeObject, Compression, Entry, code_object, plain};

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
        }
    }
}

/// Where in a file something is.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    pub(super) member: Option<String>,
    pub(super) section: Option<String>,
    pub(super) offset: usize,
}

impl Place {
    /// Turns an error about the bytes here into one about the file.
    pub(super) fn locate(&self, error: BundleError) -> BundleError {
        let mut error = error.shifted(self.offset);
        if let Some(section) = &self.section {
            error = error.within(format_args!("section {section}"));
        }
        if let Some(member) = &self.member {
            error = error.within(format_args!("member {member}"));
        }
        error
    }
}

/// The device code of one translation unit or module, for each GPU that it was built for.
#[derive(Clone)]
pub struct Bundle<'a> {
    format: Format,
    pub(super) place: Place,
    stored_size: usize,
    table_size: usize,
    hash: Option<u64>,
    data: Cow<'a, [u8]>,
    records: Vec<Record>,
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
            let header = Header::read(bytes)?;
            let (data, stored_size) = header.unpack(bytes)?;
            let table = plain::read(&data)
                .map_err(|error| BundleError::at(0, format!("once unpacked, {error}")))?;
            let format = Format::Compressed {
                version: header.version,
                method: header.method,
            };
            let bundle = Self::new(format, data.into(), table.records, stored_size);
            Ok(Self {
                table_size: table.size,
                hash: Some(header.hash),
                ..bundle
            })
        } else if code_object::is_for_amdgpu(bytes) {
            let id = plain::entry_id(CodeObject::parse(bytes)?.target());
            Ok(Self::new(
                Format::Bare,
                bytes.into(),
                vec![Record::new(id, 0..bytes.len())],
                bytes.len(),
            ))
        } else {
            let table = plain::read(bytes)?;
            Ok(Self {
                table_size: table.size,
                ..Self::new(Format::Plain, bytes.into(), table.records, table.end)
            })
        }
    }

    /// Every record must lie within `data`.
    pub(super) fn new(
        format: Format,
        data: Cow<'a, [u8]>,
        records: Vec<Record>,
        stored_size: usize,
    ) -> Self {
        Self {
            format,
            place: Place::default(),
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

    /// The bytes that it takes in the file.
    #[must_use]
    pub fn stored_size(&self) -> usize {
        self.stored_size
    }

    /// Where it starts, from the start of the whole file.
    #[must_use]
    pub fn offset(&self) -> usize {
        self.place.offset
    }

    /// The archive member that holds it.
    #[must_use]
    pub fn member(&self) -> Option<&str> {
        self.place.member.as_deref()
    }

    /// The section that holds it.
    #[must_use]
    pub fn section(&self) -> Option<&str> {
        self.place.section.as_deref()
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
            .field("place", &self.place)
            .field("hash", &self.hash)
            .field("records", &self.records)
            .finish_non_exhaustive()
    }
}
