//! The GPUs that a list on the command line names.

use super::survey::Survey;
use crate::cli::failure::Failure;
use crate::cli::ui::output::Output;
use crate::sys::Env;
use crate::target::{Target, TargetList};

/// The list that several words make, if there are any.
pub(crate) fn joined(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| words.join(" "))
}

/// The distinct targets of a list that may be spread over several words. There is at least one.
pub(crate) fn resolve(words: &[String], output: &Output) -> Result<Vec<Target>, Failure> {
    let list = TargetList::parse(&words.join(" ")).map_err(|errors| {
        for error in errors.to_string().lines() {
            output.error(error);
        }
        Failure::input_reported()
    })?;
    if list.has_native() {
        return Ok(Survey::new(&Env::of_process())?.resolve(&list)?);
    }
    if list.is_empty() {
        return Err(Failure::input(
            "the list names no target; write one such as `gfx90a,gfx1100`",
        ));
    }
    Ok(list.targets().to_vec())
}
