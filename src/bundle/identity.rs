//! The hash by which `verify` recognises a bundle.

/// A hash of the entries of a bundle, in their order. It does not depend on how the bundle is
/// stored. Prebuilt records hold it, so it must not change.
pub(crate) fn identity_of<'a>(entries: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    // The host's entry is empty.
    for entry in entries.into_iter().filter(|entry| !entry.is_empty()) {
        hasher.update(blake3::hash(entry).as_bytes());
    }
    hasher.finalize().to_string()
}
