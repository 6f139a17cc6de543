//! Adds to the settings in `Cargo.toml` what only a script can know.

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let generated = PathBuf::from(env::var("OUT_DIR")?).join("powers.cu");
    let powers = (2..=3).map(|exponent| format!("INSTANTIATE_POWER({exponent})\n"));
    let source: String = ["#include \"power.cuh\"\n".to_owned()]
        .into_iter()
        .chain(powers)
        .collect();
    fs::write(&generated, source)?;

    let block = if env::var_os("CARGO_FEATURE_LARGE_BLOCKS").is_some() {
        "1024"
    } else {
        "256"
    };

    let mut build = hip_build::Build::from_metadata();
    build
        .library("ops")
        .source(generated)
        .include("src/gpu")
        .define("BLOCK", block)
        .file_flag("src/gpu/activate.cu", "-fgpu-flush-denormals-to-zero");
    build.compile();
    Ok(())
}
