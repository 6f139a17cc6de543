//! What a chip can do: from our table, or for a chip that is newer than the table, from the compiler.

use super::Compiler;
use super::compiler::{BARE_DEVICE, EMPTY_KERNEL};
use super::probe::{Answer, Prober, clang_command};
use crate::bundle::CodeObject;
use crate::error::{Error, ErrorKind, Result, distinct};
use crate::sys::{Digest, fs, map_in_parallel};
use crate::target::{Feature, Processor, WaveSize};

const FEATURE_PROBES: &str = include_str!("../../templates/probes/features.hip");

/// The facts that the images of a chip depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chip {
    /// The default comes first.
    pub(crate) wave_sizes: Vec<WaveSize>,
    pub(crate) features: Vec<Feature>,
}

impl From<&Processor> for Chip {
    fn from(processor: &Processor) -> Self {
        Self { wave_sizes: processor.wave_sizes().to_vec(), features: processor.features().collect() }
    }
}

/// Compiles a kernel with each wave size, and each feature's instruction, and sees what comes out.
pub(super) fn learn(processor: &str, compiler: &Compiler, prober: Prober<'_>) -> Result<Chip> {
    let compile = |text: &str, flag: &str| -> Result<Option<CodeObject>> {
        let (source, object) = (prober.runner.temporary("hip"), prober.runner.temporary("co"));
        fs::write(source.path(), text.as_bytes())?;
        let (arch, input, output) =
            (format!("--offload-arch={processor}"), fs::text(source.path()), fs::text(object.path()));
        let args = BARE_DEVICE.into_iter().chain([&arch, flag, "-fno-crash-diagnostics", "-c", &input, "-o", &output]);
        let succeeded = prober.runner.run(&clang_command(&compiler.path, args))?.status.success();
        Ok(succeeded.then(|| CodeObject::parse(&std::fs::read(object.path()).ok()?).ok()).flatten())
    };
    let words = prober.remembered(&compiler.path, Digest::of_all([processor, FEATURE_PROBES]), || {
        let mut fields = Vec::new();
        for flag in ["-O1", "-mwavefrontsize64"] {
            fields.extend(compile(EMPTY_KERNEL, flag)?.and_then(|code| code.wave_size()).map(|size| size.to_string()));
        }
        let probe = |feature: &Feature| {
            let flag = feature.macro_name().replace("HIPBUILD_HAS_", "-DPROBE_");
            Ok(compile(FEATURE_PROBES, &flag)?.map(|_| feature.to_string()))
        };
        for name in
            map_in_parallel(prober.runner.workers(), Feature::all(), probe).into_iter().collect::<Result<Vec<_>>>()?
        {
            fields.extend(name);
        }
        Ok(Answer { fields, rests_on: compiler.files.clone() })
    })?;
    let wave_sizes = distinct(words.iter().filter_map(|word| WaveSize::from_lanes(word.parse().ok()?)));
    if wave_sizes.is_empty() {
        let problem =
            format!("{compiler} lists {processor}, but cannot compile HIP for it\nhelp: use a newer compiler");
        return Err(Error::new(ErrorKind::Toolchain, problem));
    }
    Ok(Chip { wave_sizes, features: words.iter().filter_map(|word| word.parse().ok()).collect() })
}
