//! Output that a package ships, so that its users need no toolchain.
//!
//! The directory has a [`record`] with an entry for each stored build of a group. An entry is used
//! only if the group's [`settings`] and the package's [`files`] are those that it was made from,
//! which [`lookup`] decides. `docs/prebuilt.md` describes the format.

mod files;
mod lookup;
mod record;
mod settings;
#[cfg(feature = "cli")]
mod store;

pub(crate) use lookup::{Prebuilt, StoredGroup};
#[cfg(feature = "cli")]
pub(crate) use store::{GroupToStore, store};
