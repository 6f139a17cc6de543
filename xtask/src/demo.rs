//! `cargo xtask demo`: builds and runs `examples/demo`, installing a compiler first if there is
//! none.

use std::process::Command;

use crate::{Result, apt, process};

/// The clang releases that can build every GPU of the demo, the preferred one first.
const RELEASES: [u32; 4] = [22, 21, 20, 19];

const ADVICE: &str = "install clang 19 or newer and the lld of the same release (the packages \
                      `clang` and `lld` on Fedora, Arch, openSUSE and conda-forge), or set \
                      HIPBUILD_COMPILER to such a clang";

/// Runs the demo.
pub(crate) fn run() -> Result {
    if let Err(reason) = plan() {
        // A compiler that the user chose would stay in use, whatever is installed beside it.
        if ["HIPBUILD_COMPILER", "HIPCC", "HIP_CLANG_PATH"]
            .iter()
            .any(|name| std::env::var_os(name).is_some())
        {
            return Err(reason);
        }
        eprintln!("No compiler here can build the demo: {reason}\n");
        install_clang().map_err(|error| format!("{error}; {ADVICE}"))?;
    }
    process::run(process::cargo_in_examples().args(["run", "--package", "demo"]))
}

/// Plans the demo's build, which looks for a compiler just as its build script will.
fn plan() -> Result {
    let manifest = crate::repository().join("examples/demo/Cargo.toml");
    process::read(
        Command::new(std::env::current_exe()?)
            .args(["plan", "--manifest-path"])
            .arg(manifest),
    )?;
    Ok(())
}

fn install_clang() -> Result {
    if !apt::is_present() {
        return Err("this system has no apt".into());
    }
    eprintln!("Looking for clang and lld in apt's lists, to install them.");
    apt::update()?;
    let mut releases = RELEASES
        .iter()
        .map(|release| [format!("clang-{release}"), format!("lld-{release}")]);
    let [clang, lld] = releases
        .find(|packages| {
            packages
                .iter()
                .all(|package| apt::candidate(package, &[]).is_some())
        })
        .ok_or("apt has no recent clang")?;
    apt::install(&[&clang, &lld])
}
