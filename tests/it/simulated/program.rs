//! Programs that are linked from a package's libraries, one of which has `main`.

use std::path::{Path, PathBuf};
use std::process::Command;

use simulator::{Machine, Runtime};

use crate::support::project::Project;
use crate::support::run;

/// Links all archives that the project has built, as a build script would have them linked.
pub(super) fn link(project: &Project, runtime: &Runtime) -> PathBuf {
    let program = project.beside("program");
    let mut command = Command::new("c++");
    command.args(["-Wl,--gc-sections", "-Wl,--whole-archive"]);
    for file in project.outputs().into_keys() {
        if file.extension().is_some_and(|extension| extension == "a") {
            command.arg(project.beside("out").join(file));
        }
    }
    // The runtime may need a newer C library than the system's. The simulator gives it its own.
    command.args(["-Wl,--no-whole-archive", "-Wl,--allow-shlib-undefined"]);
    command.arg(runtime.directory().join("libamdhip64.so"));
    run(command.arg("-o").arg(&program));
    program
}

/// The standard output of a program that must succeed.
#[track_caller]
pub(super) fn stdout_of(machine: &Machine, program: &Path) -> String {
    let output = machine.run(program, &[]).unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {stderr}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
