//! Checking that each exported macro has the value at the source's end that its kernels saw.

use std::path::Path;

use super::findings::{self, Finding};
use super::images::last_part;
use crate::bindings::Interface;
use crate::compile::cache::SourceText;
use crate::compile::context::Context;
use crate::compile::job::{Hint, Invocation, Job, errors, separate_fatal};
use crate::cxx::macro_history::{Change, MacroHistory, is_list};
use crate::cxx::tokens::{self, Place};
use crate::error::Result;

const TOPIC: &str = "ambiguous macros";

/// Each exported macro in a job's interface that has no one value, with the reason as the end of a
/// sentence.
pub(super) fn ambiguous_macros(
    context: &Context<'_>,
    job: &Job<'_>,
    interface: &Interface,
) -> Result<Vec<(String, String)>> {
    if interface.exported_macros().is_empty() {
        return Ok(Vec::new());
    }
    let finding = if let Some(cached) = findings::cached(context, job, TOPIC) {
        cached
    } else {
        let found = ask_preprocessor(context, job, interface)?;
        findings::store(context, job, TOPIC, &found);
        found
    };
    let pairs = finding.texts.chunks_exact(2);
    Ok(pairs
        .map(|pair| (pair[0].clone(), pair[1].clone()))
        .collect())
}

/// The finding has a name and a reason for each such macro.
fn ask_preprocessor(
    context: &Context<'_>,
    job: &Job<'_>,
    interface: &Interface,
) -> Result<Finding> {
    let mut arguments = job.preprocessing_arguments();
    arguments.push("-dD".into());
    let output = separate_fatal(Invocation::new(context, &job.recipe, &arguments).run())?
        .map_err(|failure| errors::of_job(job, &failure, Hint::NONE))?;

    let text = tokens::text_of(&output.bytes);
    let is_own = |file: &str| !job.recipe.search_path.is_toolchain_header(Path::new(file));
    let pop_macro = SourceText::new(&job.recipe, &output.inputs).own_use_of("pop_macro");
    let history = MacroHistory::read(&text, is_own, pop_macro.is_some());
    let mut texts = Vec::new();
    for (name, expansion) in interface.exported_macros() {
        let reason = if is_list(expansion) {
            "it is a list of values, and not one value".to_owned()
        } else if let Some(Change { name, places }) = history.change_of(last_part(name)) {
            let [first, second] = places.map(|place| shown(context, &place));
            format!("`{name}` has one meaning from {first}, and another from {second}")
        } else {
            continue;
        };
        texts.extend([name.clone(), reason]);
    }
    Ok(Finding {
        texts,
        inputs: output.inputs,
    })
}

fn shown(context: &Context<'_>, place: &Place) -> String {
    // Clang writes `<command line>` or `<built-in>` for what is in no file.
    if place.file.starts_with('<') {
        return "a flag or `defines`".into();
    }
    let file = context.tracker.files.at(Path::new(&place.file));
    format!("{}:{}", file.shown_path(), place.line)
}
