//! Loads a fat binary with `hipModuleLoadData`, launches its kernel and checks the result.
//!
//! The HIP runtime is opened at run time, so the program builds and starts on a machine without
//! one.

mod hip;

use std::process::ExitCode;

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

const COUNT: u32 = 1000;

fn main() -> ExitCode {
    match run() {
        Ok(outcome) => {
            println!("{outcome}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<String, String> {
    let runtime = match hip::Runtime::open() {
        Ok(runtime) => runtime,
        Err(reason) => return Ok(format!("No HIP runtime, so nothing was launched: {reason}")),
    };
    if !runtime.has_gpu()? {
        return Ok("No AMD GPU, so nothing was launched: the HIP runtime finds no device".into());
    }

    let module = runtime.load(kernels::SQUARES.bytes()).map_err(|error| {
        let targets: Vec<_> = kernels::SQUARES
            .images()
            .iter()
            .map(hip_build_types::Image::target)
            .collect();
        format!(
            "{error}. The module is for {}; HIPBUILD_TARGETS=native builds for this GPU",
            targets.join(", ")
        )
    })?;
    // SAFETY: `squares` takes a buffer and its length, and writes nothing outside it.
    let squares = unsafe { module.fill(c"squares", COUNT) }?;
    match (0..COUNT)
        .zip(squares)
        .find(|(index, square)| index * index != *square)
    {
        Some((index, square)) => Err(format!("the GPU gave {square} as the square of {index}")),
        None => Ok(format!("The GPU computed {COUNT} squares correctly")),
    }
}
