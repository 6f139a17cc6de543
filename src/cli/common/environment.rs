//! The environment with some variables left out.

use crate::sys::Env;

/// The variables that turn every group into a stub.
pub(crate) const STUB_VARIABLES: [&str; 2] = ["HIPBUILD_STUB", "DOCS_RS"];

/// This process's environment without [`STUB_VARIABLES`], for the commands that are about a real
/// build.
pub(crate) fn env_without_stub_variables() -> Env {
    without_variables(&Env::of_process(), &STUB_VARIABLES)
}

/// A copy of `env` that lacks the variables in `removed`.
pub(crate) fn without_variables(env: &Env, removed: &[&str]) -> Env {
    let mut kept = Vec::new();
    for (name, value) in env.all() {
        if !removed.iter().any(|removed_name| name == removed_name) {
            kept.push((name, value));
        }
    }
    Env::new(kept)
}
