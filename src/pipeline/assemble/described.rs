//! What the bindings of one source are made from.

use crate::compile::{Description, DeviceCode, TranslationUnit};

/// A source, and what the compiler says of it.
pub(super) struct Described<'d> {
    /// The device code of each of its variants.
    pub(super) variants: &'d [&'d DeviceCode<'d>],
    pub(super) description: Description,
}

impl<'d> Described<'d> {
    /// Its first file, which stands for all in names and messages.
    pub(super) fn unit(&self) -> &'d TranslationUnit<'d> {
        self.variants[0].unit
    }
}
