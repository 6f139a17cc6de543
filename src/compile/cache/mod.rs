//! Which files a compile read, and results that are stored by the content of those files.

mod files;
mod inputs;
mod results;
mod source_text;
mod untracked;

pub(crate) use files::InputFile;
pub(crate) use inputs::{InputChange, InputTracker, Inputs};
pub(crate) use results::{Cache, CacheMiss, StoredOutput};
pub(crate) use source_text::{Mention, SourceText};
pub(crate) use untracked::Untracked;
