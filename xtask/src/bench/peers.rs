//! Builds a project as it is done without this crate: one clang for each source, with every
//! `--offload-arch` flag.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use hip_build::target::{Processor, WaveSize};

use super::machine::{Machine, find_program, isolated_command};
use super::project::{GROUP, GroupKind, Project, bundles_in, stem};
use super::timing;
use crate::Result;

/// The directory to which the peers write, below the project's root.
const OUTPUT_DIRECTORY: &str = "peer";

/// One command of a build. Its paths are relative to the project's root.
struct Step {
    output: String,
    inputs: Vec<String>,
    /// The program, followed by its arguments.
    command_line: Vec<String>,
}

/// Returns the seconds for a cold build by Ninja.
pub(super) fn time_ninja(machine: &Machine, project: &Project) -> Result<f64> {
    empty_output_directory(project)?;
    let build_file = ninja_file(&steps(machine, project)?)?;
    fs::write(project.root.join("build.ninja"), build_file)?;

    let mut command = isolated_command(find_program("ninja")?);
    command.current_dir(&project.root);
    command.arg(format!("-j{}", machine.jobs));
    Ok(timing::run(&mut command)?.seconds)
}

/// Returns the seconds for a cold build that runs the same commands one after another, as most
/// build scripts do.
pub(super) fn time_serial_script(machine: &Machine, project: &Project) -> Result<f64> {
    empty_output_directory(project)?;
    let mut seconds = 0.0;
    for step in steps(machine, project)? {
        let mut command = isolated_command(&step.command_line[0]);
        command.args(&step.command_line[1..]);
        command.current_dir(&project.root);
        seconds += timing::run(&mut command)?.seconds;
    }
    Ok(seconds)
}

/// The text of a `build.rs` that runs those commands one after another.
pub(super) fn build_script(machine: &Machine, project: &Project) -> Result<String> {
    empty_output_directory(project)?;
    let mut script = String::from("fn main() {\n");
    for step in steps(machine, project)? {
        let (program, arguments) = (&step.command_line[0], &step.command_line[1..]);
        let command = format!("std::process::Command::new({program:?}).args({arguments:?})");
        writeln!(
            script,
            "    assert!({command}.status().unwrap().success());"
        )?;
    }
    writeln!(
        script,
        "    println!(\"cargo::rerun-if-changed={GROUP}\");\n}}"
    )?;
    Ok(script)
}

/// Compiles one kernel, so that no timed build pays for reading the compiler and the headers from
/// disk.
pub(super) fn warm_up(machine: &Machine) -> Result {
    let root = machine.scratch_path("warm-up");
    let sources = machine.kernels("small")?;
    let mut project = Project::create(root, GroupKind::Modules, &sources[..1])?;
    project.targets = "gfx90a".into();
    time_serial_script(machine, &project)?;
    Ok(())
}

/// The fat binaries that a peer's build of the project wrote.
pub(super) fn bundles(project: &Project) -> Result<Vec<PathBuf>> {
    bundles_in(&project.root.join(OUTPUT_DIRECTORY))
}

fn empty_output_directory(project: &Project) -> Result {
    let directory = project.root.join(OUTPUT_DIRECTORY);
    if directory.exists() {
        fs::remove_dir_all(&directory)?;
    }
    fs::create_dir(&directory)?;
    Ok(())
}

/// The text of a `build.ninja` that runs these steps.
fn ninja_file(steps: &[Step]) -> Result<String> {
    let mut file = String::from("rule run\n  command = $line\n");
    for step in steps {
        let shell_line = shlex::try_join(step.command_line.iter().map(String::as_str))?;
        writeln!(file, "build {}: run {}", step.output, step.inputs.join(" "))?;
        writeln!(file, "  line = {}", shell_line.replace('$', "$$"))?;
    }
    Ok(file)
}

/// The steps that build a project: a compile for each source, and for a library the archive.
fn steps(machine: &Machine, project: &Project) -> Result<Vec<Step>> {
    let compiler_and_flags = compiler_and_flags(machine, project)?;
    let mut steps = Vec::new();
    for source in project.sources()? {
        steps.push(compile_step(&compiler_and_flags, &source, project.kind));
    }
    if project.kind == GroupKind::Library {
        let objects = steps.iter().map(|step| step.output.clone()).collect();
        steps.push(archive_step(objects));
    }
    Ok(steps)
}

fn compile_step(compiler_and_flags: &[String], source: &Path, kind: GroupKind) -> Step {
    let extension = match kind {
        GroupKind::Modules => "hipfb",
        GroupKind::Library => "o",
    };
    let stem = stem(source);
    let input = format!("{GROUP}/{stem}.hip");
    let output = format!("{OUTPUT_DIRECTORY}/{stem}.{extension}");
    let mut command_line = compiler_and_flags.to_vec();
    command_line.extend([input.clone(), "-o".into(), output.clone()]);
    Step {
        output,
        inputs: vec![input],
        command_line,
    }
}

fn archive_step(objects: Vec<String>) -> Step {
    let output = format!("{OUTPUT_DIRECTORY}/lib{GROUP}.a");
    let mut command_line = vec!["ar".into(), "crs".into(), output.clone()];
    command_line.extend_from_slice(&objects);
    Step {
        output,
        inputs: objects,
        command_line,
    }
}

/// The start of the command line, which is the same for every source.
fn compiler_and_flags(machine: &Machine, project: &Project) -> Result<Vec<String>> {
    let mut words = vec![machine.clang.display().to_string()];
    words.extend(["-x", "hip", "-c", "-O3", "-std=c++17", "-Iinclude"].map(String::from));
    words.extend(project.defines.iter().map(|name| format!("-D{name}=1")));
    words.push(format!("--rocm-path={}", machine.hip.display()));
    words.push(format!("-isystem{}", machine.hip.join("include").display()));
    let device_libraries = machine.device_libraries.display();
    words.push(format!("--hip-device-lib-path={device_libraries}"));
    for name in project.targets.split(' ') {
        let Some(chip) = Processor::find(name) else {
            return Err(format!("{name} is not in the target table").into());
        };
        words.push(format!("--offload-arch={name}"));
        words.extend(wave_size_flags(name, chip.default_wave_size()));
    }
    match project.kind {
        GroupKind::Modules => words.push("--cuda-device-only".into()),
        GroupKind::Library => {
            words.extend(wave_size_flags("host", WaveSize::Wave64));
            words.push("-fPIC".into());
        }
    }
    Ok(words)
}

/// The flags that define the wave size for one pass of the compiler, which is a chip or `host`.
///
/// The kernels use the first macro, and HIP's headers need the second up to release 6.4.
fn wave_size_flags(pass: &str, size: WaveSize) -> [String; 4] {
    [
        format!("-Xarch_{pass}"),
        format!("-DHIPBUILD_WAVE_SIZE={size}"),
        format!("-Xarch_{pass}"),
        format!("-D__AMDGCN_WAVEFRONT_SIZE={size}"),
    ]
}
