//! Asks a clang what it knows of each processor.
//!
//! The test of the target table includes this file by its path, so it may use only `std` and
//! `hip_build`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use hip_build::target::{Feature, Processor, Target, WaveSize};

/// A source with one probe for each feature, which `-DPROBE_NAME` turns on.
const PROBES: &str = include_str!("../../../templates/probes/features.hip");

/// The offset of `e_flags` in the header of a 64-bit ELF file.
const E_FLAGS_OFFSET: usize = 48;

/// The bits of `e_flags` that number the processor.
const MACH_MASK: u32 = 0xff;

/// The bits of `e_flags` for the `xnack` setting. They are zero if the processor lacks it.
const XNACK_MASK: u32 = 0x300;

/// The bits of `e_flags` for the `sramecc` setting. They are zero if the processor lacks it.
const SRAMECC_MASK: u32 = 0xc00;

/// The columns of the target table that a compiler can confirm.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    /// The processor's number in the ELF header.
    pub(crate) mach: u32,
    /// The default comes first.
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
        let output = compile_empty_kernel(clang, target, &[])?;
        let (Some(flags), Some(default_size)) = (elf_flags(&output.stdout), wave_size(&output))
        else {
            return Err(format!(
                "{} made no code object for {target}: {}",
                clang.display(),
                stderr(&output)
            ));
        };
        Ok(Self {
            mach: flags & MACH_MASK,
            wave_sizes: wave_sizes(clang, target, default_size)?,
            sramecc: flags & SRAMECC_MASK != 0,
            xnack: flags & XNACK_MASK != 0,
            features: features(clang, target)?,
        })
    }
}

/// Every chip and generic that the compiler knows, sorted.
pub(crate) fn processors(clang: &Path) -> Result<Vec<Target>, String> {
    let mut command = Command::new(clang);
    command.args(["--target=amdgcn-amd-amdhsa", "-nogpulib"]);
    command.arg("--print-supported-cpus");
    let list = stderr(&run(&mut command, "")?);

    let mut targets = Vec::new();
    for line in list.lines() {
        let name = line.trim();
        if name.starts_with("gfx") {
            targets.push(name.parse::<Target>().map_err(|error| error.to_string())?);
        }
    }
    if targets.is_empty() {
        return Err(format!("{} lists no AMD GPU: {list}", clang.display()));
    }
    targets.sort();
    Ok(targets)
}

/// The target's default wave size, followed by the other size if it has that too.
fn wave_sizes(clang: &Path, target: &Target, default: WaveSize) -> Result<Vec<WaveSize>, String> {
    let flag_for_other_size = if default == WaveSize::Wave32 {
        "-mwavefrontsize64"
    } else {
        "-mno-wavefrontsize64"
    };
    let output = compile_empty_kernel(clang, target, &[flag_for_other_size])?;
    // Asking for a size that a chip lacks is an error on some chips, and is ignored on others.
    match wave_size(&output) {
        Some(other) if other != default => Ok(vec![default, other]),
        _ => Ok(vec![default]),
    }
}

/// The features whose probes compile for the target.
///
/// To save runs, the preprocessor first rules out what it can, and the remaining probes are
/// compiled together. They are compiled one by one only if that fails.
fn features(clang: &Path, target: &Target) -> Result<Vec<Feature>, String> {
    let errors = stderr(&run_probes(clang, target, Feature::all(), "-E")?);
    let mut candidates = Vec::new();
    for &feature in Feature::all() {
        if !errors.contains(&format!("error: lacks {}\n", probe_name(feature))) {
            candidates.push(feature);
        }
    }
    if candidates.is_empty() || probes_compile(clang, target, &candidates)? {
        return Ok(candidates);
    }
    let mut confirmed = Vec::new();
    for feature in candidates {
        if probes_compile(clang, target, &[feature])? {
            confirmed.push(feature);
        }
    }
    Ok(confirmed)
}

/// The name by which [`PROBES`] knows a feature, such as `MFMA`.
fn probe_name(feature: Feature) -> String {
    feature.macro_name().replace("HIPBUILD_HAS_", "")
}

fn probes_compile(clang: &Path, target: &Target, features: &[Feature]) -> Result<bool, String> {
    let output = run_probes(clang, target, features, "-c")?;
    Ok(output.status.success())
}

/// Runs clang on the probes for `features`. `stage_flag` is `-E` to preprocess or `-c` to compile.
fn run_probes(
    clang: &Path,
    target: &Target,
    features: &[Feature],
    stage_flag: &str,
) -> Result<Output, String> {
    let mut command = Command::new(clang);
    command.args(["-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output"]);
    command.args(["-nogpuinc", "-fno-crash-diagnostics"]);
    command.arg(format!("--offload-arch={target}"));
    command.arg(stage_flag);
    for &feature in features {
        command.arg(format!("-DPROBE_{}", probe_name(feature)));
    }
    compile(&mut command, target, PROBES)
}

/// Compiles a kernel that does nothing. It uses `-x cl`, which takes one process where HIP takes
/// three.
fn compile_empty_kernel(clang: &Path, target: &Target, flags: &[&str]) -> Result<Output, String> {
    let mut command = Command::new(clang);
    command.args(["-x", "cl", "-cl-no-stdinc"]);
    command.args(["--target=amdgcn-amd-amdhsa", "-c"]);
    command.arg(format!("-mcpu={target}"));
    command.args(flags);
    compile(&mut command, target, "kernel void empty() {}")
}

/// Runs a clang command that reads `source` from standard input and writes to standard output.
fn compile(command: &mut Command, target: &Target, source: &str) -> Result<Output, String> {
    if target.is_generic() {
        command.arg("-mcode-object-version=6");
    }
    command.args(["-nogpulib", "-o", "-", "-"]);
    run(command, source)
}

fn elf_flags(object: &[u8]) -> Option<u32> {
    let bytes = object.get(E_FLAGS_OFFSET..)?.first_chunk()?;
    Some(u32::from_le_bytes(*bytes))
}

/// The wave size of the kernel that a compile made, or `None` if the compile failed.
fn wave_size(output: &Output) -> Option<WaveSize> {
    const KEY: &[u8] = b".wavefront_size";
    if !output.status.success() {
        return None;
    }
    // In the code object's metadata note, a small number is the one byte after its key.
    let mut windows = output.stdout.windows(KEY.len() + 1);
    let entry = windows.find(|window| window.starts_with(KEY))?;
    WaveSize::from_lanes(entry[KEY.len()].into())
}

/// Runs a command with `input` as its standard input. A command that runs and fails is not an
/// error here.
fn run(command: &mut Command, input: &str) -> Result<Output, String> {
    spawn_and_wait(command, input).map_err(|error| format!("cannot run {command:?}: {error}"))
}

fn spawn_and_wait(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A compiler that refuses its arguments reads nothing, so this write can fail. Its exit
        // status reports that.
        let _ = stdin.write_all(input.as_bytes());
    }
    child.wait_with_output()
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
