//! The system on which the host program runs, and the flags that only its code gets.

use super::Group;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::Env;

/// Refuses a Rust target for which a group cannot be built.
pub(crate) fn check_host(group: &Group, triple: &str) -> Result<()> {
    let architecture = triple.split('-').next().unwrap_or_default();
    // Device code takes the sizes of its types from the host, and has 64-bit pointers.
    let is_wide = (architecture.contains("64") && !architecture.starts_with("wasm")) || architecture == "s390x";
    let is_checked = architecture == "x86_64" || (architecture == "aarch64" && !triple.contains("-windows"));
    let cause = if !is_wide {
        format!("HIP does not run on {triple}: it needs a 64-bit host")
    } else if group.is_library && !is_checked {
        format!(
            "the library `{}` cannot be built for {triple}: only x86-64 and AArch64 ELF host code is supported",
            group.name
        )
    } else {
        return Ok(());
    };
    let fix = "put the group behind `required-features` that are off for this target, or set HIPBUILD_STUB=1";
    Err(Error::new(ErrorKind::Config, format!("{cause}\nhelp: {fix}")))
}

/// The flags for host code alone: MSVC's runtime as rustc links it, and `CXXFLAGS` in `cc`'s spellings.
pub(crate) fn host_flags(triple: &str, env: &Env) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    if triple.ends_with("-msvc") {
        let is_static =
            env.unwatched("CARGO_CFG_TARGET_FEATURE").is_some_and(|features| features.contains("crt-static"));
        flags.push(format!("-fms-runtime-lib={}", if is_static { "static" } else { "dll" }));
    }
    for (name, value) in env.for_target("CXXFLAGS", triple) {
        let unclosed =
            || Error::new(ErrorKind::Config, format!("{name} has a quote that is not closed: {value}\nhelp: close it"));
        flags.extend(shlex::split(&value).ok_or_else(unclosed)?);
    }
    // Distributions put -flto into CXXFLAGS. It would make the objects bitcode, which rustc's linker cannot take.
    flags.extend(flags.iter().any(|flag| flag.starts_with("-flto")).then(|| "-fno-lto".into()));
    Ok(flags)
}
