//! All that we know of Cargo's directories: where builds share a cache, and where scripts ran.
//!
//! The command asks Cargo for them. A build script is told only its `OUT_DIR`, and finds its place
//! by the names in that path, since Cargo's layouts differ in their depth.

use std::path::{Path, PathBuf};

use crate::config::build_script::{BUILD, of_build_scripts};
use crate::config::{Config, Request, is_build_script};
use crate::error::Result;
use crate::sys::{Env, fs};

/// Our directory in the target directory. The command has a directory in it for each package.
const OWN_DIRECTORY: &str = "hip-build";

/// The directory of the cache in that one. No package's name starts with a dot.
const CACHE: &str = ".cache";

/// The file that keeps backup programs, and searches for sources, out of a directory.
pub(super) const CACHE_TAG: &str = "CACHEDIR.TAG";

/// The first line is what the standard for such files demands.
pub(super) const CACHE_TAG_TEXT: &str = "Signature: 8a477f597d28d172789f06886806bc55
# This file is a cache directory tag created by hip-build.
# For information about cache directory tags see https://bford.info/cachedir/
";

/// The directory below the target directory into which the command builds a package.
pub(super) fn of_package(request: &Request, config: &Config, env: &Env) -> PathBuf {
    // Only the last part of the name is used, so that no name can lead out of the directory.
    let package = Path::new(&config.package).file_name().unwrap_or_default();
    known_or_likely(request, config, env)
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

/// Tags Cargo's target and build directories, if writing to `path` would create them. Cargo tags
/// only a directory that it creates itself, so it would never make up for this.
pub(super) fn tag_before_writing(
    path: &Path,
    request: &Request,
    config: &Config,
    env: &Env,
) -> Result<()> {
    if is_build_script(env) {
        return Ok(());
    }
    let path = fs::normalized(&fs::absolute(path));
    for directory in named_by_cargo(request, config, env) {
        if path.starts_with(&directory) && !directory.exists() {
            fs::write(&directory.join(CACHE_TAG), CACHE_TAG_TEXT.as_bytes())?;
        }
    }
    Ok(())
}

/// Each directory in which Cargo has run the package's build script, for any profile and host.
///
/// They are sought where Cargo says that it builds, and above the `files` that it has made, since
/// a flag such as `--target-dir` leaves no trace in its configuration.
#[cfg(feature = "cli")]
pub(crate) fn directories_of_script(
    request: &Request,
    config: &Config,
    files: &[PathBuf],
    env: &Env,
) -> Vec<PathBuf> {
    let mut profiles = std::collections::BTreeSet::new();
    for root in named_by_cargo(request, config, env) {
        // The directory of a profile lies in the root, or with `--target` in that of a triple.
        for directory in fs::newest_first(&root, "") {
            profiles.extend(fs::newest_first(&directory, ""));
            profiles.insert(directory);
        }
    }
    for file in files {
        let file = fs::resolved(&fs::absolute(file));
        profiles.extend(file.ancestors().map(Path::to_owned));
    }

    let mut directories = Vec::new();
    for profile in profiles {
        for directory in fs::newest_first(&profile.join(BUILD), &config.package) {
            let name = directory.file_name().unwrap_or_default();
            if crate::config::build_script::is_named_for(&name.to_string_lossy(), &config.package) {
                directories.push(directory);
            }
        }
    }
    directories
}

/// The target directory, and the build directory if Cargo has named one.
fn named_by_cargo(request: &Request, config: &Config, env: &Env) -> Vec<PathBuf> {
    let mut directories = vec![known_or_likely(request, config, env)];
    directories.extend(request.build_directory.clone());
    directories
        .iter()
        .map(|directory| fs::normalized(&fs::absolute(directory)))
        .collect()
}

fn known_or_likely(request: &Request, config: &Config, env: &Env) -> PathBuf {
    known(request, env).unwrap_or_else(|| likely(&config.root))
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

/// The directory that holds all profiles of a build script's workspace. The script runs below
/// `PROFILE/build` of it, or below `TRIPLE/PROFILE/build` with `--target`.
fn around_out_dir(env: &Env) -> Option<PathBuf> {
    let scripts = of_build_scripts(env)?;
    let profile = scripts.parent()?;
    let parent = profile.parent()?;
    // A user may have named the target directory itself for a triple. But with `--target`, the
    // build script lies in a directory of the same profile, one level up.
    if parent.ends_with(env.unwatched("TARGET")?)
        && let Some(above) = parent.parent()
        && above.join(profile.file_name()?).join(BUILD).is_dir()
    {
        return Some(above.to_owned());
    }
    Some(parent.to_owned())
}
