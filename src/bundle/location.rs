//! Where in a file a bundle is.

use super::error::BundleError;

/// A position in a file, with the archive member and the section that it lies in.
#[derive(Clone, Debug, Default)]
pub(super) struct FileLocation {
    pub(super) member: Option<String>,
    pub(super) section: Option<String>,
    /// The offset from the start of the whole file.
    pub(super) offset: usize,
}

impl FileLocation {
    /// Turns an error about the bytes that start here into one about the whole file.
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
