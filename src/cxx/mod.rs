//! Reading C++ text, and what C++ tools write. Nothing here does I/O.
//!
//! Only clang knows what a source means. So each reader that a shortcut depends on accepts a short
//! list of plain forms and says "unknown" for the rest. [`outline`] guesses, so no shortcut may
//! depend on it.

pub(crate) mod definitions;
pub(crate) mod depfile;
pub(crate) mod diagnostic_pragmas;
#[cfg(feature = "cli")]
pub(crate) mod embed;
pub(crate) mod family_conditions;
pub(crate) mod has_include;
#[cfg(feature = "cli")]
pub(crate) mod host_words;
pub(crate) mod inline_assembly;
pub(crate) mod ir_text;
pub(crate) mod listing;
#[cfg(feature = "bindings")]
pub(crate) mod macro_history;
pub(crate) mod macros;
pub(crate) mod outline;
pub(crate) mod pasting;
pub(crate) mod plain_lines;
pub(crate) mod pragmas;
pub(crate) mod preamble;
mod raw_text;
pub(crate) mod symbol;
pub(crate) mod tokens;

pub(crate) use raw_text::{RawText, Word, find_all, is_name_byte};
