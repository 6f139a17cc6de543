//! What a chip can do: from our table, or for a chip that is newer than the table, from the
//! compiler.

use super::compiler::Compiler;
use super::errors::{excerpt, toolchain_error, unreadable_answer};
use super::probe::{Answer, FreshAnswer, Prober, clang_command};
use super::trial::{BARE_DEVICE_FLAGS, EMPTY_KERNEL};
use crate::bundle::CodeObject;
use crate::error::{Problem, Result};
use crate::lists::distinct;
use crate::sys::{Digest, ProcessOutput, fs, map_in_parallel};
use crate::target::{Feature, Processor, WaveSize};

/// A source that uses an instruction of one feature, which a macro `PROBE_<FEATURE>` selects.
const FEATURE_PROBES: &str = include_str!("../../templates/probes/features.hip");

/// What clang prints when one of its steps ended for a reason other than the source.
const INTERRUPTION_MESSAGES: [&str; 3] = [
    "command: Killed",
    "command: Terminated",
    "No space left on device",
];

/// The facts that the images of a chip depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ChipCapabilities {
    /// The default size comes first.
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

/// The two fields are the wave sizes and the features, each as a list of words.
impl Answer for ChipCapabilities {
    fn to_fields(&self) -> Vec<String> {
        let wave_sizes: Vec<_> = self.wave_sizes.iter().map(WaveSize::to_string).collect();
        let features: Vec<_> = self.features.iter().map(Feature::to_string).collect();
        vec![wave_sizes.join(" "), features.join(" ")]
    }

    fn from_fields(fields: &[String]) -> Option<Self> {
        let [wave_size_words, feature_words] = fields else {
            return None;
        };
        let mut wave_sizes = Vec::new();
        for word in wave_size_words.split_whitespace() {
            wave_sizes.push(WaveSize::from_lanes(word.parse().ok()?)?);
        }
        let mut features = Vec::new();
        for word in feature_words.split_whitespace() {
            features.push(word.parse().ok()?);
        }
        Some(Self {
            wave_sizes,
            features,
        })
    }
}

/// Finds out what a chip can do, by compiling a kernel with each wave size and with an instruction
/// of each feature.
pub(super) fn learn(
    processor: &str,
    compiler: &Compiler,
    prober: Prober<'_>,
) -> Result<ChipCapabilities> {
    let probe = ChipProbe {
        processor,
        compiler,
        prober,
    };
    let question = Digest::of_all([processor, FEATURE_PROBES]);
    prober.ask_cached(&compiler.path, question, || probe.ask(), Ok)
}

/// The trial compiles for one chip.
struct ChipProbe<'a> {
    processor: &'a str,
    compiler: &'a Compiler,
    prober: Prober<'a>,
}

impl ChipProbe<'_> {
    /// Runs all the compiles. It is an error if not even an empty kernel compiles.
    fn ask(&self) -> Result<FreshAnswer<ChipCapabilities>> {
        let wave_sizes = self.wave_sizes()?;
        let features = self.features()?;
        if wave_sizes.is_empty() {
            let problem = Problem::new(format!(
                "{} lists {}, but cannot compile HIP for it",
                self.compiler, self.processor
            ));
            return Err(toolchain_error(problem.with_help("use a newer compiler")));
        }
        Ok(FreshAnswer {
            answer: ChipCapabilities {
                wave_sizes,
                features,
            },
            depends_on: self.compiler.files.clone(),
        })
    }

    /// The wave sizes for which the compiler makes code, the default first.
    fn wave_sizes(&self) -> Result<Vec<WaveSize>> {
        let mut sizes = Vec::new();
        // `-O1` has no bearing on the wave size, so the first compile shows the default.
        for flag in ["-O1", "-mwavefrontsize64"] {
            let Some(code) = self.compile(EMPTY_KERNEL, flag)? else {
                continue;
            };
            let Some(size) = code.wave_size() else {
                let cause = format!("its code for {} has no kernel", self.processor);
                return Err(unreadable_answer(&self.compiler.path, &cause));
            };
            sizes.push(size);
        }
        Ok(distinct(sizes))
    }

    /// The features whose instructions the compiler accepts.
    fn features(&self) -> Result<Vec<Feature>> {
        let results = map_in_parallel(self.prober.runner.workers(), Feature::all(), |feature| {
            let flag = feature.macro_name().replace("HIPBUILD_HAS_", "-DPROBE_");
            self.compile(FEATURE_PROBES, &flag)
        });
        let mut features = Vec::new();
        for (feature, code) in Feature::all().iter().zip(results) {
            if code?.is_some() {
                features.push(*feature);
            }
        }
        Ok(features)
    }

    /// The code for the source `text`, or `None` if the compiler rejects it. A run that ends in any
    /// other way is an error, so that it cannot be mistaken for a missing feature.
    fn compile(&self, text: &str, flag: &str) -> Result<Option<CodeObject>> {
        let Self {
            processor,
            compiler,
            prober,
        } = self;
        let source = prober.runner.temporary("hip");
        let object = prober.runner.temporary("co");
        fs::write(source.path(), text.as_bytes())?;

        let mut command = clang_command(&compiler.path, BARE_DEVICE_FLAGS);
        command.args.extend([
            format!("--offload-arch={processor}"),
            flag.to_owned(),
            "-fno-crash-diagnostics".to_owned(),
            "-c".to_owned(),
            fs::text(source.path()),
            "-o".to_owned(),
            fs::text(object.path()),
        ]);
        let run = prober.runner.run(&command)?;
        if run.status.success() {
            return match CodeObject::parse(&fs::read(object.path())?) {
                Ok(code) => Ok(Some(code)),
                Err(error) => {
                    let cause = format!("its code for {processor} is damaged: {error}");
                    Err(unreadable_answer(&compiler.path, &cause))
                }
            };
        }
        if is_rejection(&run) {
            return Ok(None);
        }
        let problem = Problem::new(format!(
            "{compiler} did not finish a trial compile for {processor} ({}), so what the chip can \
             do is unknown:\n{}",
            run.status,
            excerpt(&run.stderr)
        ))
        .with_help("check that memory and disk space are free, and build again");
        Err(toolchain_error(problem))
    }
}

/// Whether a failed compile ran to its end and found an error in the source.
fn is_rejection(run: &ProcessOutput) -> bool {
    let was_killed = run.status.code().is_none();
    let was_interrupted = INTERRUPTION_MESSAGES
        .iter()
        .any(|message| run.stderr.contains(message));
    !was_killed && !was_interrupted && run.stderr.contains("error: ")
}
