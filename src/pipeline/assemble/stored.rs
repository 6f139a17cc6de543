//! Publishing the prebuilt output of a group as if it had just been made.

use super::bundles::describe_bundle;
use crate::bundle::{Bundle, CodeObject};
use crate::emit::{FatBinary, Outputs};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::prebuilt::StoredGroup;

/// Stages the fat binaries of a group of modules, and describes each for the generated Rust.
pub(super) fn stage_modules(stored: &StoredGroup, outputs: &mut Outputs) -> Result<Vec<FatBinary>> {
    let mut binaries = Vec::new();
    for source in stored.plan.sources() {
        let name = format!("{}.hipfb", source.name());
        let file = format!("{}/{name}", stored.config.name);
        let bytes = stored.outputs.get(&name).map_or(&[][..], Vec::as_slice);
        let unreadable = |cause: &dyn std::fmt::Display| {
            let problem = Problem::new(format!("cannot read the prebuilt {file}: {cause}"));
            Error::new(
                ErrorKind::Config,
                problem.with_help("run `cargo hip-build prebuild`"),
            )
        };
        let bundle = Bundle::parse(bytes).map_err(|error| unreadable(&error))?;
        let mut objects = Vec::new();
        for entry in bundle.entries().filter(|entry| entry.target().is_some()) {
            objects.push(CodeObject::parse(entry.bytes()).map_err(|error| unreadable(&error))?);
        }
        outputs.stage(&file, bytes)?;
        binaries.push(describe_bundle(file, bytes, &bundle, &objects));
    }
    Ok(binaries)
}
