//! Adding the cause and the cure to an error of the runtime, which gives only a number.

use crate::error::{Error, ErrorKind};
use crate::runtime::{Runtime, Status};
use crate::types::{Facts, Image, Module};

/// The ways in which HIP 6.3, 6.4 and 7.2 say that a fat binary has nothing for a device:
/// `hipErrorInvalidValue`, `hipErrorInvalidImage` and `hipErrorNoBinaryForGpu`.
const NO_IMAGE: [Status; 3] = [INVALID_VALUE, 200, 209];

/// `hipErrorInvalidValue`.
const INVALID_VALUE: Status = 1;

/// `hipErrorNotFound`.
const NOT_FOUND: Status = 500;

/// The runtime finds no GPU.
pub(crate) fn no_device(error: Error) -> Error {
    error.explained(
        ErrorKind::NoDevice,
        "help: if the machine has one, check HIP_VISIBLE_DEVICES and this user's access to the \
         driver; a runtime also passes over a chip that it does not know, so try another release \
         of HIP",
    )
}

/// A module did not load on a device.
pub(crate) fn not_loaded(error: Error, runtime: &Runtime, module: &Module, device: i32) -> Error {
    let is_about_images = NO_IMAGE.iter().any(|&status| error.status == Some(status));
    let (true, Ok(gpu), Ok(version)) =
        (is_about_images, runtime.name_of(device), runtime.version())
    else {
        return error;
    };
    let targets: Vec<_> = module.images().iter().map(Image::target).collect();
    let found = format!(
        "the GPU is {gpu}, the runtime is HIP {version}, and the images are for {}",
        targets.join(", ")
    );
    let help = match module.select(&gpu) {
        Err(no_image) => no_image.to_string(),
        Ok(image) => format!(
            "the image for {} is meant for this GPU, but this runtime does not load it; set \
             `min-hip = \"{version}\"` in [package.metadata.hip-build], or HIPBUILD_MIN_HIP, and \
             build again",
            image.target()
        ),
    };
    error.explained(ErrorKind::NoCode, format_args!("{found}\n  help: {help}"))
}

/// A loaded module did not give a kernel.
pub(crate) fn no_kernel(error: Error, runtime: &Runtime, kernel: Facts, device: i32) -> Error {
    let (Some(NOT_FOUND), Ok(gpu)) = (error.status, runtime.name_of(device)) else {
        return error;
    };
    match kernel.select(&gpu) {
        Err(reason) => error.explained(ErrorKind::NoCode, reason),
        Ok(_) => error,
    }
}

/// A loaded module did not give a variable, which its source defines for the GPU `defined_for`.
pub(crate) fn no_variable(error: Error, defined_for: &str) -> Error {
    if error.status != Some(NOT_FOUND) || defined_for.is_empty() {
        return error;
    }
    let reason = format!("the source defines it only for other GPUs, such as {defined_for}");
    error.explained(ErrorKind::NoCode, reason)
}

/// The runtime refused a launch that asked for this much dynamic shared memory.
pub(crate) fn not_launched(error: Error, kernel: Facts, shared_bytes: u32) -> Error {
    if shared_bytes == 0 || error.status != Some(INVALID_VALUE) {
        return error;
    }
    let line = format!(
        "the launch asks for {shared_bytes} bytes of shared memory beside the kernel's own {}; a \
         block of most GPUs can have 65536 in all",
        kernel.static_shared_bytes()
    );
    error.explained(ErrorKind::Runtime, line)
}
