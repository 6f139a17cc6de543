//! The system on which the host program runs.

use super::Group;
use crate::error::{Error, ErrorKind, Problem, Result};

/// Refuses a Rust target for which a group cannot be built.
pub(crate) fn check_host(group: &Group, triple: &str) -> Result<()> {
    let architecture = triple.split('-').next().unwrap_or_default();
    // Device code takes the sizes of its types from the host, and has 64-bit pointers.
    let is_wide = (architecture.contains("64") && !architecture.starts_with("wasm")) || architecture == "s390x";
    let is_checked = architecture == "x86_64" || (architecture == "aarch64" && !triple.contains("-windows"));
    let cause = if !is_wide {
        format!("HIP does not run on {triple}: it needs a 64-bit host")
    } else if group.kind.is_library() && !is_checked {
        format!(
            "the library `{}` cannot be built for {triple}: only x86-64 and AArch64 ELF host code is supported",
            group.name
        )
    } else {
        return Ok(());
    };
    let fix = "put the group behind `required-features` that are off for this target, or set HIPBUILD_STUB=1";
    Err(Error::new(ErrorKind::Config, Problem::new(cause).with_help(fix)))
}
