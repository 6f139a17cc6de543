//! The GPUs that a list on the command line names.

use super::machine::LocalMachine;
use crate::cli::error::CommandError;
use crate::cli::ui::console::Console;
use crate::sys::Env;
use crate::target::{Target, TargetList};

/// The distinct targets of a list that may be spread over several words, with this machine's GPUs
/// in place of `native`. A list that names no target is an error.
pub(crate) fn resolve(words: &[String], console: &Console) -> Result<Vec<Target>, CommandError> {
    let list = match TargetList::parse(&words.join(" ")) {
        Ok(list) => list,
        Err(errors) => {
            for error in errors.to_string().lines() {
                console.error(error);
            }
            return Err(CommandError::bad_input_already_printed());
        }
    };
    if list.has_native() {
        let env = Env::of_process();
        return Ok(LocalMachine::new(&env)?.resolve_native(&list)?);
    }
    if list.is_empty() {
        return Err(CommandError::bad_input(
            "the list names no target; write one such as `gfx90a,gfx1100`",
        ));
    }
    Ok(list.targets().to_vec())
}

/// Like [`resolve`] for a flag that may be left out, in which case there are no words.
pub(crate) fn resolve_if_given(
    words: &[String],
    console: &Console,
) -> Result<Option<Vec<Target>>, CommandError> {
    if words.is_empty() {
        return Ok(None);
    }
    resolve(words, console).map(Some)
}
