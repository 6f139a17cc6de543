//! Choosing the images for which a source is described.
//!
//! To describe each image would add half to a build. Most sources can tell their images apart by
//! the wave size alone, and then one image of each size speaks for the others. That is so if the
//! source's own files have no conditional but their include guards and name no property of a chip,
//! and if the images agree in the names and the arguments of their kernels.

use super::chip_signs::{self, PARTS_OF_MACROS, macros_of};
use crate::bundle::CodeObject;
use crate::compile::cache::{InputFile, SourceText};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::JobResult;
use crate::compile::shortcut_policy::may_describe_images_together;
use crate::cxx::plain_lines::{self, Directive};
use crate::lists::distinct;
use crate::plan::Image;

/// The images of a source that must be described.
pub(super) fn images_to_describe<'c>(
    context: &Context<'_>,
    code: &'c DeviceCode<'_>,
    exports: &[String],
) -> Vec<&'c Image> {
    let mut chosen: Vec<&JobResult> = Vec::new();
    let needs_all = !may_describe_images_together(context.machine)
        || may_tell_chips_apart(context, code, exports);
    for result in &code.results {
        if needs_all || !chosen.iter().any(|other| can_speak_for(other, result)) {
            chosen.push(result);
        }
    }
    let mut images: Vec<_> = chosen
        .iter()
        .filter_map(|result| result.pass.image())
        .collect();
    // A generic gives its chips their code, but a macro that no code uses can still differ.
    if needs_all && !exports.is_empty() {
        images.extend(code.images.iter().flat_map(|image| &image.exact));
    }
    images
}

/// Whether two compiles read the same files with the same wave size and flags, and made the same kernels.
fn can_speak_for(first: &JobResult, second: &JobResult) -> bool {
    let settings = |result: &JobResult| {
        let image = result.pass.image()?;
        Some((image.wave_size(), image.macros.gpu_tables.clone()))
    };
    let same_kernels = match (&first.compiled, &second.compiled) {
        (Some(first), Some(second)) => have_same_kernels(&first.object, &second.object),
        _ => true,
    };
    settings(first) == settings(second) && first.inputs.id == second.inputs.id && same_kernels
}

fn have_same_kernels(first: &CodeObject, second: &CodeObject) -> bool {
    let (first, second) = (first.kernels(), second.kernels());
    let mut pairs = first.iter().zip(second);
    first.len() == second.len()
        && pairs.all(|(a, b)| a.name() == b.name() && a.arguments() == b.arguments())
}

/// Whether the types or the exports of a source may differ between chips of one wave size. If so,
/// `build -v` says why.
fn may_tell_chips_apart(context: &Context<'_>, code: &DeviceCode<'_>, exports: &[String]) -> bool {
    let Some(reason) = reason_to_ask_each(code, exports) else {
        return false;
    };
    context.note(&format!(
        "the types of {} are read for each image, because of {reason}",
        code.unit.shown_source()
    ));
    true
}

/// The first thing in a compile's text that is not of the plain form in this module's description.
fn reason_to_ask_each(code: &DeviceCode<'_>, exports: &[String]) -> Option<String> {
    let (setup, source) = (code.unit.setup, code.unit.source);
    // If another image read other files, then the first one's have a conditional.
    let result = code.results.first()?;
    let recipe = setup.device_recipe(source, result.pass.image()?);
    let text = SourceText::new(&recipe, &result.inputs);
    if let Some(sign) = chip_signs::sign_of_any_chip(setup, source, &text) {
        return Some(sign);
    }
    let in_header = || {
        chip_signs::tests_in_headers(setup, &text)
            .into_iter()
            .next()
    };
    if let Some(mention) = chip_signs::instruction_query(&text).or_else(in_header) {
        return Some(mention.to_string());
    }
    if let Some(file) = result
        .inputs
        .own_files
        .iter()
        .find(|file| has_conditional(file))
    {
        return Some(format!("a conditional in {}", file.shown_path()));
    }
    for part in PARTS_OF_MACROS {
        if let Some(mention) = text.in_own_text(part).first() {
            return Some(mention.to_string());
        }
    }
    let with_exact = code
        .images
        .iter()
        .flat_map(|image| [image].into_iter().chain(&image.exact));
    for name in distinct(with_exact.flat_map(macros_of)) {
        if let Some(piece) = text.piece_of(&name) {
            return Some(piece.to_string());
        }
    }
    let is_foreign = |name: &&String| text.in_own_text(last_part(name)).is_empty();
    let foreign = exports.iter().find(is_foreign)?;
    Some(format!("the exported name {foreign}"))
}

/// The name without its namespaces and classes.
pub(super) fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// Whether a file may have a conditional other than an include guard. Each ends in `endif`.
fn has_conditional(file: &InputFile) -> bool {
    let ends = file.words_with("endif").len();
    if ends != 1 {
        return ends > 1;
    }
    let mut directives = plain_lines::read(file.text.original()).directives;
    directives.retain(|(_, directive)| *directive != Directive::PragmaOnce);
    let is_guard = matches!(
        directives[..],
        [(_, Directive::IfUndefined(tested)), (_, Directive::Define(defined)), ..] if tested == defined
    );
    !is_guard || !file.words_with("elif").is_empty()
}
