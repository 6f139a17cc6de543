//! `launch = true`: the crate hip-launch, whose types the generated Rust then uses.

use super::group::GroupConfig;
use crate::config::cargo::manifest::Manifest;
use crate::config::sources::names::rust_identifier;

const PACKAGE: &str = "hip-launch";

/// The name by which the package's Rust knows that crate, if `launch` is on.
pub(in crate::config) fn name_in_rust(
    groups: &[GroupConfig],
    manifest: Option<&Manifest>,
    warnings: &mut Vec<String>,
) -> Option<String> {
    // The key stands at the top level, so every group has the same value.
    let launch = groups.first()?.settings.launch.as_ref()?;
    if !launch.value {
        return None;
    }
    let name = manifest.map_or(Some(PACKAGE), name_of_dependency);
    if name.is_none() {
        // This is no error, since another package may be the one that includes the generated Rust.
        let cause = "`launch` makes the generated Rust use hip-launch, which is no dependency";
        let fix = "add it to `[dependencies]`, from the same place as hip-build";
        warnings.push(launch.origin.problem(cause, fix).to_string());
    }
    Some(rust_identifier(name.unwrap_or(PACKAGE)))
}

/// The key of the dependency, which is another than the package's name if it is renamed.
fn name_of_dependency(manifest: &Manifest) -> Option<&str> {
    let tables = ["dependencies", "dev-dependencies"];
    let mut dependencies = tables.iter().flat_map(|table| manifest.dependencies(table));
    let found = dependencies.find(|entry| manifest.entries_if_package(entry, PACKAGE).is_some())?;
    Some(&found.key.value)
}
