//! What a compile read, and results stored by the content of that.

mod files;
mod inputs;
mod results;
mod source_text;
mod untracked;

pub(crate) use files::File;
pub(crate) use inputs::{Inputs, Tracker};
pub(crate) use results::{Cache, Miss};
pub(crate) use source_text::{Mention, SourceText};
pub(crate) use untracked::Untracked;
