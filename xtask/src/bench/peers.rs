//! Builds a project as it is done without this crate: one clang for each source, with every
//! `--offload-arch` flag.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use hip_build::target::{Processor, WaveSize};

use super::machine::{Machine, isolated, program};
use super::project::{GROUP, Kind, Project, bundles_in, stem};
use super::timing;
use crate::Result;

/// Where the peers write, below the project's root.
const OUT: &str = "peer";

/// One command line, and the file that it makes.
struct Step {
    output: String,
    inputs: Vec<String>,
    words: Vec<String>,
}

/// Seconds for a cold build by Ninja.
pub(super) fn ninja(machine: &Machine, project: &Project) -> Result<f64> {
    let mut file = String::from("rule run\n  command = $line\n");
    for step in fresh_steps(machine, project)? {
        let line = shell_line(&step)?.replace('$', "$$");
        write!(
            file,
            "build {}: run {}\n  line = {line}\n",
            step.output,
            step.inputs.join(" ")
        )?;
    }
    fs::write(project.root.join("build.ninja"), file)?;
    let mut command = isolated(program("ninja")?);
    Ok(timing::run(
        command
            .current_dir(&project.root)
            .arg(format!("-j{}", machine.jobs)),
    )?
    .seconds)
}

/// Seconds for a cold build that runs the same commands one after another, as most build scripts
/// do.
pub(super) fn serial(machine: &Machine, project: &Project) -> Result<f64> {
    let mut seconds = 0.0;
    for Step { words, .. } in fresh_steps(machine, project)? {
        seconds += timing::run(
            isolated(&words[0])
                .args(&words[1..])
                .current_dir(&project.root),
        )?
        .seconds;
    }
    Ok(seconds)
}

/// Compiles one kernel, so that no contestant pays for reading the compiler and the headers from
/// disk.
pub(super) fn warm_up(machine: &Machine) -> Result {
    let project = Project::create(
        machine.directory("warm-up"),
        Kind::Modules,
        &machine.kernels("small")?[..1],
    )?;
    serial(
        machine,
        &Project {
            targets: "gfx90a".into(),
            ..project
        },
    )
    .map(drop)
}

pub(super) fn bundles(project: &Project) -> Result<Vec<PathBuf>> {
    bundles_in(&project.root.join(OUT))
}

/// Empties the output directory, and gives the steps that fill it.
fn fresh_steps(machine: &Machine, project: &Project) -> Result<Vec<Step>> {
    let out = project.root.join(OUT);
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::create_dir(&out)?;

    let flags = compiler_and_flags(machine, project)?;
    let suffix = if project.kind == Kind::Modules {
        "hipfb"
    } else {
        "o"
    };
    let compile = |source: &PathBuf| {
        let (input, output) = (
            format!("{GROUP}/{}.hip", stem(source)),
            format!("{OUT}/{}.{suffix}", stem(source)),
        );
        let words = [&flags[..], &[input.clone(), "-o".into(), output.clone()]].concat();
        Step {
            output,
            inputs: vec![input],
            words,
        }
    };
    let mut steps: Vec<_> = project.sources()?.iter().map(compile).collect();
    if project.kind == Kind::Library {
        let inputs: Vec<_> = steps.iter().map(|step| step.output.clone()).collect();
        let output = format!("{OUT}/lib{GROUP}.a");
        let words = [&["ar".into(), "crs".into(), output.clone()], &inputs[..]].concat();
        steps.push(Step {
            output,
            inputs,
            words,
        });
    }
    Ok(steps)
}

fn compiler_and_flags(machine: &Machine, project: &Project) -> Result<Vec<String>> {
    let mut words = vec![machine.clang.display().to_string()];
    words.extend(["-x", "hip", "-c", "-O3", "-std=c++17", "-Iinclude"].map(String::from));
    words.push(format!("--rocm-path={}", machine.hip.display()));
    words.push(format!("-isystem{}", machine.hip.join("include").display()));
    words.push(format!(
        "--hip-device-lib-path={}",
        machine.device_libraries.display()
    ));
    for name in project.targets.split(' ') {
        let chip =
            Processor::find(name).ok_or_else(|| format!("{name} is not in the target table"))?;
        words.push(format!("--offload-arch={name}"));
        words.extend(wave_macros(name, chip.default_wave_size()));
    }
    match project.kind {
        Kind::Modules => words.push("--cuda-device-only".into()),
        Kind::Library => {
            words.extend(wave_macros("host", WaveSize::Wave64).chain(["-fPIC".into()]));
        }
    }
    Ok(words)
}

/// The macro that the kernels use, and the one that HIP's headers need up to 6.4, for one pass of
/// the compiler.
fn wave_macros(pass: &str, size: WaveSize) -> impl Iterator<Item = String> {
    let names = ["HIPBUILD_WAVE_SIZE", "__AMDGCN_WAVEFRONT_SIZE"];
    names
        .into_iter()
        .flat_map(move |name| [format!("-Xarch_{pass}"), format!("-D{name}={size}")])
}

fn shell_line(step: &Step) -> Result<String> {
    Ok(shlex::try_join(step.words.iter().map(String::as_str))?)
}
