//! The GPUs that a list on the command line names.

use super::Failure;
use super::output::Output;
use crate::target::{Target, TargetList};

/// The distinct targets of a list that may be spread over several words. There is at least one.
pub(super) fn resolve(words: &[String], output: &Output) -> Result<Vec<Target>, Failure> {
    let list = TargetList::parse(&words.join(" ")).map_err(|errors| {
        for error in errors {
            output.error(error);
        }
        Failure::input_reported()
    })?;
    if list.has_native() {
        return Err(Failure::input("`native` is not resolved here; name the GPUs, such as `gfx1100`"));
    }
    if list.is_empty() {
        return Err(Failure::input("the list names no target; write one such as `gfx90a,gfx1100`"));
    }
    Ok(list.targets().to_vec())
}
