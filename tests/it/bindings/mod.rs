//! `bindings` and `export`: Rust types and constants for C++ code. `simulated::bindings` launches
//! kernels through them.

mod abi;
mod by_image;
mod defaults;
mod differences;
mod exports;
mod launch_crate;
mod libraries;
mod manual;
mod names;
mod other_gpus;
mod rust_types;
mod sets;
mod shortcuts;
mod skipping;
mod standalone;
mod types;
mod variables;
mod workload;

use crate::support::project::{Project, Run};
use crate::support::toolchains::Toolchain;

/// A chip of each wave size.
const TARGETS: &str = "gfx90a gfx1100";

const INCLUDE: &str = "#include <hip/hip_runtime.h>\n";

/// A package whose module `a` has this source, with these settings.
fn module(toolchain: &Toolchain, settings: &str, source: &str) -> Project {
    let project = Project::new(toolchain);
    project.modules(TARGETS, settings);
    project.write("k/a.hip", format!("{INCLUDE}{source}"));
    project
}

/// The text of the generated Rust.
fn generated(project: &Project) -> String {
    String::from_utf8(project.output("hip_build.rs")).unwrap()
}

/// The targets for which a build ran jobs for types, sorted.
fn described(build: &Run) -> Vec<String> {
    let jobs = build.compiled().into_iter();
    jobs.filter_map(|job| Some(job.strip_suffix(" (types)")?.rsplit(' ').next()?.to_owned()))
        .collect()
}
