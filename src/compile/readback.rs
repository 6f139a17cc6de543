//! Holding each code object against its plan and its budget.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::inputs::Inputs;
use super::job::{Built, Job};
use super::symbol::shown;
use crate::bundle::{CodeObject, Kernel};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Image;

/// A code object that is what its plan says.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub(crate) image: Image,
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) object: Arc<CodeObject>,
}

impl Code {
    /// Reads back what was built from `what`.
    pub(super) fn read(what: &str, image: &Image, version: u32, bytes: Arc<[u8]>) -> Result<Self> {
        let wrong = |fault: String| {
            let problem = format!(
                "the image of {what} for {} is not what was planned: {fault}\n\
                 help: look for a flag, an attribute or a compiler wrapper that changes it",
                image.target
            );
            Error::new(ErrorKind::Check, problem)
        };
        let object = CodeObject::parse(&bytes).map_err(|error| wrong(error.to_string()))?;
        if *object.target() != image.target {
            return Err(wrong(format!("its target is {}", object.target())));
        }
        if object.version() != version {
            return Err(wrong(format!("its code object version is {}, not {version}", object.version())));
        }
        if let Some(kernel) = object.kernels().iter().find(|kernel| kernel.wave_size() != image.wave_size()) {
            let (name, size) = (shown(kernel.name()), kernel.wave_size());
            return Err(wrong(format!("the kernel {name} has wave size {size}, not {}", image.wave_size())));
        }
        Ok(Self { image: image.clone(), bytes, object: Arc::new(object) })
    }
}

/// The result of a job, if its output is what it was to be.
pub(super) fn accept(job: &Job<'_>, bytes: Vec<u8>, inputs: Arc<Inputs>, stderr: String) -> Result<Built> {
    let bytes = Arc::<[u8]>::from(bytes);
    let image = job.image.as_ref().filter(|_| !job.cookbook.group.settings.rdc);
    let read = |image| Code::read(&job.shown_source(), image, job.recipe.code_object_version, Arc::clone(&bytes));
    Ok(Built { code: image.map(read).transpose()?, bytes, inputs, stderr })
}

/// One problem for each limit that a kernel of `what` breaks.
pub(crate) fn over_budget(what: &str, code: &Code, budget: &BTreeMap<&'static str, u64>) -> Vec<String> {
    let used = |kernel: &Kernel, key: &str| match key {
        "vgprs" => kernel.vgprs(),
        "sgprs" => kernel.sgprs(),
        "lds-bytes" => kernel.lds_bytes(),
        "scratch-bytes" => kernel.scratch_bytes(),
        _ => kernel.spills(),
    };
    let pairs = code.object.kernels().iter().flat_map(|kernel| budget.iter().map(move |limit| (kernel, limit)));
    let problem = |(kernel, (key, limit)): (&Kernel, (&&str, &u64))| {
        let (target, value) = (&code.image.target, used(kernel, key));
        (value > *limit).then(|| {
            let name = shown(kernel.name());
            format!(
                "the kernel {name} of {what} is over budget on {target}: {key} is {value}, and the limit is {limit}\n\
                 help: lighten the kernel, or raise `budget.{key}`"
            )
        })
    };
    pairs.filter_map(problem).collect()
}
