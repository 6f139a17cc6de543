//! Constants whose value depends on the image.

use super::Image;

/// A constant of `export-by-image`, with its value in each image of its module.
#[derive(Clone, Copy, Debug)]
pub struct ImageConstant<T: 'static> {
    #[doc(hidden)]
    pub by_target: &'static [(&'static str, T)],
}

impl<T: Copy> ImageConstant<T> {
    /// The value that the code of this image was compiled with.
    ///
    /// # Panics
    ///
    /// If the image is that of another module, and this one has none for its target.
    #[must_use]
    #[track_caller]
    pub fn get(&self, image: &Image) -> T {
        for (target, value) in self.by_target {
            if *target == image.target() {
                return *value;
            }
        }
        ::core::panic!(
            "this image for {} is not one of the constant's own module",
            image.target()
        )
    }
}
