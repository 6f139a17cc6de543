//! What a library keeps in place of its device code.

use std::collections::BTreeSet;

use object::{Object, ObjectSection};
use rmpv::ValueRef;

use super::MAX_DEPTH;
use crate::bundle::cursor::printable;
use crate::bundle::error::BundleError;
use crate::bundle::kernel::{as_text, field, text_field};
use crate::bundle::regions::KPACK_SECTIONS;

/// The section with a record for each bundle that the library registers, in ELF and in PE.
const WRAPPER_SECTIONS: [&str; 2] = [".hipFatBinSegment", ".hipFatB"];

/// How such a record starts if its bundle is in an archive. The number of the bundle is in its third
/// word of eight bytes.
const WRAPPER_MAGIC: &[u8] = b"HIPK";

/// How one starts whose bundle is still in the library.
const MAGIC_OF_OWN_BUNDLE: &[u8] = b"FPIH";

/// The runtime reads no more of a reference than this.
const MAX_SIZE: usize = 64 * 1024;

/// Where the device code of a library is.
#[derive(Debug)]
pub(crate) struct KpackReference {
    /// The paths of archives, from the library's directory. `@GFXARCH@` stands for a target.
    pub(crate) search_paths: Vec<String>,
    /// The key of each bundle that the library registers.
    pub(crate) keys: Vec<String>,
}

impl KpackReference {
    /// That of a program or a shared library, if it has one.
    pub(crate) fn of_file(bytes: &[u8]) -> Result<Option<Self>, BundleError> {
        let Ok(file) = object::File::parse(bytes) else {
            return Ok(None);
        };
        let Some(section) = contents_of(&file, KPACK_SECTIONS) else {
            return Ok(None);
        };
        let mut encoded = &section[..section.len().min(MAX_SIZE)];
        let root = rmpv::decode::read_value_ref_with_max_depth(&mut encoded, MAX_DEPTH)
            .map_err(|_| unknown("the section that names them is damaged"))?;
        let (Some(name), Some(ValueRef::Array(paths))) = (
            text_field(&root, "kernel_name"),
            field(&root, "kpack_search_paths"),
        ) else {
            return Err(unknown("the section that names them has an unknown form"));
        };

        let records = contents_of(&file, WRAPPER_SECTIONS).unwrap_or_default();
        if records
            .chunks(8)
            .any(|word| word.starts_with(MAGIC_OF_OWN_BUNDLE))
        {
            return Err(unknown("not all of it, and the rest cannot be read"));
        }
        let numbers = bundle_numbers(records);
        if numbers.is_empty() {
            return Err(unknown("it does not say which of their entries it needs"));
        }
        let name = printable(name.as_bytes());
        let paths = paths.iter().filter_map(as_text);
        Ok(Some(Self {
            search_paths: paths.map(|path| printable(path.as_bytes())).collect(),
            keys: numbers.iter().map(|it| format!("{name}#{it}")).collect(),
        }))
    }
}

/// The bytes of the section that has either name. They are empty if they cannot be read.
fn contents_of<'a>(file: &object::File<'a>, names: [&str; 2]) -> Option<&'a [u8]> {
    let section = names.iter().find_map(|name| file.section_by_name(name))?;
    Some(section.data().unwrap_or_default())
}

/// The numbers in the records of a library. A linker may have left zeros between those.
fn bundle_numbers(records: &[u8]) -> BTreeSet<u32> {
    let (words, _) = records.as_chunks::<8>();
    let mut numbers = BTreeSet::new();
    for record in words.windows(3) {
        if record[0].starts_with(WRAPPER_MAGIC) {
            let [a, b, c, d, ..] = record[2];
            numbers.insert(u32::from_le_bytes([a, b, c, d]));
        }
    }
    numbers
}

fn unknown(cause: &str) -> BundleError {
    BundleError::new(format!(
        "its device code is in kpack archives, but {cause}; name the .kpack files instead"
    ))
}
