//! The variables that name a compiler or an installation.

use std::path::{Path, PathBuf};

use super::install::has_headers;
use super::places;
use crate::config::Headers;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Env, fs};

/// A path, and the variable that gave it.
type Named = (PathBuf, &'static str);

/// What the environment names.
#[derive(Debug, Default)]
pub(super) struct Explicit {
    pub(super) compiler: Option<Named>,
    /// The first has the headers.
    pub(super) roots: Vec<Named>,
    pub(super) device_libraries: Option<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Explicit {
    /// Reads the variables. One that leads nowhere is named, and never passed over in silence.
    pub(super) fn read(env: &Env, headers: Headers) -> Result<Self> {
        let (mut explicit, mut problems) = (Self::default(), Vec::new());
        let stale = |name: &str, value: &dyn std::fmt::Display, fault: &str| {
            Problem::new(format!("{name} is set to `{value}`, {fault}"))
                .with_help(format!("correct {name}, or unset it"))
        };
        let mut given = ["HIPBUILD_COMPILER", "HIPCC", "HIP_CLANG_PATH"]
            .into_iter()
            .filter_map(|it| Some((it, env.get(it)?)));
        if let Some((name, value)) = given.next() {
            let is_directory = name == "HIP_CLANG_PATH";
            match if is_directory {
                places::clang_in(Path::new(&value))
            } else {
                env.which(&value)
            } {
                Some(path) => explicit.compiler = Some((fs::absolute(path), name)),
                None if is_directory => problems.push(stale(name, &value, "which has no clang")),
                None => problems.push(stale(
                    name,
                    &value,
                    "which is not a program that can be run",
                )),
            }
        }
        if headers == Headers::Builtin && explicit.compiler.is_some() {
            return Ok(explicit);
        }

        for name in ["ROCM_PATH", "HIP_PATH"] {
            let Some(root) = env.path(name) else { continue };
            if root.is_dir() {
                explicit.roots.push((root, name));
            } else if headers == Headers::Builtin {
                explicit
                    .warnings
                    .push(stale(name, &root.display(), "which does not exist").to_string());
            } else {
                problems.push(stale(name, &root.display(), "which does not exist"));
            }
        }
        if headers == Headers::Hip {
            explicit.roots.sort_by_key(|root| !has_headers(&root.0));
            let header = |root: &Path| fs::resolved(&root.join("include/hip/hip_runtime.h"));
            match explicit.roots.as_slice() {
                [(root, name), ..] if !has_headers(root) => {
                    problems.push(stale(
                        name,
                        &root.display(),
                        "which has no include/hip/hip_runtime.h",
                    ));
                }
                [(used, chosen), (other, name)] if header(used) != header(other) => {
                    explicit.warnings.push(
                        stale(
                            name,
                            &other.display(),
                            &format!("but the headers come from {chosen}"),
                        )
                        .to_string(),
                    );
                }
                _ => {}
            }
            if let Some(platform) = env
                .get("HIP_PLATFORM")
                .filter(|it| !["amd", "hcc"].contains(&it.as_str()))
            {
                problems.push(stale(
                    "HIP_PLATFORM",
                    &platform,
                    "but hip-build compiles for `amd` only",
                ));
            }
            if let Some(paths) = env.get("HIP_DEVICE_LIB_PATH") {
                explicit.device_libraries = std::env::split_paths(&paths)
                    .map(fs::absolute)
                    .find(|it| it.join("ocml.bc").is_file());
                if explicit.device_libraries.is_none() {
                    problems.push(stale(
                        "HIP_DEVICE_LIB_PATH",
                        &paths,
                        "which has no device libraries (ocml.bc)",
                    ));
                }
            }
        }
        Error::if_any(ErrorKind::Toolchain, problems).map(|()| explicit)
    }
}
