//! AMD's kpack format, in which a library's device code lies in archives beside it.
//!
//! The library keeps a [`KpackReference`] to the archives. Each of its bundles is there under a key,
//! with an image for each target. The formats are those of the project `rocm-kpack`.

mod archive;
mod reference;

pub(crate) use archive::{KpackArchive, KpackImage};
pub(crate) use reference::KpackReference;

use super::container::{Bundle, Format};
use super::entry::EntryRecord;
use super::entry_id;
use super::error::BundleError;
use super::plain::MAX_ENTRIES;

/// Real data nests four deep, and the decoder counts a level twice.
const MAX_DEPTH: usize = 64;

/// Presents the images of one key as a bundle. Each comes with the bytes of its archive.
pub(crate) fn kpack_bundle(
    key: &str,
    images: &[(&KpackImage, &[u8])],
) -> Result<Bundle<'static>, BundleError> {
    if images.len() as u64 > MAX_ENTRIES {
        let cause = format!("it has more than {MAX_ENTRIES} images");
        return Err(BundleError::new(cause));
    }
    // The runtime prefers the image that states the most settings.
    let mut images: Vec<_> = images.iter().collect();
    images.sort_by_key(|(image, _)| std::cmp::Reverse(image.target.matches(':').count()));

    let mut data = Vec::new();
    let mut records = Vec::new();
    let mut stored_size = 0;
    for (image, archive) in images {
        let start = data.len();
        image.unpack_into(&mut data, archive)?;
        let id = entry_id::for_target(&image.target);
        records.push(EntryRecord::new(id, start..data.len()));
        stored_size += image.stored_size();
    }
    let mut bundle = Bundle::new(Format::Kpack, data.into(), records, stored_size);
    bundle.location.member = Some(key.to_owned());
    Ok(bundle)
}
