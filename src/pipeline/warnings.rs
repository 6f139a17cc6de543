//! The warnings of a build that has succeeded.

use std::path::PathBuf;

use super::assemble::LinkMessage;
use super::prepared::PreparedBuild;
use super::results::SourceResults;
use super::shard::Shard;
use crate::compile::Warnings;
use crate::config::{Stub, is_build_script, packaging_warnings};
use crate::error::Problem;

/// What the compiler and the linker said, and the flags that they did not use.
pub(super) fn of_compilers(
    sources: &[SourceResults<'_>],
    links: &[LinkMessage],
    shard: Option<Shard>,
) -> Vec<String> {
    let mut warnings = Warnings::default();
    for SourceResults {
        device_code,
        results,
    } in sources
    {
        let unit = device_code.unit;
        for result in results {
            warnings.add_compile(unit.setup, unit.source, result);
        }
        // A shard has only some passes, and a flag may be meant for one of the others.
        if shard.is_none() {
            warnings.add_unused_flags(unit.setup, unit.source, results);
        }
    }
    for link in links {
        warnings.add_link(&link.library, &link.target, &link.stderr);
    }
    warnings.into_texts()
}

/// The warnings about files that the build read and `cargo package` would leave out.
pub(super) fn of_package(build: &PreparedBuild<'_>, files_read: &[PathBuf]) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(manifest) = &build.config.manifest {
        let own_files = files_read
            .iter()
            .filter(|path| !build.is_toolchain_file(path));
        warnings = packaging_warnings(manifest, own_files, build.env, &build.output.runner);
    }
    warnings
}

/// The warnings about the stubs that the user may not expect. A Cargo feature that is off is none.
pub(super) fn of_stubs(build: &PreparedBuild<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    for group in &build.config.groups {
        let name = &group.name;
        let stub = match &group.stub {
            None | Some(Stub::FeatureOff(_)) => continue,
            Some(stub) => stub,
        };
        let warning = if matches!(stub, Stub::NoToolchain) {
            Problem::new(format!(
                "the optional group `{name}` has no GPU code, since {stub}"
            ))
            .with_help("`cargo hip-build doctor` says what to install; then touch Cargo.toml")
        } else {
            Problem::new(format!(
                "no GPU code was compiled, since {stub}: this build can be checked, not used"
            ))
        };
        warnings.push(warning.to_string());
        if group.settings.needs_types() && !build.prebuilt.bindings_of_stubs.contains_key(name) {
            let problem = Problem::new(format!("the group `{name}` has no bindings, since {stub}"))
                .with_help("`cargo hip-build prebuild` stores them in the package for such builds");
            warnings.push(problem.to_string());
        }
    }
    warnings
}

/// In a build script, one warning for each source that reads a file which Cargo cannot be told to
/// watch.
pub(super) fn of_unwatchable_files(
    build: &PreparedBuild<'_>,
    sources: &[SourceResults<'_>],
) -> Vec<String> {
    let mut warnings = Vec::new();
    if !is_build_script(build.env) {
        return warnings;
    }
    for source in sources.iter().filter(|source| source.reads_unknown_file()) {
        let message = format!(
            "{} is compiled in every build, since its inline assembly reads a file that the \
             compiler does not name",
            source.device_code.unit.shown_source()
        );
        let help = "use `#embed` or `#include` in place of `.incbin` or `.include`";
        warnings.push(Problem::new(message).with_help(help).to_string());
    }
    warnings
}
