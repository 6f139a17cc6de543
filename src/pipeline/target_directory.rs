//! Finding Cargo's target directory, in which all builds of a workspace share one cache.

use std::path::{Path, PathBuf};

use crate::config::{Config, Request, is_build_script};
use crate::sys::{Env, fs};

/// Our directory in the target directory. The command has a directory in it for each package.
const OWN_DIRECTORY: &str = "hip-build";

/// The directory of the cache in that one. No package's name starts with a dot.
const CACHE: &str = ".cache";

/// The directory below the target directory into which the command builds a package.
pub(super) fn of_package(request: &Request, config: &Config, env: &Env) -> PathBuf {
    // Only the last part of the name is used, so that no name can lead out of the directory.
    let package = Path::new(&config.package).file_name().unwrap_or_default();
    known(request, env)
        .unwrap_or_else(|| likely(&config.root))
        .join(OWN_DIRECTORY)
        .join(package)
}

/// The directory in which builds keep their caches, if the target directory can be found.
pub(super) fn cache_in(request: &Request, config: &Config, env: &Env) -> Option<PathBuf> {
    let directory = if is_build_script(env) {
        around_out_dir(env)?
    } else {
        let named = request.build_directory.clone().or(known(request, env));
        if request.out_dir.is_some() {
            // Whoever names an output directory does not expect another one to appear.
            named.filter(|directory| directory.is_dir())?
        } else {
            named.unwrap_or_else(|| likely(&config.root))
        }
    };
    let cache = directory.join(OWN_DIRECTORY).join(CACHE);
    Some(fs::normalized(&fs::absolute(cache)))
}

/// The target directory that Cargo or its variable has named.
fn known(request: &Request, env: &Env) -> Option<PathBuf> {
    let of_variable = env
        .unwatched("CARGO_TARGET_DIR")
        .filter(|value| !value.is_empty());
    request
        .target_directory
        .clone()
        .or(of_variable.map(PathBuf::from))
}

/// Where the target directory is by default, for a package of which Cargo cannot be asked.
fn likely(package: &Path) -> PathBuf {
    locked_workspace(package).unwrap_or(package).join("target")
}

/// The nearest directory with a `Cargo.lock`, from `start` upwards.
pub(crate) fn locked_workspace(start: &Path) -> Option<&Path> {
    start
        .ancestors()
        .find(|directory| directory.join("Cargo.lock").is_file())
}

/// The target directory of a build script. Cargo does not name it, but `OUT_DIR` is in a directory
/// `PROFILE/build` of it, or in `TRIPLE/PROFILE/build` with `--target`.
fn around_out_dir(env: &Env) -> Option<PathBuf> {
    let out_dir = PathBuf::from(env.unwatched("OUT_DIR")?);
    let package = env.unwatched("CARGO_PKG_NAME")?;
    let profile = profile_directory(&out_dir, &package)?;
    let parent = profile.parent()?;
    // A user may have named the target directory itself for a triple. But with `--target`, the
    // build script lies in a directory of the same profile, one level up.
    if parent.ends_with(env.unwatched("TARGET")?)
        && let Some(above) = parent.parent()
        && above.join(profile.file_name()?).join("build").is_dir()
    {
        return Some(above.to_owned());
    }
    Some(parent.to_owned())
}

/// What comes before `build/PACKAGE-HASH/out`, or before `build/PACKAGE/HASH/out` of Cargo's newer
/// layout. Other build systems set `OUT_DIR` too, and what lies above theirs is not ours to write.
fn profile_directory<'a>(out_dir: &'a Path, package: &str) -> Option<&'a Path> {
    let name = out_dir.parent()?.file_name()?.to_str()?;
    let hash = name.rsplit('-').next()?;
    if hash.len() != 16 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    if out_dir.ends_with(format!("build/{package}-{hash}/out")) {
        out_dir.ancestors().nth(3)
    } else if out_dir.ends_with(format!("build/{package}/{hash}/out")) {
        out_dir.ancestors().nth(4)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cargos_layouts_lead_to_a_profile() {
        for (out_dir, profile) in [
            ("t/debug/build/my-ops-0123456789abcdef/out", Some("t/debug")),
            ("t/fast/build/my-ops/0123456789abcdef/out", Some("t/fast")),
            ("t/debug/build/other-0123456789abcdef/out", None),
            ("t/debug/build/my-ops-1/out", None),
            ("target/build/my-ops.out", None),
            ("/out", None),
        ] {
            let found = profile_directory(Path::new(out_dir), "my-ops");
            assert_eq!(found, profile.map(Path::new), "{out_dir}");
        }
    }
}
