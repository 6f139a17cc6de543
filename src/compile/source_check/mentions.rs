//! Finding the names through which a source could tell a generic target from its members.
//!
//! If the files that the generic's compile read have none, a member's compile reads the same files
//! and gets the same tokens, and nothing needs to be preprocessed. A name counts wherever it
//! stands, in a comment too.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chip_queries::{IS_INVOCABLE, ISA_VERSION, PROCESSOR_IS};
use super::generic_job::{GenericJob, macro_of};
use super::predefined;
use crate::compile::cache::{Inputs, Mention, SourceText};
use crate::compile::context::Context;
use crate::cxx::family_conditions;
use crate::error::Result;
use crate::target::Feature;

/// The macros that describe the target ID.
const TARGET_MACROS: [&str; 4] = [
    "__amdgcn_processor__",
    "__amdgcn_target_id__",
    "__amdgcn_feature_xnack__",
    "__amdgcn_feature_sramecc__",
];

/// Every place in these inputs, or in the flags, through which the source might tell the generic
/// from a member.
pub(super) fn mentions(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    inputs: &Inputs,
) -> Result<Vec<Mention>> {
    let text = SourceText::new(&generic_job.job.recipe, inputs);
    let mut names = generic_job.chip_macros();
    names.extend(
        TARGET_MACROS
            .into_iter()
            .chain([ISA_VERSION])
            .map(String::from),
    );

    // Each of those names contains one of three parts, so three searches of the toolchain's headers
    // are enough.
    let mut found: Vec<_> = ["gfx", "amdgcn", ISA_VERSION]
        .into_iter()
        .flat_map(|part| text.anywhere(part))
        .collect();
    found.retain(|mention| names.contains(&mention.word.text));
    found.extend(names.iter().filter_map(|name| text.piece_of(name)));
    found.extend(parts_of_chip_macros(generic_job, &text));
    found.extend(of_processor_is(generic_job, &text));
    found.extend(text.doubtful_assembly());
    found.extend(text.unseen());
    if generic_job.is_lossy() {
        found.extend(of_lost_instructions(context, generic_job, inputs)?);
    }
    Ok(found)
}

/// Whether all that could tell the generic from a member are conditions that hold for every member.
///
/// The members then all get the same tokens, and so does the generic with the macro of one.
pub(super) fn only_ask_for_family(generic_job: &GenericJob<'_>, mentions: &[Mention]) -> bool {
    let members = generic_job.members.iter().copied();
    let macros: Vec<_> = members.map(macro_of).collect();
    let mut files: Vec<_> = mentions.iter().map(|mention| &mention.file).collect();
    files.dedup_by(|file, before| Arc::ptr_eq(file, before));
    mentions
        .iter()
        .all(|mention| macros.contains(&mention.word.text))
        && files
            .iter()
            .all(|file| family_conditions::only_asks_for_any_of(file.text.bytes(), &macros))
}

/// The source's words such as `gfx1030`, which a macro of the toolchain could paste into a chip's
/// macro.
fn parts_of_chip_macros(generic_job: &GenericJob<'_>, text: &SourceText<'_>) -> Vec<Mention> {
    let macros = generic_job.chip_macros();
    let mut found = text.in_own_text("gfx");
    found.retain(|mention| {
        !macros.contains(&mention.word.text)
            && macros.iter().any(|name| name.contains(&mention.word.text))
    });
    found
}

/// A use of [`PROCESSOR_IS`] that may name a chip of this family. The toolchain's headers write each
/// name out, so theirs count only if the text has one.
fn of_processor_is(generic_job: &GenericJob<'_>, text: &SourceText<'_>) -> Option<Mention> {
    if let Some(mention) = text.own_use_of(PROCESSOR_IS) {
        return Some(mention);
    }
    let mention = text.anywhere(PROCESSOR_IS).into_iter().next()?;
    let mut names = generic_job.family_names().into_iter();
    names
        .any(|name| text.contains(&format!("\"{name}")))
        .then_some(mention)
}

/// The places that may ask for an instruction which only some members have.
fn of_lost_instructions(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    inputs: &Inputs,
) -> Result<Vec<Mention>> {
    let text = SourceText::new(&generic_job.job.recipe, inputs);
    let mut names = predefined::differing_names(
        context,
        generic_job,
        &builtins_that_toolchain_asks_for(&text, inputs),
    )?;
    for feature in Feature::all() {
        if generic_job
            .members
            .iter()
            .any(|member| member.has(*feature) != generic_job.generic.has(*feature))
        {
            names.insert(feature.macro_name());
        }
    }

    let mut found = Vec::new();
    for name in &names {
        found.extend(
            text.anywhere(name)
                .into_iter()
                .filter(|mention| mention.word.text == *name),
        );
        found.extend(text.piece_of(name));
    }
    // The source may ask for any builtin, directly or through a macro such as
    // `_GLIBCXX_HAS_BUILTIN`.
    found.extend(
        ["__has_builtin", "HAS_BUILTIN", IS_INVOCABLE]
            .into_iter()
            .filter_map(|name| text.own_use_of(name)),
    );
    Ok(found)
}

/// The GPU builtins for which the toolchain's headers may ask.
///
/// They write `__has_builtin` on one line with its argument. [`IS_INVOCABLE`] is part of ordinary
/// code, and may get any builtin that they have.
fn builtins_that_toolchain_asks_for(text: &SourceText<'_>, inputs: &Inputs) -> BTreeSet<String> {
    if !text.anywhere(IS_INVOCABLE).is_empty() {
        let mentions = text.anywhere("__builtin_amdgcn_").into_iter();
        return mentions.map(|mention| mention.word.text).collect();
    }
    let mut builtins = BTreeSet::new();
    for file in &inputs.files {
        for builtin in file.words_with("__builtin_amdgcn_") {
            if file
                .words_with("__has_builtin")
                .iter()
                .any(|query| query.line == builtin.line)
            {
                builtins.insert(builtin.text);
            }
        }
    }
    builtins
}
