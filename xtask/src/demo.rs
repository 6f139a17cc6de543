//! `cargo xtask demo`: builds and runs `examples/demo`, installing a compiler first if there is
//! none.

use std::process::Command;

use crate::{Result, apt, process};

/// The clang releases that can build every GPU of the demo, the preferred one first.
const RELEASES: [u32; 4] = [22, 21, 20, 19];

/// The variables with which a user chooses a compiler.
const COMPILER_VARIABLES: [&str; 3] = ["HIPBUILD_COMPILER", "HIPCC", "HIP_CLANG_PATH"];

/// What to do when no compiler can be installed automatically.
const ADVICE: &str = "install clang 19 or newer and the lld of the same release (the packages \
                      `clang` and `lld` on Fedora, Arch, openSUSE and conda-forge), or set \
                      HIPBUILD_COMPILER to such a clang";

/// Runs the demo.
pub(crate) fn run() -> Result {
    if let Err(reason) = check_compiler() {
        // A compiler that the user chose would stay in use, whatever is installed beside it.
        if user_chose_compiler() {
            return Err(reason);
        }
        eprintln!("No compiler here can build the demo: {reason}\n");
        install_clang().map_err(|error| format!("{error}; {ADVICE}"))?;
    }
    process::run(process::cargo_in_examples().args(["run", "--package", "demo"]))
}

/// Checks that some compiler can build the demo. It runs `cargo hip-build plan`, which looks for
/// one just as the demo's build script will.
fn check_compiler() -> Result {
    let manifest = crate::repository().join("examples/demo/Cargo.toml");
    // This program passes the commands that it does not know on to `cargo hip-build`.
    let mut plan = Command::new(std::env::current_exe()?);
    plan.args(["plan", "--manifest-path"]).arg(manifest);
    process::read(&mut plan)?;
    Ok(())
}

fn user_chose_compiler() -> bool {
    COMPILER_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}

/// Installs the first of the [`RELEASES`] for which apt has both clang and lld.
fn install_clang() -> Result {
    if !apt::is_present() {
        return Err("this system has no apt".into());
    }
    eprintln!("Looking for clang and lld in apt's lists, to install them.");
    apt::update()?;
    for release in RELEASES {
        let clang = format!("clang-{release}");
        let lld = format!("lld-{release}");
        if apt::is_available(&clang) && apt::is_available(&lld) {
            return apt::install(&[&clang, &lld]);
        }
    }
    Err("apt has no recent clang".into())
}
