//! Asks a clang what it knows of each processor. The test of the target table includes this file
//! too.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use hip_build::target::{Feature, Processor, Target, WaveSize};

const PROBES: &str = include_str!("../../../templates/probes/features.hip");

/// The columns of the target table that a compiler can confirm.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub(crate) mach: u32,
    pub(crate) wave_sizes: Vec<WaveSize>,
    pub(crate) sramecc: bool,
    pub(crate) xnack: bool,
    pub(crate) features: Vec<Feature>,
}

impl Facts {
    /// What the table says.
    pub(crate) fn of(row: &Processor) -> Self {
        Self {
            mach: row.mach(),
            wave_sizes: row.wave_sizes().to_vec(),
            sramecc: row.supports_sramecc(),
            xnack: row.supports_xnack(),
            features: row.features().collect(),
        }
    }

    /// What the compiler says.
    pub(crate) fn measure(clang: &Path, target: &Target) -> Result<Self, String> {
        let object = empty_kernel(clang, target, &[])?;
        let unreadable = || {
            format!(
                "{} made no code object for {target}: {}",
                clang.display(),
                stderr(&object)
            )
        };
        let flags = object
            .stdout
            .get(48..)
            .and_then(<[u8]>::first_chunk)
            .ok_or_else(unreadable)?;
        let flags = u32::from_le_bytes(*flags);
        let default = wave_size(&object).ok_or_else(unreadable)?;
        // A size that a chip lacks is an error on some chips, and is ignored on others.
        let switch = if default == WaveSize::Wave32 {
            "-mwavefrontsize64"
        } else {
            "-mno-wavefrontsize64"
        };
        let other =
            wave_size(&empty_kernel(clang, target, &[switch])?).filter(|&size| size != default);
        Ok(Self {
            mach: flags & 0xff,
            wave_sizes: [default].into_iter().chain(other).collect(),
            sramecc: flags & 0xc00 != 0,
            xnack: flags & 0x300 != 0,
            features: features(clang, target)?,
        })
    }
}

/// Every chip and generic that the compiler knows, in order.
pub(crate) fn processors(clang: &Path) -> Result<Vec<Target>, String> {
    let output = run(
        Command::new(clang).args([
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "--print-supported-cpus",
        ]),
        "",
    )?;
    let text = stderr(&output);
    let names = text
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("gfx"));
    let mut targets = names
        .map(str::parse)
        .collect::<Result<Vec<Target>, _>>()
        .map_err(|error| error.to_string())?;
    if targets.is_empty() {
        return Err(format!("{} lists no AMD GPU: {text}", clang.display()));
    }
    targets.sort();
    Ok(targets)
}

/// Drops the probes that the preprocessor refuses and compiles the rest together; singly only if
/// that fails.
fn features(clang: &Path, target: &Target) -> Result<Vec<Feature>, String> {
    let refusals = stderr(&probe(clang, target, Feature::all(), "-E")?);
    let refused =
        |feature: &Feature| refusals.contains(&format!("error: lacks {}\n", probe_name(*feature)));
    let claimed: Vec<_> = Feature::all()
        .iter()
        .copied()
        .filter(|feature| !refused(feature))
        .collect();
    if claimed.is_empty() || probe(clang, target, &claimed, "-c")?.status.success() {
        return Ok(claimed);
    }
    let mut real = Vec::new();
    for feature in claimed {
        if probe(clang, target, &[feature], "-c")?.status.success() {
            real.push(feature);
        }
    }
    Ok(real)
}

fn probe_name(feature: Feature) -> String {
    feature.macro_name().replace("HIPBUILD_HAS_", "")
}

fn probe(
    clang: &Path,
    target: &Target,
    features: &[Feature],
    stage: &str,
) -> Result<Output, String> {
    let mut command = Command::new(clang);
    command.args([
        "-x",
        "hip",
        "--cuda-device-only",
        "--no-gpu-bundle-output",
        "-nogpuinc",
        "-fno-crash-diagnostics",
    ]);
    command.arg(format!("--offload-arch={target}")).arg(stage);
    command.args(
        features
            .iter()
            .map(|&feature| format!("-DPROBE_{}", probe_name(feature))),
    );
    compile(&mut command, target, PROBES)
}

/// Compiled with `-x cl`, which takes one process where HIP takes three.
fn empty_kernel(clang: &Path, target: &Target, flags: &[&str]) -> Result<Output, String> {
    let mut command = Command::new(clang);
    command
        .args([
            "-x",
            "cl",
            "-cl-no-stdinc",
            "--target=amdgcn-amd-amdhsa",
            "-c",
        ])
        .arg(format!("-mcpu={target}"));
    compile(command.args(flags), target, "kernel void empty() {}")
}

fn compile(command: &mut Command, target: &Target, source: &str) -> Result<Output, String> {
    command.args(target.is_generic().then_some("-mcode-object-version=6"));
    run(command.args(["-nogpulib", "-o", "-", "-"]), source)
}

/// In the metadata note, a small number is the one byte after its key.
fn wave_size(object: &Output) -> Option<WaveSize> {
    const KEY: &[u8] = b".wavefront_size";
    let entry = object
        .stdout
        .windows(KEY.len() + 1)
        .find(|window| window.starts_with(KEY))?;
    WaveSize::from_lanes(entry[KEY.len()].into()).filter(|_| object.status.success())
}

fn run(command: &mut Command, input: &str) -> Result<Output, String> {
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let output = child.and_then(|mut child| {
        // A compiler that refuses its arguments reads nothing, and its status says so.
        let _ = child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    });
    output.map_err(|error| format!("cannot run {command:?}: {error}"))
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
