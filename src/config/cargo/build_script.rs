//! Telling a build script from any other program that builds, and finding where Cargo runs it.

use std::path::{Path, PathBuf};

use crate::sys::{Env, fs};

/// Cargo's directory, in that of each profile, for the output of build scripts.
pub(crate) const BUILD: &str = "build";

/// Whether these are the variables that Cargo gives to a build script.
pub(crate) fn is_build_script(env: &Env) -> bool {
    ["OUT_DIR", "TARGET", "HOST"]
        .iter()
        .all(|name| env.unwatched(name).is_some())
}

/// The directory in which Cargo keeps the output of all build scripts of this profile, if this is
/// one of them. Other build systems set `OUT_DIR` too, and what lies above theirs is not ours.
pub(crate) fn of_build_scripts(env: &Env) -> Option<PathBuf> {
    if !is_build_script(env) {
        return None;
    }
    let out_dir = fs::normalized(&fs::absolute(env.unwatched("OUT_DIR")?));
    let package = env.unwatched("CARGO_PKG_NAME")?;
    build_directory_above(&out_dir, &package).map(Path::to_owned)
}

/// The `build` in a path such as `build/PACKAGE-HASH/out` or `build/PACKAGE/HASH/out`.
fn build_directory_above<'a>(out_dir: &'a Path, package: &str) -> Option<&'a Path> {
    let mut has_hash = false;
    for directory in out_dir.ancestors() {
        let name = directory.file_name()?.to_str()?;
        has_hash |= name.rsplit('-').next().is_some_and(is_hash);
        let parent = directory.parent()?;
        if has_hash && parent.ends_with(BUILD) && is_named_for(name, package) {
            return Some(parent);
        }
    }
    None
}

/// Whether an entry of `build` is this package's, and not that of one whose name starts alike.
pub(crate) fn is_named_for(name: &str, package: &str) -> bool {
    let Some(rest) = name.strip_prefix(package) else {
        return false;
    };
    rest.is_empty() || rest.strip_prefix('-').is_some_and(is_hash)
}

/// Whether this is a hash by which Cargo tells the builds of a package apart.
fn is_hash(word: &str) -> bool {
    word.len() == 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cargos_layouts_lead_to_the_directory_of_build_scripts() {
        for (package, out_dir, expected) in [
            ("my-ops", "t/build/my-ops-HASH/out", Some("t/build")),
            ("my-ops", "t/build/my-ops/HASH/out", Some("t/build")),
            ("my-ops", "t/build/my-ops/HASH/run/out", Some("t/build")),
            ("build", "build/build/build/HASH/out", Some("build/build")),
            ("my", "t/build/my-ops-HASH/out", None),
            ("my-ops", "t/build/my-ops-1/out", None),
            ("my-ops", "t/build/my-ops/out", None),
            ("my-ops", "t/build/my-ops.out", None),
            ("my-ops", "/out", None),
        ] {
            let out_dir = PathBuf::from(out_dir.replace("HASH", "0123456789abcdef"));
            let found = build_directory_above(&out_dir, package);
            assert_eq!(
                found,
                expected.map(Path::new),
                "{}",
                out_dir.to_string_lossy()
            );
        }
    }
}
