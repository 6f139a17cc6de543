//! Builds that are killed, starved, raced or let down by their compiler.

mod compiler;
mod disk;
mod hold;
mod jobs;
mod kills;

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::project::Project;
use crate::support::toolchains::Toolchain;

const BUILD: [&str; 3] = ["build", "--out-dir", "../out"];

/// A package of two kernels, whose code depends on the number that [`set_number`] writes.
fn pair(toolchain: &Toolchain) -> Project {
    let project = Project::new(toolchain);
    for name in ["a", "b"] {
        let kernel = format!(
            "#include \"n.h\"\nextern \"C\" __global__ void {name}(int* p) {{ *p = N; }}\n"
        );
        project.write(&format!("k/{name}.hip"), kernel);
    }
    set_number(&project, 0, 0);
    project.modules("gfx90a", "");
    project
}

/// Three such kernels with HIP's headers, which on two slots share a precompiled header and the
/// direct front end.
fn trio(toolchain: &Toolchain) -> Project {
    let mut project = Project::new(toolchain);
    for name in ["a", "b", "c"] {
        let kernel =
            format!("extern \"C\" __global__ void {name}(int* p) {{ p[threadIdx.x] = N; }}");
        project.write(
            &format!("k/{name}.hip"),
            format!("#include <hip/hip_runtime.h>\n#include \"n.h\"\n{kernel}\n"),
        );
    }
    set_number(&project, 0, 0);
    project.set("HIPBUILD_JOBS", "2").modules("gfx90a", "");
    project
}

/// So many editions in a row have the same IR, so that some builds stop early and others do not.
const EDITIONS_OF_ONE_IR: usize = 4;

/// A new `edition` leaves the code as it is, and makes the cache miss.
fn set_number(project: &Project, number: usize, edition: usize) {
    let value = edition / EDITIONS_OF_ONE_IR;
    let unused = format!("__attribute__((device)) int unused() {{ return {value}; }}");
    project.write(
        "k/n.h",
        format!("#define N {number} // {edition}\n{unused}\n"),
    );
}

fn start(project: &Project, args: &[&str]) -> Child {
    project
        .command(args)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Waits for what must happen. The limit only keeps a failure from hanging.
#[track_caller]
fn wait_until(what: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "still waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Waits until no process works in the project's directories, as all that a build starts do.
#[track_caller]
fn assert_no_child_stays(project: &Project) {
    wait_until("no child is left", || command_lines_in(project).is_empty());
}

/// The command lines of the processes that work in the project's directories.
fn command_lines_in(project: &Project) -> Vec<String> {
    let top = project.beside("").canonicalize().unwrap();
    let mut lines = Vec::new();
    for process in std::fs::read_dir("/proc").unwrap().flatten() {
        if process
            .path()
            .join("cwd")
            .read_link()
            .is_ok_and(|cwd| cwd.starts_with(&top))
        {
            let line = std::fs::read(process.path().join("cmdline")).unwrap_or_default();
            lines.push(String::from_utf8_lossy(&line).replace('\0', " "));
        }
    }
    lines
}
