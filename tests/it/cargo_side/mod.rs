//! What lets a crate do without code in its build script: settings that depend on Cargo, control of
//! linking, workspaces, and a command that knows what Cargo has built.

mod conditions;
mod gpus;
mod link_flags;
mod linking;
mod migrating;
mod optional;
mod profiles;
mod script_runs;
mod scripts;
mod variants;
mod workspaces;

use crate::support::project::Project;

/// A kernel whose name shows which macros it was compiled with: `is_VALUE`.
const NAMED_BY_MACRO: &str = "#define JOIN(a, b) a##b\n#define NAMED(value) JOIN(is_, value)\n\
                              extern \"C\" __global__ void NAMED(VALUE)() {}\n";

/// The names of the kernels in each image of a module of the group `k`, as `TARGET KERNEL`.
fn kernels_in(project: &Project, module: &str) -> Vec<String> {
    let bytes = project.output(&format!("k/{module}.hipfb"));
    let bundle = hip_build::bundle::Bundle::parse(&bytes).unwrap();
    let mut kernels = Vec::new();
    for entry in bundle.entries().filter(|entry| entry.target().is_some()) {
        let object = hip_build::bundle::CodeObject::parse(entry.bytes()).unwrap();
        for kernel in object.kernels() {
            kernels.push(format!("{} {}", object.target(), kernel.name()));
        }
    }
    kernels.sort();
    kernels
}
