//! What a compile read, and results stored by the content of that.

mod files;
mod inputs;
mod results;
mod source_text;
mod untracked;

pub(crate) use files::InputFile;
pub(crate) use inputs::{Inputs, InputTracker};
pub(crate) use results::{Cache, CacheMiss};
pub(crate) use source_text::{Mention, SourceText};
pub(crate) use untracked::Untracked;
