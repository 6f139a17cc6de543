//! The warnings of a build that has succeeded.

use std::path::PathBuf;

use super::assemble::LinkMessage;
use super::prepared::PreparedBuild;
use crate::compile::{JobResult, TranslationUnit, Warnings};
use crate::config::{Stub, is_build_script, packaging_warnings};
use crate::error::Problem;
use crate::sys::fs;

/// What the compiler and the linker said. `results` has those of each unit, which for a shard are
/// not all of them.
pub(super) fn of_compilers(
    units: &[TranslationUnit<'_>],
    results: &[Vec<&JobResult>],
    links: &[LinkMessage],
    is_shard: bool,
) -> Vec<String> {
    let mut warnings = Warnings::default();
    for (unit, results) in units.iter().zip(results) {
        for built in results {
            warnings.add_compile(unit.setup, unit.source, built);
        }
        if !is_shard {
            warnings.add_unused_flags(unit.setup, unit.source, results);
        }
    }
    for link in links {
        warnings.add_link(&link.library, &link.target, &link.stderr);
    }
    warnings.into_texts()
}

/// The warnings about files that `cargo package` would leave out, and about stubs. The build has
/// `read` those files.
pub(super) fn of_package(build: &PreparedBuild<'_>, read: &[PathBuf]) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(manifest) = &build.config.manifest {
        let own_files = read.iter().filter(|path| !build.is_toolchain_file(path));
        warnings = packaging_warnings(manifest, own_files, build.env, &build.output.runner);
    }
    for group in &build.config.groups {
        if let Some(stub @ Stub::Variable(_)) = &group.stub {
            warnings.push(format!(
                "no GPU code was compiled, since {stub}: this build can be checked, not used"
            ));
        }
    }
    warnings
}

/// In a build script, one warning for each source that reads a file which Cargo cannot be told to
/// watch.
pub(super) fn of_unwatchable_files(
    build: &PreparedBuild<'_>,
    units: &[TranslationUnit<'_>],
    results: &[Vec<&JobResult>],
) -> Vec<String> {
    let mut warnings = Vec::new();
    for (unit, results) in units.iter().zip(results) {
        if is_build_script(build.env) && results.iter().any(|built| built.reads_unknown_file()) {
            warnings.push(
                Problem::new(format!(
                    "{} is compiled in every build, since its inline assembly reads a file that \
                     the compiler does not name",
                    fs::shown(&unit.source.path, &build.config.root)
                ))
                .with_help("use `#embed` or `#include` in place of `.incbin` or `.include`")
                .to_string(),
            );
        }
    }
    warnings
}
