//! What a source means or says that the tokens from `-E` do not show: macros in pragmas, and
//! `#warning`.

use std::path::Path;

use crate::compile::cache::SourceText;
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job, RunError};
use crate::compile::recipe::Recipe;
use crate::cxx::{pragmas, tokens};

/// With these the preprocessor prints macro definitions too, and gives no warning but that of
/// `#warning`.
const FLAGS: [&str; 4] = [
    "-dD",
    "-Wno-everything",
    "-W#warnings",
    "-Wno-error=#warnings",
];

/// The definitions behind a source's pragmas and its `#warning` lines, as one text to compare.
///
/// `preprocessed` is its output of `-E` under this recipe. For most sources the text is empty. For
/// the others it takes a second run of the preprocessor.
pub(super) fn describe(
    context: &Context<'_>,
    job: &Job<'_>,
    recipe: &Recipe<'_>,
    preprocessed: &CompilerOutput,
) -> Result<String, RunError> {
    let source = SourceText::new(recipe, &preprocessed.inputs);
    let names = pragmas::names_in_arguments(&tokens::text_of(&preprocessed.bytes), |file| {
        !recipe.search_path.is_toolchain_header(Path::new(file))
    });
    if names.is_empty()
        && source
            .in_own_text("warning")
            .iter()
            .all(|mention| mention.word.text != "warning")
    {
        return Ok(String::new());
    }

    let mut arguments = job.preprocessing_arguments();
    arguments.retain(|argument| argument != "-w");
    arguments.extend(FLAGS.map(String::from));
    let output = Invocation::new(context, recipe, &arguments).run()?;
    let text = tokens::text_of(&output.bytes);

    let mut lines = if names.is_empty() {
        Vec::new()
    } else if source.own_use_of("pop_macro").is_some() {
        // The output does not show which definition that pragma brings back.
        pragmas::all_directives(&text)
    } else {
        pragmas::lines_behind(&names, &text)
    };
    lines.extend(
        output
            .stderr
            .lines()
            .filter(|line| line.ends_with("[-W#warnings]")),
    );
    Ok(lines.join("\n"))
}
