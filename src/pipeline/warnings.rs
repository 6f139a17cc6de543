//! The warnings of a build that has succeeded.

use std::path::PathBuf;

use super::assemble::LinkMessage;
use super::group::Origin;
use super::prepared::PreparedBuild;
use super::results::SourceResults;
use super::shard::Shard;
use crate::compile::{DeviceCode, Warnings};
use crate::config::{Stub, packaging_warnings};
use crate::error::Problem;
use crate::prebuilt::StoredBindings;

/// The warnings of all steps up to the source check.
pub(super) fn of_plan(build: &PreparedBuild<'_>, device_code: &[DeviceCode<'_>]) -> Vec<String> {
    let mut warnings = build.warnings.clone();
    for code in device_code {
        warnings.extend_from_slice(&code.warnings);
    }
    warnings
}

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
    for group in build.groups() {
        let name = &group.config.name;
        let stub = match &group.config.stub {
            None | Some(Stub::FeatureOff(_)) => continue,
            Some(stub) => stub,
        };
        let warning = if matches!(stub, Stub::NoToolchain { .. }) {
            Problem::new(format!(
                "the optional group `{name}` has no GPU code, since {stub}"
            ))
            .with_help("`cargo hip-build doctor` says what to install")
        } else {
            Problem::new(format!(
                "no GPU code was compiled, since {stub}: this build can be checked, not used"
            ))
        };
        warnings.push(warning.to_string());
        if let Origin::Stub(bindings) = group.origin
            && group.config.needs_types()
        {
            warnings.extend(of_stored_bindings(name, stub, bindings.as_ref()));
        }
    }
    warnings
}

/// The warning for a stub that has no bindings, or old ones.
fn of_stored_bindings(
    name: &str,
    stub: &Stub,
    bindings: Option<&StoredBindings>,
) -> Option<String> {
    let message = match bindings {
        None => format!("the group `{name}` has no bindings, since {stub}"),
        Some(bindings) => format!(
            "the group `{name}` has the bindings that were last stored, though {}",
            bindings.change.as_ref()?
        ),
    };
    let help = "`cargo hip-build prebuild` stores them in the package for such builds";
    Some(Problem::new(message).with_help(help).to_string())
}
