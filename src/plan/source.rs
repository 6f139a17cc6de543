//! The plan of one source file.

use std::path::{Path, PathBuf};

use super::image::Image;

/// The images of one source.
#[derive(Clone, Debug)]
pub struct SourcePlan {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) images: Vec<Image>,
}

impl SourcePlan {
    /// The name of its fat binary, such as `a_sum` for `a/sum.hip`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The absolute path of the file. [`Image::variant`] names any other that an image comes from.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its images in the order of the bundle: the group's images, except for the generics that
    /// would change this file's code.
    #[must_use]
    pub fn images(&self) -> &[Image] {
        &self.images
    }
}
