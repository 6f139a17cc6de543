//! The types that generated code is written in.
//!
//! Without `launch = true`, hip-build writes these same files into each crate. A package cannot
//! hold the files of another, so it has copies in `templates/rust/types`. Edit them here, and run
//! its tests with `UPDATE_EXPECT=1`. They must compile without `std`, and in every edition from 2018.
//!
//! Hidden items are for generated code alone. Bindings that a package has stored use them too, so
//! they can be added to and not changed.

mod constant;
mod image;
mod kernel;
mod module;
mod set;
mod variable;

pub use self::constant::*;
pub use self::image::*;
pub use self::kernel::*;
pub use self::module::*;
pub use self::set::*;
pub use self::variable::*;
