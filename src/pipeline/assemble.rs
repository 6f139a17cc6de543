//! From code objects to bundles, libraries and generated Rust.

use std::ops::Range;
use std::path::PathBuf;

use super::prepared::PreparedBuild;
use crate::bundle::{self, Bundle, BundleError};
use crate::compile::{self, JobResult, CompiledImage, Context, DeviceCode, HostUnit, LinkedImage, TranslationUnit};
use crate::config::GroupConfig;
use crate::emit::{FatBinary, Outputs, RustFile, archive};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::Plan;
use crate::sys::{Digest, fs, map_in_parallel};
use crate::target::Target;

/// The name of the one bundle of a library with relocatable device code.
const LINKED: &str = "linked";

/// All outputs, made and not yet published.
pub(super) struct Assembled {
    pub(super) outputs: Outputs,
    /// The results of the host pass, for each unit.
    pub(super) hosts: Vec<Vec<JobResult>>,
    /// What the device link said for each image of a library with relocatable code.
    pub(super) link_messages: Vec<LinkMessage>,
    pub(super) warnings: Vec<String>,
}

/// The standard error of one device link.
pub(super) struct LinkMessage {
    pub(super) library: String,
    pub(super) target: String,
    pub(super) stderr: String,
}

/// The code objects that share a bundle, and the units that they come from.
struct Part<'a> {
    group: &'a GroupConfig,
    name: &'a str,
    /// What it is called in a message.
    what: String,
    units: Range<usize>,
    codes: Vec<CompiledImage>,
}

/// A bundle that waits to be published.
struct Staged {
    binary: FatBinary,
    path: PathBuf,
    digest: Digest,
}

/// With `is_partial`, only what can be cached is made.
pub(super) fn assemble(
    build: &PreparedBuild<'_>,
    context: &Context<'_>,
    plan: &Plan,
    units: &[TranslationUnit<'_>],
    device_codes: &[DeviceCode],
    is_partial: bool,
) -> Result<Assembled> {
    let runner = context.runner;
    let mut link_messages = Vec::new();
    let parts = parts(context, units, device_codes, &mut link_messages)?;
    let budgets = parts.iter().flat_map(|part| {
        part.codes
            .iter()
            .flat_map(|code| compile::over_budget(&part.what, code, &part.group.settings.budget))
    });
    Error::if_any(ErrorKind::Check, budgets)?;

    let mut outputs = Outputs::new(&build.output.out_dir, runner.scratch())?;
    let mut staged = Vec::new();
    for chunk in parts.chunks(runner.workers()) {
        for written in map_in_parallel(runner.workers(), chunk, write_bundle) {
            let (binary, bytes) = written?;
            staged.push(Staged {
                path: outputs.stage(&binary.file, &bytes)?,
                digest: Digest::of(&bytes),
                binary,
            });
        }
    }
    let warnings: Vec<_> = bundle::size_advice(&sizes(&parts, &staged))
        .into_iter()
        .collect();
    // A program may leave modules out, but gets the whole of every library.
    let linked = parts
        .iter()
        .zip(&staged)
        .filter(|(part, _)| part.group.kind.is_library())
        .map(|(_, it)| it.binary.size as u64);
    if linked.sum::<u64>() >= bundle::REACH {
        Error::if_any(ErrorKind::Check, warnings.iter().map(Problem::new))?;
    }

    let (mut numbers, mut host_units) = (Vec::new(), Vec::new());
    for (part, staged) in parts
        .iter()
        .zip(&staged)
        .filter(|(part, _)| part.group.kind.is_library())
    {
        let bundle = (!part.group.kind.has_rdc()).then_some((staged.path.as_path(), staged.digest));
        numbers.extend(part.units.clone());
        host_units.extend(units[part.units.clone()].iter().map(|it| HostUnit {
            setup: it.setup,
            source: it.source,
            codes: &part.codes,
            bundle,
        }));
    }
    let mut hosts = vec![Vec::new(); units.len()];
    for (number, results) in numbers
        .into_iter()
        .zip(compile::compile_hosts(context, &host_units)?)
    {
        hosts[number] = results;
    }

    let mut rust = RustFile::new();
    for group in plan.groups() {
        let (own, binaries): (Vec<_>, Vec<_>) = parts
            .iter()
            .zip(&staged)
            .filter(|(part, _)| part.group.name == group.name())
            .unzip();
        if !group.is_library() {
            rust.add_modules(
                group,
                &binaries
                    .iter()
                    .map(|staged| &staged.binary)
                    .collect::<Vec<_>>(),
            );
            continue;
        }
        rust.add_library(group);
        let Some((first, last)) = own.first().zip(own.last()) else {
            continue;
        };
        let range = first.units.start..last.units.end;
        let (setup, built) = (
            units[range.start].setup,
            hosts[range.clone()]
                .iter()
                .filter_map(|results| results.first()),
        );
        let mut objects: Vec<_> = units[range]
            .iter()
            .zip(built.clone())
            .map(|(unit, host)| (unit.source.name.as_str(), &host.bytes[..]))
            .collect();
        let embed = || {
            compile::embed(
                context,
                setup,
                &fs::read(&binaries[0].path)?,
                &built.collect::<Vec<_>>(),
            )
        };
        let linked = first.group.kind.has_rdc().then(embed).transpose()?;
        objects.extend(linked.iter().map(|object| ("hip-fat-binary", &object[..])));
        if !is_partial {
            let (file, bytes) = archive(group.name(), &objects, setup.host(), build.env, runner)?;
            outputs.stage(&file, &bytes)?;
        }
    }
    outputs.stage("hip_build.rs", rust.into_text().as_bytes())?;
    Ok(Assembled {
        outputs,
        hosts,
        link_messages,
        warnings,
    })
}

/// One part for each source; or, once its code is linked, one for a whole group with relocatable
/// code.
fn parts<'a>(
    context: &Context<'_>,
    units: &'a [TranslationUnit<'a>],
    device_codes: &[DeviceCode],
    link_messages: &mut Vec<LinkMessage>,
) -> Result<Vec<Part<'a>>> {
    let mut parts = Vec::<Part<'_>>::new();
    for same in
        units.chunk_by(|a, b| a.setup.group.kind.has_rdc() && a.plan.name() == b.plan.name())
    {
        let (TranslationUnit { setup, source, .. }, start) =
            (&same[0], parts.last().map_or(0, |part| part.units.end));
        let (group, units) = (setup.group, start..start + same.len());
        parts.push(if group.kind.has_rdc() {
            let what = format!("the library `{}`", group.name);
            let mut codes = Vec::new();
            for LinkedImage { code, stderr } in
                compile::link_images(context, setup, &device_codes[units.clone()])?
            {
                link_messages.push(LinkMessage {
                    library: what.clone(),
                    target: code.image.target.to_string(),
                    stderr,
                });
                codes.push(code);
            }
            Part {
                group,
                name: LINKED,
                what,
                units,
                codes,
            }
        } else {
            let codes = device_codes[start]
                .built
                .iter()
                .filter_map(|built| built.code.clone())
                .collect();
            Part {
                group,
                name: &source.name,
                what: fs::shown(&source.path, &setup.config.root),
                units,
                codes,
            }
        });
    }
    Ok(parts)
}

/// Writes a part's bundle, and reads it back.
fn write_bundle(part: &Part<'_>) -> Result<(FatBinary, Vec<u8>)> {
    let wrong = |fault: &dyn std::fmt::Display| {
        Error::new(
            ErrorKind::Check,
            Problem::new(format!("cannot bundle {}: {fault}", part.what)),
        )
    };
    let images: Vec<_> = part
        .codes
        .iter()
        .map(|code| (code.image.target.clone(), &code.bytes[..]))
        .collect();
    let bytes = bundle::write(&images)
        .and_then(|plain| packed(plain, part.group))
        .map_err(|error| wrong(&error))?;

    let read = Bundle::parse(&bytes).map_err(|error| wrong(&error))?;
    let entries: Vec<_> = read
        .entries()
        .filter_map(|entry| Some((entry.target()?.clone(), entry.bytes())))
        .collect();
    if entries != images {
        return Err(wrong(&"it does not read back as it was written"));
    }
    let range = |image: &[u8]| {
        let start = image.as_ptr().addr().wrapping_sub(bytes.as_ptr().addr());
        if part.group.settings.compresses() {
            0..bytes.len()
        } else {
            start..start + image.len()
        }
    };
    let binary = FatBinary {
        file: format!("{}/{}.hipfb", part.group.name, part.name),
        size: bytes.len(),
        kernels: part
            .codes
            .iter()
            .flat_map(|code| code.object.kernels())
            .map(|kernel| kernel.name().to_owned())
            .collect(),
        ranges: entries.iter().map(|entry| range(entry.1)).collect(),
    };
    Ok((binary, bytes))
}

/// Without the Cargo feature, `compress` has been refused.
#[cfg_attr(
    not(feature = "zstd"),
    expect(unused_variables, clippy::unnecessary_wraps)
)]
fn packed(plain: Vec<u8>, group: &GroupConfig) -> Result<Vec<u8>, BundleError> {
    #[cfg(feature = "zstd")]
    if group.settings.compresses() {
        return bundle::compress(&plain);
    }
    Ok(plain)
}

/// Each image's share of the size of its bundle.
fn sizes(parts: &[Part<'_>], staged: &[Staged]) -> Vec<(Target, u64)> {
    let shares = parts.iter().zip(staged).flat_map(|(part, staged)| {
        let total = part
            .codes
            .iter()
            .map(|code| code.bytes.len() as u64)
            .sum::<u64>();
        let share = move |code: &CompiledImage| {
            bundle::share_of_bundle(code.bytes.len() as u64, total, staged.binary.size as u64)
        };
        part.codes
            .iter()
            .map(move |code| (code.image.target.clone(), share(code)))
    });
    shares.collect()
}
