//! What a source means or says that the tokens from `-E` do not show: macros in pragmas, and
//! `#warning`.

use std::path::Path;

use crate::compile::cache::SourceText;
use crate::compile::context::Context;
use crate::compile::job::{Invocation, Job, CompilerOutput, RunError};
use crate::compile::recipe::Recipe;
use crate::cxx::{pragmas, tokens};

/// These print the macro definitions too, and let only `#warning` be heard.
const FLAGS: [&str; 4] = [
    "-dD",
    "-Wno-everything",
    "-W#warnings",
    "-Wno-error=#warnings",
];

/// That part of a source as text, given its output of `-E` under this recipe.
///
/// It is empty for most sources. For the others it takes a second run of the preprocessor.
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
    let product = Invocation::new(context, recipe, &arguments).run()?;
    let text = tokens::text_of(&product.bytes);

    let mut lines = if names.is_empty() {
        Vec::new()
    } else if source.own_use_of("pop_macro").is_some() {
        // The output does not show which definition that pragma brings back.
        pragmas::all_directives(&text)
    } else {
        pragmas::lines_behind(&names, &text)
    };
    lines.extend(
        product
            .stderr
            .lines()
            .filter(|line| line.ends_with("[-W#warnings]")),
    );
    Ok(lines.join("\n"))
}
