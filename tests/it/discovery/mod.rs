//! Finding and running real toolchains. Layouts that cannot be installed are tested beside the code
//! that finds them.

mod amd_layout;
mod answers;
mod arguments;
mod broken;
mod chips;
mod fingerprint;
mod newer_clangs;
mod variables;
mod windows;

use crate::support::project::{Project, kernel};
use crate::support::toolchains::Toolchain;

/// A package with one kernel for gfx90a.
fn small(toolchain: &Toolchain) -> Project {
    let project = Project::new(toolchain);
    project.write("k/a.hip", kernel("a")).modules("gfx90a", "");
    project
}

/// The same with HIP on the command line, but none of its headers read, which take most of a
/// compile's time.
fn quick(toolchain: &Toolchain) -> Project {
    let mut project = small(toolchain);
    project.write(
        "k/a.hip",
        "extern \"C\" __attribute__((global)) void a() {}\n",
    );
    project.set("HIPBUILD_FLAGS", "-nogpuinc");
    project
}
