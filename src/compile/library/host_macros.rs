//! The warning for a predefined macro that `CXXFLAGS` changes for host code alone.
//!
//! A flag such as `-ffast-math` in that variable is kept from kernels, since it would change their
//! code in silence. But it also defines `__FAST_MATH__`, and a source that picks a type by that
//! macro then has two layouts of the type.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::host_checks::HostVariant;
use crate::compile::cache::{Mention, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{Hint, Invocation, Job, errors, separate_fatal};
use crate::compile::recipe::Recipe;
use crate::config::flags::{Flag, Shortcut};
use crate::cxx::{RawText, outline};
use crate::error::{Problem, Result};
use crate::plan::Image;
use crate::sys::{Digest, fs};

/// Warns of each such macro that the source names outside the toolchain's headers. `image` is any
/// of its images.
pub(super) fn warn_of_differences(
    context: &Context<'_>,
    host: &HostVariant<'_>,
    image: &Image,
) -> Result<()> {
    let recipe = &host.job.recipe;
    let flags: Vec<&Flag> = recipe
        .flags
        .iter()
        .copied()
        .filter(|flag| flag.is_host_only_cxxflag())
        .collect();
    let Some(first_flag) = flags.first() else {
        return Ok(());
    };

    let text = SourceText::new(recipe, &host.built.inputs);
    for name in differing_names(context, host, image)? {
        let Some(mention) = first_use(&text, &name) else {
            continue;
        };
        let written: Vec<_> = flags.iter().map(ToString::to_string).collect();
        context.warn(
            Problem::new(format!(
                "{mention}: {} changes this macro for host code and not for kernels, so they may \
                 disagree about a type",
                first_flag.origin
            ))
            .with_note(format!(
                "these flags reach only the host pass: {}",
                written.join(" ")
            ))
            .with_help(
                "add the flag that changes it to `flags`, which both passes get, or take it out \
                 of the variable",
            ),
        );
    }
    Ok(())
}

/// The macros that the host-only flags change, and that the device pass does not have with the new
/// value.
fn differing_names(
    context: &Context<'_>,
    host: &HostVariant<'_>,
    image: &Image,
) -> Result<BTreeSet<String>> {
    let Job {
        setup,
        source,
        recipe,
        ..
    } = &host.job;
    let with_flags = predefined(context, recipe)?;
    let without_flags = predefined(context, &setup.host_with_common_flags(source, &host.macros))?;
    if with_flags == without_flags {
        return Ok(BTreeSet::new());
    }
    let of_device = predefined(context, &setup.preprocessing(source, image))?;

    let (with_flags, without_flags, of_device) = (
        by_name(&with_flags),
        by_name(&without_flags),
        by_name(&of_device),
    );
    let mut names = BTreeSet::new();
    for name in with_flags.keys().chain(without_flags.keys()) {
        let definition = with_flags.get(name);
        if definition != without_flags.get(name) && definition != of_device.get(name) {
            names.insert((*name).to_owned());
        }
    }
    Ok(names)
}

/// The `#define` lines of all macros that an empty source has under a recipe. Sources with the same
/// flags share them.
fn predefined(context: &Context<'_>, recipe: &Recipe<'_>) -> Result<Arc<str>> {
    let key = recipe.id.with(Digest::of(b"predefined macros"));
    context.predefined.get(&key, || {
        let may_cache = recipe.flag_against(Shortcut::Cache).is_none();
        if may_cache && let Some([lines]) = context.local.store.get_text(key).as_deref() {
            return Ok(lines.as_str().into());
        }
        let lines = ask_compiler(context, recipe)?;
        if may_cache {
            context.warn_if_not_stored(context.local.store.put(key, [&lines]));
        }
        Ok(lines.into())
    })
}

fn ask_compiler(context: &Context<'_>, recipe: &Recipe<'_>) -> Result<String> {
    let source = context.runner.temporary("hip");
    fs::write(source.path(), b"")?;
    let arguments = ["-nogpuinc", "-E", "-dM", "-w", &fs::text(source.path())].map(String::from);
    let without_forced_includes = recipe.for_pch();
    match separate_fatal(Invocation::new(context, &without_forced_includes, &arguments).run())? {
        Ok(product) => Ok(String::from_utf8_lossy(&product.bytes).into_owned()),
        Err(failure) => Err(errors::of_program(
            "ask the compiler which macros CXXFLAGS changes",
            &failure,
            Hint::NONE,
        )),
    }
}

fn by_name(lines: &str) -> BTreeMap<&str, &str> {
    lines
        .lines()
        .filter_map(|line| Some((line.split([' ', '(']).nth(1)?, line)))
        .collect()
}

/// This is advice, so a guess at what is a comment will do.
fn first_use(text: &SourceText<'_>, name: &str) -> Option<Mention> {
    for Mention { file, .. } in text.in_own_text(name) {
        let code = RawText::new(outline::blanked(file.text.original(), false));
        if let Some(word) = code
            .words_with(name)
            .into_iter()
            .find(|word| word.text == name)
        {
            return Some(Mention { word, file });
        }
    }
    None
}
