//! The host pass of a library's sources, and the checks that host and device code agree.

use std::collections::BTreeSet;
use std::path::Path;

use super::engine::Engine;
use super::job::{Built, Job};
use super::readback::Code;
use super::symbol::{readable, shown};
use super::{batch, diagnostics};
use crate::bundle::{first_differing_symbol, registered_names};
use crate::config::Source;
use crate::error::{Error, ErrorKind, Result, distinct, listed};
use crate::plan::{Cookbook, Macros, VARIABLE_WARP_SIZE_SINCE};
use crate::sys::{Digest, fs};
use crate::target::{Feature, WaveSize};

/// A source of a library, with its device code.
#[derive(Clone, Debug)]
pub(crate) struct HostUnit<'a> {
    pub(crate) cookbook: &'a Cookbook<'a>,
    pub(crate) source: &'a Source,
    pub(crate) codes: &'a [Code],
    /// The file of the bundle to embed, and its hash. Relocatable code has one for the whole group, elsewhere.
    pub(crate) bundle: Option<(&'a Path, Digest)>,
}

/// The per-image macros that a source could see.
#[derive(Debug, Default)]
struct Seen {
    wave_size: bool,
    features: BTreeSet<Feature>,
}

/// Compiles each unit's host code, once for each set of values that it could tell apart, and demands equal results.
/// The first result of each unit is its object.
pub(crate) fn compile_hosts<'a>(engine: &Engine<'_>, units: &'a [HostUnit<'a>]) -> Result<Vec<Vec<Built>>> {
    let mut results: Vec<Vec<(Macros, Built)>> = vec![Vec::new(); units.len()];
    loop {
        let wanted: Vec<_> = (0..units.len())
            .flat_map(|at| units[at].untried(&results[at]).into_iter().map(move |it| (at, it)))
            .collect();
        if wanted.is_empty() {
            break;
        }
        let jobs: Vec<_> = wanted.iter().map(|(at, macros)| units[*at].job(macros)).collect();
        let built = batch::run(engine, &jobs, |index, outcome| {
            outcome.map_err(|it| diagnostics::error_of(&jobs[index], &it, None))
        })?;
        for ((at, macros), built) in wanted.into_iter().zip(built) {
            results[at].push((macros, built));
        }
    }
    let problems = units
        .iter()
        .zip(&results)
        .filter_map(|(unit, results)| unit.dependence(results).or_else(|| unit.unregistered(&results[0].1)));
    Error::if_any(ErrorKind::Check, problems)?;
    Ok(results.into_iter().map(|results| results.into_iter().map(|result| result.1).collect()).collect())
}

impl<'a> HostUnit<'a> {
    fn job(&self, macros: &Macros) -> Job<'a> {
        let mut job = Job::new(self.cookbook, self.source, self.cookbook.host(self.source, macros));
        if let Some((path, digest)) = self.bundle {
            job.args.extend(["-Xclang".into(), "-fcuda-include-gpubinary".into(), "-Xclang".into(), fs::text(path)]);
            job.key = job.key.with(digest);
        } else {
            // Clang 15's driver drops the ID from a host-only compile, and `static` names then miss the device's.
            job.args.extend(["-Xclang".into(), self.cookbook.unit_id(self.source)]);
        }
        job
    }

    /// The values under which the source is still to be compiled.
    fn untried(&self, tried: &[(Macros, Built)]) -> Vec<Macros> {
        let mut all = self.codes.iter().map(|code| code.image.macros.clone());
        if tried.is_empty() {
            // Without any image the code must still parse, so it gets what its group requires.
            let features = self.cookbook.group.settings.requires.clone();
            return vec![all.next().unwrap_or(Macros { wave_size: WaveSize::Wave64, features })];
        }
        let seen = self.seen(tried);
        let mut views = distinct(tried.iter().map(|(macros, _)| seen.view(macros)));
        let is_new = |macros: &Macros| {
            let is_new = !views.contains(&seen.view(macros));
            views.push(seen.view(macros));
            is_new
        };
        all.filter(is_new).collect()
    }

    fn seen(&self, tried: &[(Macros, Built)]) -> Seen {
        let hip = self.cookbook.toolchain.hip.as_ref();
        let is_constant = hip.is_some_and(|hip| hip.version < VARIABLE_WARP_SIZE_SINCE);
        let parts: &[&str] =
            if is_constant { &["HIPBUILD_", "_WAVEFRONT_SIZE", "warpSize"] } else { &["HIPBUILD_", "_WAVEFRONT_SIZE"] };
        let mut names: Vec<_> = self
            .cookbook
            .group
            .flags_of(self.source)
            .chain(self.cookbook.group.settings.defines.values())
            .chain(&self.cookbook.host_flags)
            .flat_map(|text| parts.iter().flat_map(|part| super::files::names_with(text.as_bytes(), part)))
            .collect();
        for file in tried.iter().flat_map(|(_, built)| &built.inputs.files) {
            let found: Vec<_> = parts.iter().flat_map(|part| file.names_with(part).to_vec()).collect();
            // HIP's and clang's own headers use these in device code only.
            if !found.is_empty() && !self.cookbook.toolchain.is_core_header(&file.path) {
                names.extend(found);
            }
        }
        let mut seen = Seen::default();
        for name in names.iter().map(|name| name.text.as_str()) {
            // The start of a name may be pasted into any that has it.
            seen.wave_size |= "HIPBUILD_WAVE_SIZE".starts_with(name) || !name.contains("HIPBUILD_");
            seen.features.extend(Feature::all().iter().filter(|feature| feature.macro_name().starts_with(name)));
        }
        seen
    }

    /// The problem, if the host code is not the same under all values.
    fn dependence(&self, results: &[(Macros, Built)]) -> Option<String> {
        let ((first, object), others) = results.split_first()?;
        let (other, symbol) = others
            .iter()
            .find_map(|(macros, built)| Some((macros, first_differing_symbol(&object.bytes, &built.bytes)?)))?;
        let seen = self.seen(results);
        let features = seen.features.iter().filter(|it| first.features.contains(it) != other.features.contains(it));
        let wave_size = (seen.wave_size && first.wave_size != other.wave_size).then(|| "the wave size".to_owned());
        let values =
            wave_size.into_iter().chain(features.map(|feature| feature.macro_name())).collect::<Vec<_>>().join(" or ");
        let targets = [first, other]
            .map(|macros| listed(self.codes.iter().find(|it| it.image.macros == *macros).map(|it| &it.image.target)));
        Some(format!(
            "{}: the host code of `{}` depends on {values}, which differs between {} and {}\n\
             note: host code is compiled once, and runs with every GPU\n\
             help: ask at run time, with `hipbuild::device_wave_size` from <hip_build.h> or with \
             `{}::wave_size(device)` in Rust; or split the group with `only` or `requires`",
            fs::shown(&self.source.path, &self.cookbook.config.root),
            readable(&symbol),
            targets[0],
            targets[1],
            crate::config::rust_module(&self.cookbook.group.name),
        ))
    }

    /// The problem, if the host registers a kernel or a variable that an image lacks.
    fn unregistered(&self, object: &Built) -> Option<String> {
        let source = fs::shown(&self.source.path, &self.cookbook.config.root);
        let names = match registered_names(&object.bytes) {
            Ok(names) => names,
            Err(error) => return Some(format!("{source}: {error}\nhelp: if -flto is in `flags`, take it out")),
        };
        for name in &names {
            let mut lacking = Vec::new();
            for code in self.codes {
                if code.object.symbols().binary_search(name).is_err() {
                    lacking.push(&code.image.target);
                }
            }
            if lacking.is_empty() {
                continue;
            }
            // Clang registers a constant that host code refers to, but exports it from no image.
            if lacking.len() == self.codes.len() && crate::bundle::is_device_constant(&object.bytes, name) {
                continue;
            }
            let (shown, targets) = (shown(name), listed(lacking));
            return Some(format!(
                "{source}: the host code registers {shown}, which is missing from the image for {targets}\n\
                 note: using it there would fail with \"invalid device function\" or \"invalid device symbol\"\n\
                 help: keep its declaration and its template arguments the same for every GPU, with any `#if` inside its body"
            ));
        }
        None
    }
}

impl Seen {
    /// The part of the values that the source sees.
    fn view(&self, macros: &Macros) -> (Option<WaveSize>, Vec<Feature>) {
        let features = macros.features.iter().copied().filter(|feature| self.features.contains(feature));
        (self.wave_size.then_some(macros.wave_size), features.collect())
    }
}
