//! The warning for a chip that a name such as `gfx12` seems to have, and does not.
//!
//! Code for a generation is mostly written for its matrix instructions, and gfx117x and gfx125x have
//! other ones. So they get what any other GPU gets, and the user is told.

use std::path::Path;

use super::variants::file_for;
use crate::config::{GroupConfig, Variant};
use crate::error::Problem;
use crate::sys::fs;
use crate::target::Target;

/// The end of a sentence that names such a chip.
pub(super) const WHY: &str = "which has other matrix instructions than the rest of that generation";

/// A warning for each of the `built` targets that a variant or a table under `gpus` passes over, unless
/// the author has given it one of its own.
pub(super) fn warnings(group: &GroupConfig, built: &[Target], root: &Path) -> Vec<String> {
    let mut problems = Vec::new();
    for target in built {
        problems.extend(about_table(group, target));
        problems.extend(about_variants(group, target, root));
    }
    problems.iter().map(ToString::to_string).collect()
}

fn about_table(group: &GroupConfig, target: &Target) -> Option<Problem> {
    let tables = &group.flags.of_gpus;
    if tables.iter().any(|table| table.gpus.contains(target)) {
        return None;
    }
    let table = tables.iter().find(|it| it.gpus.passes_over(target))?;
    let chip = target.processor();
    let cause = format!("`gpus.{}` is not for {chip}, {WHY}", table.name.value);
    let fix = format!("give it a table `gpus.{chip}`, which may be empty");
    Some(table.name.origin.problem(&cause, &fix))
}

fn about_variants(group: &GroupConfig, target: &Target, root: &Path) -> Vec<Problem> {
    let chip = target.processor();
    let mut problems = Vec::new();
    for files in group.files_by_source().into_values() {
        let Some(taken) = file_for(target, files).filter(|it| it.variant == Variant::Default)
        else {
            continue;
        };
        for file in files {
            if !file.variant.gpus().is_some_and(|it| it.passes_over(target)) {
                continue;
            }
            let [passed, taken] = [file, taken].map(|it| fs::shown(&it.path, root));
            let problem = Problem::new(format!(
                "{chip} gets {taken}: {passed} is not for {chip}, {WHY}"
            ));
            problems.push(problem.with_help(format!(
                "give it a variant with `.{chip}` in its name, which may just include either file"
            )));
        }
    }
    problems
}
