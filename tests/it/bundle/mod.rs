//! Reading bundles and code objects that other tools made.

pub(crate) mod files;

mod code_objects;
mod damage;
mod formats;
mod hosts;
