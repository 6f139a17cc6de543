//! Checking the kernels of a bundle, by what its images say of themselves.

use std::collections::BTreeMap;

use super::final_bundle::{FinalBundle, FinalImage};
use crate::bundle::{Kernel, SAME_ARGUMENTS_HELP};
use crate::config::GroupKind;
use crate::cxx::symbol;
use crate::error::{Error, ErrorKind, Problem, Result};

/// The warnings about the kernels of these bundles. With bindings, arguments that differ between
/// images are an error, since no one Rust type could stand for them.
pub(super) fn check(bundles: &[FinalBundle<'_>]) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let mut problems = Vec::new();
    for bundle in bundles {
        warnings.extend(warning_if_empty(bundle));
        for (symbol, problem) in differing_arguments(bundle) {
            if is_sure_to_have_bindings(bundle, symbol) {
                problems.push(problem);
            } else {
                warnings.push(problem.to_string());
            }
        }
    }
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(warnings)
}

/// Whether a kernel gets bindings. Only its types show whether a pattern with a template's arguments
/// fits it, so in that case the bindings have the last word.
fn is_sure_to_have_bindings(bundle: &FinalBundle<'_>, symbol: &str) -> bool {
    let group = bundle.group;
    let source = group
        .sources
        .iter()
        .find(|source| source.name == bundle.name);
    let name = symbol::readable(symbol);
    let mut skipped = group.settings.skip_kernels.iter();
    source.map_or_else(|| group.has_bindings(), |source| source.has_bindings)
        && !skipped.any(|pattern| pattern.value.may_fit(symbol, &name))
}

/// The warning for a module that has images, and no kernel in any of them.
fn warning_if_empty(bundle: &FinalBundle<'_>) -> Option<String> {
    let has_kernel = |image: &FinalImage| !image.object.kernels().is_empty();
    if bundle.group.kind != GroupKind::Modules
        || bundle.images.is_empty()
        || bundle.images.iter().any(has_kernel)
    {
        return None;
    }
    let problem = Problem::new(format!("the module {} has no kernel", bundle.what)).with_help(
        "a template becomes a kernel only where it is instantiated, as by `template __global__ \
         void scale<float>(float*);`; a file that others include belongs in `exclude`",
    );
    Some(problem.to_string())
}

/// The symbol and the problem of each kernel whose arguments are not the same in all images that
/// have it.
fn differing_arguments<'b>(bundle: &'b FinalBundle<'_>) -> Vec<(&'b str, Problem)> {
    // Each kernel is reported once, so these are by its readable name.
    let mut problems = BTreeMap::new();
    for (index, first) in bundle.images.iter().enumerate() {
        for second in &bundle.images[index + 1..] {
            for (symbol, difference) in differences(first, second) {
                let name = symbol::readable(symbol);
                problems.entry(name.clone()).or_insert_with(|| {
                    let message = format!(
                        "{}: the arguments of the kernel `{name}` differ between {} and {}",
                        bundle.what,
                        first.object.target(),
                        second.object.target()
                    );
                    let problem = Problem::new(message).with_note(difference);
                    (symbol, problem.with_help(SAME_ARGUMENTS_HELP))
                });
            }
        }
    }
    problems.into_values().collect()
}

/// The symbol of each kernel whose arguments differ between two images, and how they do.
fn differences<'i>(first: &'i FinalImage, second: &FinalImage) -> Vec<(&'i str, String)> {
    let mut only_in_second = BTreeMap::new();
    for kernel in second.object.kernels() {
        only_in_second.insert(kernel.name(), kernel);
    }
    let mut only_in_first = Vec::new();
    let mut found = Vec::new();
    for kernel in first.object.kernels() {
        let Some(other) = only_in_second.remove(kernel.name()) else {
            only_in_first.push(kernel.name());
            continue;
        };
        if let Some(difference) = difference_in_layout(kernel, other) {
            found.push((kernel.name(), difference));
        }
    }

    // The types of the parameters are part of a C++ symbol, so with other types it is another one.
    only_in_first.retain(|own| symbol::is_plain_function(own));
    for own in only_in_first {
        let name = symbol::readable(own);
        let mut others = only_in_second.keys();
        if let Some(other) = others.find(|other| symbol::readable(other) == name) {
            let difference = format!("its symbol is {own} in the first, and {other} in the second");
            found.push((own, difference));
        }
    }
    found
}

/// The first difference in the number, the sizes or the places of two kernels' arguments.
fn difference_in_layout(first: &Kernel, second: &Kernel) -> Option<String> {
    let (first, second) = (first.arguments(), second.arguments());
    if first.len() != second.len() {
        return Some(format!(
            "their number is {} in the first, and {} in the second",
            first.len(),
            second.len()
        ));
    }
    let index = (0..first.len()).find(|&index| first[index] != second[index])?;
    let (first, second) = (first[index], second[index]);
    Some(format!(
        "argument {} has {} bytes at offset {} in the first, and {} at {} in the second",
        index + 1,
        first.size,
        first.offset,
        second.size,
        second.offset
    ))
}
