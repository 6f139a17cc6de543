//! The part of `--audit` that compares each collapsed image with the listed chips that it replaces.
//!
//! A generic's bytes always differ from a chip's, but mostly not in its code. Where they do, the
//! cause may be an address, so the assembly listings are compared, kernel by kernel.

use super::unit::{DeviceCode, TranslationUnit};
use crate::bundle::have_same_code;
use crate::compile::context::Context;
use crate::compile::event::Event;
use crate::compile::job::Job;
use crate::compile::run::{explained, listing_of, reference_of, warn_if_it_reads_clock};
use crate::cxx::listing::{self, Difference};
use crate::cxx::symbol;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::plan::Image;

/// The note on the error of a compile that fails here.
const WHY_COMPILED: &str = "the audit compiles each listed chip that a generic replaces";

/// How many of the kernels that differ are named in one message.
const MAX_NAMED: usize = 10;

/// Fails if a chip gets other instructions from its generic than from its own compile.
///
/// A loss that the plan has announced gets a warning instead.
pub(crate) fn audit_collapse(context: &Context<'_>, device_code: &[DeviceCode<'_>]) -> Result<()> {
    let mut collapsed = Vec::new();
    for DeviceCode { unit, results, .. } in device_code {
        for result in results {
            if let Some(image) = result.pass.image()
                && replaced_chips(image).next().is_some()
                && !warn_if_it_reads_clock(
                    context,
                    &Job::device(unit.setup, unit.source, image),
                    result,
                )
            {
                collapsed.push((*unit, image, &result.bytes));
            }
        }
    }
    let problems = context.try_in_parallel(&collapsed, |(unit, image, bytes)| {
        audit_image(context, unit, image, bytes)
    })?;
    Error::if_any(ErrorKind::Check, problems.into_iter().flatten())
}

/// The images that the listed chips would have had without this generic.
fn replaced_chips(image: &Image) -> impl Iterator<Item = &Image> {
    image
        .exact
        .iter()
        .filter(|chip| image.serves.contains(&chip.target))
}

/// Compiles a source for each chip that a generic replaces, and returns a problem for each whose
/// code differs.
fn audit_image(
    context: &Context<'_>,
    unit: &TranslationUnit<'_>,
    image: &Image,
    bytes: &[u8],
) -> Result<Vec<Problem>> {
    let generic_job = Job::device(unit.setup, unit.source, image);
    let mut generic_listing = None;
    let mut problems = Vec::new();
    for chip in replaced_chips(image) {
        let job = Job {
            is_for_comparison: true,
            ..Job::device(unit.setup, unit.source, chip)
        };
        let of_chip = explained(&job, reference_of(context, &job), WHY_COMPILED)?.bytes;
        context.report(Event::AuditedChip);
        if have_same_code(bytes, &of_chip) {
            continue;
        }
        let of_generic = match &generic_listing {
            Some(listing) => listing,
            None => generic_listing.insert(listing(context, &generic_job, bytes)?),
        };
        let differences = listing::differences(of_generic, &listing(context, &job, &of_chip)?);
        let Some(first) = differences.first() else {
            continue;
        };
        let finding = format!(
            "{} has other code in {} than for {}, in {}",
            unit.shown_source(),
            image.target,
            chip.target,
            names_of(&differences)
        );
        match chip.loss() {
            Some(loss) => context.warn(format!("{finding}; `collapse = \"all\"` gives up {loss}")),
            None => problems.push(
                Problem::new(format!("the audit failed: {finding}"))
                    .with_note(format!(
                        "the first difference is {} in place of {}",
                        shown_line(first.lines[0].as_deref()),
                        shown_line(first.lines[1].as_deref())
                    ))
                    .with_help(format!(
                        "set `collapse = \"none\"` for the group `{}`",
                        unit.setup.group.name
                    )),
            ),
        }
    }
    Ok(problems)
}

/// The assembly listing of a plain compile that gives these bytes.
fn listing(context: &Context<'_>, job: &Job<'_>, bytes: &[u8]) -> Result<String> {
    explained(job, listing_of(context, job, bytes), WHY_COMPILED)
}

/// The kernels that differ, for a message.
fn names_of(differences: &[Difference]) -> String {
    let mut names: Vec<_> = differences
        .iter()
        .take(MAX_NAMED)
        .map(|difference| symbol::shown(&difference.symbol))
        .collect();
    if differences.len() > MAX_NAMED {
        names.push(format!("{} more", differences.len() - MAX_NAMED));
    }
    comma_separated(names)
}

/// A line of a listing for a message. One listing may end before the other.
fn shown_line(line: Option<&str>) -> String {
    line.map_or_else(|| "nothing".to_owned(), |line| format!("`{line}`"))
}
