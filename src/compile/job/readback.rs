//! Reading each output back, and checking that it is what was planned, before it is used or cached.

use std::sync::Arc;

use crate::bundle::{CodeObject, registered_names};
use crate::cxx::symbol;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::Image;

/// The first bytes of LLVM bitcode.
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// A code object that has the target, version and wave size of its planned image.
#[derive(Clone, Debug)]
pub(crate) struct CompiledImage {
    pub(crate) image: Image,
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) object: Arc<CodeObject>,
}

impl CompiledImage {
    /// Checks a code object against its image. `what` names its source in messages.
    pub(crate) fn read(what: &str, image: &Image, version: u32, bytes: Arc<[u8]>) -> Result<Self> {
        match planned_object(&bytes, image, version) {
            Ok(object) => Ok(Self {
                image: image.clone(),
                bytes,
                object: Arc::new(object),
            }),
            Err(fault) => Err(not_as_planned(
                &format!("the image of {what} for {}", image.target),
                &fault,
            )),
        }
    }
}

/// The code object in `bytes`, or how it differs from its plan.
fn planned_object(bytes: &[u8], image: &Image, version: u32) -> Result<CodeObject, String> {
    let object = CodeObject::parse(bytes).map_err(|error| error.to_string())?;
    if *object.target() != image.target {
        return Err(format!("its target is {}", object.target()));
    }
    if object.version() != version {
        return Err(format!(
            "its code object version is {}, not {version}",
            object.version()
        ));
    }
    for kernel in object.kernels() {
        if kernel.wave_size() != image.wave_size() {
            let name = symbol::shown(kernel.name());
            return Err(format!(
                "the kernel {name} has wave size {}, not {}",
                kernel.wave_size(),
                image.wave_size()
            ));
        }
    }
    Ok(object)
}

/// Checks that relocatable device code is bitcode. Its target is checked after the device link.
pub(super) fn check_bitcode(job: &str, bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(BITCODE_MAGIC) {
        return Ok(());
    }
    Err(not_as_planned(
        &format!("the relocatable code of {job}"),
        "it is not LLVM bitcode",
    ))
}

/// Checks that a description of types is LLVM IR as text, and has debug information.
pub(super) fn check_ir_text(job: &str, bytes: &[u8]) -> Result<()> {
    if String::from_utf8_lossy(bytes).contains("\n!llvm.dbg.cu = ") {
        return Ok(());
    }
    Err(not_as_planned(
        &format!("the output of {job}"),
        "it is not LLVM IR with debug information",
    ))
}

/// Checks that we can list the kernels and variables that a host object registers, as the host
/// checks must.
pub(crate) fn check_host_object(source: &str, bytes: &[u8]) -> Result<()> {
    match registered_names(bytes) {
        Ok(_) => Ok(()),
        Err(fault) => Err(not_as_planned(
            &format!("the host object of {source}"),
            &fault.to_string(),
        )),
    }
}

/// The error for an output that fails one of these checks.
fn not_as_planned(output: &str, fault: &str) -> Error {
    let problem = Problem::new(format!("{output} is not what was planned: {fault}"))
        .with_help("look for a flag, an attribute or a compiler wrapper that changes it");
    Error::new(ErrorKind::Check, problem)
}
