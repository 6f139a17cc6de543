//! What a chip can do: from our table, or for a chip that is newer than the table, from the
//! compiler.

use super::Compiler;
use super::advice::excerpt;
use super::probe::{Answer, Prober, clang_command, unreadable};
use super::trial::{BARE_DEVICE, EMPTY_KERNEL};
use crate::bundle::CodeObject;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::sys::{Digest, fs, map_in_parallel};
use crate::target::{Feature, Processor, WaveSize};

const FEATURE_PROBES: &str = include_str!("../../templates/probes/features.hip");

/// What clang prints when one of its steps ended for a reason other than the source.
const STOPPED: [&str; 3] = [
    "command: Killed",
    "command: Terminated",
    "No space left on device",
];

/// The facts that the images of a chip depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ChipCapabilities {
    /// The default comes first.
    pub(crate) wave_sizes: Vec<WaveSize>,
    pub(crate) features: Vec<Feature>,
}

impl From<&Processor> for ChipCapabilities {
    fn from(processor: &Processor) -> Self {
        Self {
            wave_sizes: processor.wave_sizes().to_vec(),
            features: processor.features().collect(),
        }
    }
}

/// Compiles a kernel with each wave size, and each feature's instruction, and sees what comes out.
pub(super) fn learn(
    processor: &str,
    compiler: &Compiler,
    prober: Prober<'_>,
) -> Result<ChipCapabilities> {
    prober.remembered(
        &compiler.path,
        Digest::of_all([processor, FEATURE_PROBES]),
        || ask(processor, compiler, prober),
        |words| read_answer(processor, compiler, words),
    )
}

/// The fields of the answer are the wave sizes, the default first, and then the names of the
/// features.
fn ask(processor: &str, compiler: &Compiler, prober: Prober<'_>) -> Result<Answer> {
    let mut fields = Vec::new();
    for flag in ["-O1", "-mwavefrontsize64"] {
        let Some(code) = compile(EMPTY_KERNEL, flag, processor, compiler, prober)? else {
            continue;
        };
        let Some(size) = code.wave_size() else {
            return Err(unreadable(
                &compiler.path,
                &format!("its code for {processor} has no kernel"),
            ));
        };
        fields.push(size.to_string());
    }
    let results = map_in_parallel(prober.runner.workers(), Feature::all(), |feature| {
        let flag = feature.macro_name().replace("HIPBUILD_HAS_", "-DPROBE_");
        compile(FEATURE_PROBES, &flag, processor, compiler, prober)
    });
    for (feature, code) in Feature::all().iter().zip(results) {
        if code?.is_some() {
            fields.push(feature.to_string());
        }
    }
    Ok(Answer {
        fields,
        rests_on: compiler.files.clone(),
    })
}

/// The code for a source, or nothing if the compiler rejects it. A run that says neither is an
/// error.
fn compile(
    text: &str,
    flag: &str,
    processor: &str,
    compiler: &Compiler,
    prober: Prober<'_>,
) -> Result<Option<CodeObject>> {
    let (source, object) = (
        prober.runner.temporary("hip"),
        prober.runner.temporary("co"),
    );
    fs::write(source.path(), text.as_bytes())?;
    let arch = format!("--offload-arch={processor}");
    let (input, output) = (fs::text(source.path()), fs::text(object.path()));
    let args = BARE_DEVICE.into_iter().chain([
        &arch,
        flag,
        "-fno-crash-diagnostics",
        "-c",
        &input,
        "-o",
        &output,
    ]);
    let run = prober.runner.run(&clang_command(&compiler.path, args))?;
    if run.status.success() {
        return match CodeObject::parse(&fs::read(object.path())?) {
            Ok(code) => Ok(Some(code)),
            Err(error) => Err(unreadable(
                &compiler.path,
                &format!("its code for {processor} is damaged: {error}"),
            )),
        };
    }
    let was_stopped =
        run.status.code().is_none() || STOPPED.iter().any(|text| run.stderr.contains(text));
    if was_stopped || !run.stderr.contains("error: ") {
        let problem = Problem::new(format!(
            "{compiler} did not finish a trial compile for {processor} ({}), so what the chip can \
             do is unknown:\n{}",
            run.status,
            excerpt(&run.stderr)
        ))
        .with_help("check that memory and disk space are free, and build again");
        return Err(Error::new(ErrorKind::Toolchain, problem));
    }
    Ok(None)
}

fn read_answer(processor: &str, compiler: &Compiler, words: &[String]) -> Result<ChipCapabilities> {
    let (mut wave_sizes, mut features) = (Vec::new(), Vec::new());
    for word in words {
        if let Some(size) = word.parse().ok().and_then(WaveSize::from_lanes) {
            wave_sizes.push(size);
        } else if let Ok(feature) = word.parse() {
            features.push(feature);
        } else {
            return Err(unreadable(
                &compiler.path,
                &format!("`{word}` is not a wave size or feature of {processor}"),
            ));
        }
    }
    if wave_sizes.is_empty() {
        let problem = Problem::new(format!(
            "{compiler} lists {processor}, but cannot compile HIP for it"
        ))
        .with_help("use a newer compiler");
        return Err(Error::new(ErrorKind::Toolchain, problem));
    }
    Ok(ChipCapabilities {
        wave_sizes: distinct(wave_sizes),
        features,
    })
}
