//! The offload entries of a host object: what clang's new offload driver leaves to be registered.

use super::error::BundleError;
use super::object::ObjectFile;

/// The symbol of an entry is this, and then the name of its kernel or variable.
const SYMBOL_PREFIX: &str = ".offloading.entry.";

/// How an entry of the one layout that we know starts: eight reserved bytes, and version 1.
const START_OF_VERSION_1: [u8; 10] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 0];

/// The symbols of the object's entries.
///
/// # Errors
///
/// If an entry has another layout than version 1, or other objects cannot refer to it.
pub(crate) fn offload_entries(host_object: &[u8]) -> Result<Vec<String>, BundleError> {
    let file = ObjectFile::parse(host_object)
        .map_err(|error| BundleError::new(format!("cannot read the host object: {error}")))?;
    let mut names = Vec::new();
    for symbol in &file.symbols {
        let name = symbol.name.text();
        if name.starts_with(SYMBOL_PREFIX) {
            let start = file.section_of(symbol).and_then(|section| {
                section.bytes_at(symbol.address, START_OF_VERSION_1.len() as u64)
            });
            if start != Some(&START_OF_VERSION_1) || !symbol.is_global {
                return Err(BundleError::new(format!(
                    "the offload entry `{name}` has an unknown form"
                )));
            }
            names.push(name.to_owned());
        }
    }
    Ok(names)
}
