//! Compiler flags: parsed once, by one table, whoever gives them.

mod argument_files;
pub(crate) mod cxxflags;
mod flag;
mod table;
mod user_flags;

pub(crate) use flag::{Flag, GivenBy};
pub(crate) use table::{FlagKind, Shortcut, setting_behind_macro};
pub(crate) use user_flags::UserFlags;

use super::problems::Problems;
use super::value::{Given, Item, Value};

/// The arguments in a `flags` setting: one for each item of a list, or one string split as a shell
/// would.
pub(super) fn arguments_in(item: &Item, problems: &mut Problems) -> Vec<Given<String>> {
    let Value::Text(text) = &item.value else {
        return problems.texts("flags", item);
    };
    let words = shlex::split(text)
        .or_else(|| problems.mismatch("flags", item, "words whose quotes are closed"));
    words
        .unwrap_or_default()
        .into_iter()
        .map(|word| item.with(word))
        .collect()
}

/// The code object version that these flags ask of a device pass.
pub(crate) fn code_object_version<'a>(flags: impl Iterator<Item = &'a Flag>) -> Option<u32> {
    let stated =
        flags.filter(|flag| flag.kind == FlagKind::CodeObjectVersion && flag.reaches_device());
    stated.last()?.value().parse().ok()
}
