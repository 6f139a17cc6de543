//! One run of the preprocessor for one target, and all in its result that must equal another's.

use std::path::Path;
use std::sync::Arc;

use crate::compile::cache::{Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job, RunError, separate_fatal};
use crate::compile::recipe::Recipe;
use crate::cxx::{definitions, pragmas, tokens};

/// With these the preprocessor prints macro definitions too, and gives no warning but that of
/// `#warning`.
const FLAGS: [&str; 4] = [
    "-dD",
    "-Wno-everything",
    "-W#warnings",
    "-Wno-error=#warnings",
];

/// What stands for the `#warning` lines of a run that could not show them.
const UNKNOWN_WARNINGS: &str = "unknown warnings under";

/// What the preprocessor makes of a source.
pub(super) struct Preprocessed {
    /// Its tokens, as `-E` prints them.
    pub(super) text: String,
    /// What it means or says that the tokens do not show: the macros behind its pragmas, and its
    /// `#warning` lines. For most sources this is empty.
    pub(super) beyond_tokens: String,
    pub(super) inputs: Arc<Inputs>,
}

impl Preprocessed {
    /// Whether it is sure to differ from the result for any other chip, whatever the source does.
    /// That is so if its warnings are unknown, or if a pragma could use any macro.
    pub(super) fn is_only_for(&self, chip: &str) -> bool {
        self.beyond_tokens.starts_with(UNKNOWN_WARNINGS) || self.beyond_tokens.contains(chip)
    }
}

/// Preprocesses a job's source under this recipe.
pub(super) fn preprocess(
    context: &Context<'_>,
    job: &Job<'_>,
    recipe: &Recipe<'_>,
) -> Result<Preprocessed, RunError> {
    let run = |arguments: &[String]| Invocation::new(context, recipe, arguments).run();
    let for_tokens = job.preprocessing_arguments();
    let mut arguments = for_tokens.clone();
    arguments.retain(|argument| argument != "-w");
    arguments.extend(FLAGS.map(String::from));
    let (output, shows_warnings) = match separate_fatal(run(&arguments))? {
        Ok(output) => (output, true),
        // A pragma can make an error of a warning that only `-E` gives, such as that of a macro
        // which is unused but for a pragma. Only `-w` outranks that.
        Err(_) => (
            run(&[&for_tokens[..], &["-dD".to_owned()]].concat())?,
            false,
        ),
    };
    let with_definitions = tokens::text_of(&output.bytes);

    let text = match definitions::tokens_only(&with_definitions) {
        Some(text) => text,
        None => tokens::text_of(&run(&for_tokens)?.bytes),
    };
    let mut beyond_tokens = beyond_tokens(recipe, &output, &text, &with_definitions);
    if !shows_warnings
        && SourceText::new(recipe, &output.inputs)
            .own_use_of("warning")
            .is_some()
    {
        // Its `#warning` lines are unknown, so it must equal no other target's.
        beyond_tokens = format!("{UNKNOWN_WARNINGS} {}", recipe.id);
    }
    Ok(Preprocessed {
        text,
        beyond_tokens,
        inputs: output.inputs,
    })
}

/// The definitions behind a source's pragmas and its `#warning` lines, as one text to compare.
fn beyond_tokens(
    recipe: &Recipe<'_>,
    output: &CompilerOutput,
    tokens: &str,
    with_definitions: &str,
) -> String {
    let names = pragmas::names_in_arguments(tokens, |file| {
        !recipe.search_path.is_toolchain_header(Path::new(file))
    });
    let source = SourceText::new(recipe, &output.inputs);
    let mut lines = if names.is_empty() {
        Vec::new()
    } else if source.own_use_of("pop_macro").is_some() {
        // The output does not show which definition that pragma brings back.
        definitions::directive_lines(with_definitions)
    } else {
        pragmas::lines_behind(&names, with_definitions)
    };
    let messages = output.stderr.lines();
    lines.extend(messages.filter(|line| line.ends_with("[-W#warnings]")));
    lines.join("\n")
}
