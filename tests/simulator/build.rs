//! Builds the two parts that run in other processes: the preloaded library and the call server.
//!
//! Cargo has no stable way for a library to depend on a program, so both are compiled here.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

const INTERPOSER: &str = "src/interpose.c";
const CALL_SERVER: &str = "src/bin/call_server.rs";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={INTERPOSER}");
    println!("cargo::rerun-if-changed={CALL_SERVER}");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut c_compiler = cc::Build::new().try_get_compiler()?.to_command();
    c_compiler.args(["-shared", "-Wno-unused-parameter", INTERPOSER, "-o"]);
    run(c_compiler.arg(out_dir.join("interpose.so")))?;

    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["--edition=2024", CALL_SERVER, "-o"]);
    run(rustc.arg(out_dir.join("call-server")))
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    if !command.status()?.success() {
        return Err(format!("{} failed", command.get_program().display()).into());
    }
    Ok(())
}
