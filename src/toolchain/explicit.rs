//! The variables that name a compiler or an installation.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::install::{RUNTIME_HEADER, has_device_libraries, has_headers};
use super::places;
use crate::config::Headers;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Env, fs};

/// A path, and the variable that gave it.
#[derive(Debug)]
pub(super) struct NamedPath {
    pub(super) path: PathBuf,
    pub(super) variable: &'static str,
}

/// The parts of a toolchain that the user has named in the environment.
#[derive(Debug, Default)]
pub(super) struct Explicit {
    pub(super) compiler: Option<NamedPath>,
    /// Whether the compiler is named without a directory, so that `PATH` says which it is.
    pub(super) compiler_is_on_path: bool,
    /// The root directories of installations. If HIP's headers are used, the first one has them.
    pub(super) roots: Vec<NamedPath>,
    /// The directory of the device libraries.
    pub(super) device_libraries: Option<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Explicit {
    /// Reads the variables that matter with these headers. One that leads nowhere gives an error or
    /// a warning, and is never ignored in silence.
    pub(super) fn read(env: &Env, headers: Headers) -> Result<Self> {
        let mut reader = VariableReader {
            env,
            explicit: Self::default(),
            errors: Vec::new(),
        };
        reader.read_compiler();
        match headers {
            Headers::Hip => {
                reader.read_roots(headers);
                reader.choose_root_for_headers();
                reader.check_platform();
                reader.read_device_libraries();
            }
            // With the built-in headers, an installation is only a place to look for a compiler.
            Headers::Builtin if reader.explicit.compiler.is_none() => reader.read_roots(headers),
            Headers::Builtin => {}
        }
        Error::if_any(ErrorKind::Toolchain, reader.errors)?;
        Ok(reader.explicit)
    }

    /// Whether `ROCM_PATH` or `HIP_PATH` names an installation.
    pub(super) fn names_installation(&self) -> bool {
        !self.roots.is_empty()
    }
}

/// Fills in an [`Explicit`], and collects the errors so that all are reported at once.
struct VariableReader<'a> {
    env: &'a Env,
    explicit: Explicit,
    errors: Vec<Problem>,
}

impl VariableReader<'_> {
    /// Takes the compiler from the first of its three variables that is set.
    fn read_compiler(&mut self) {
        for variable in ["HIPBUILD_COMPILER", "HIPCC"] {
            if let Some(program) = self.env.get(variable) {
                self.explicit.compiler_is_on_path = Path::new(&program).components().count() == 1;
                match self.env.which(&program) {
                    Some(path) => self.set_compiler(&path, variable),
                    None => self.error(variable, program, "which is not a program that can be run"),
                }
                return;
            }
        }
        let variable = "HIP_CLANG_PATH";
        if let Some(directory) = self.env.get(variable) {
            match places::clang_in(Path::new(&directory)) {
                Some(path) => self.set_compiler(&path, variable),
                None => self.error(variable, directory, "which has no clang"),
            }
        }
    }

    fn set_compiler(&mut self, path: &Path, variable: &'static str) {
        let path = fs::absolute(path);
        self.explicit.compiler = Some(NamedPath { path, variable });
    }

    /// Reads the variables that name an installation. A directory that does not exist is an error
    /// only if the headers are to come from it.
    fn read_roots(&mut self, headers: Headers) {
        for variable in ["ROCM_PATH", "HIP_PATH"] {
            let Some(path) = self.env.path(variable) else {
                continue;
            };
            if path.is_dir() {
                self.explicit.roots.push(NamedPath { path, variable });
                continue;
            }
            let problem = wrong_value(variable, path.native(), "which does not exist");
            match headers {
                Headers::Hip => self.errors.push(problem),
                Headers::Builtin => self.explicit.warnings.push(problem.to_string()),
            }
        }
    }

    /// Puts a root that has HIP's headers first. It is an error if none has them, and a warning if
    /// the other root does not lead to the same headers.
    fn choose_root_for_headers(&mut self) {
        let roots = &mut self.explicit.roots;
        roots.sort_by_key(|root| !has_headers(&root.path));
        let Some(chosen) = roots.first() else {
            return;
        };
        if !has_headers(&chosen.path) {
            let objection = format!("which has no {RUNTIME_HEADER}");
            let problem = wrong_value(chosen.variable, chosen.path.native(), &objection);
            self.errors.push(problem);
        } else if let Some(other) = roots.get(1)
            && !have_same_headers(&chosen.path, &other.path)
        {
            let objection = format!("but the headers come from {}", chosen.variable);
            let problem = wrong_value(other.variable, other.path.native(), &objection);
            self.explicit.warnings.push(problem.to_string());
        }
    }

    /// Refuses a `HIP_PLATFORM` other than `amd` and its old name, `hcc`.
    fn check_platform(&mut self) {
        let variable = "HIP_PLATFORM";
        if let Some(platform) = self.env.get(variable)
            && !matches!(platform.as_str(), "amd" | "hcc")
        {
            self.error(variable, platform, "but hip-build compiles for `amd` only");
        }
    }

    /// Takes the first directory in `HIP_DEVICE_LIB_PATH` that has device libraries.
    fn read_device_libraries(&mut self) {
        let variable = "HIP_DEVICE_LIB_PATH";
        let Some(directories) = self.env.get(variable) else {
            return;
        };
        self.explicit.device_libraries = std::env::split_paths(&directories)
            .map(fs::absolute)
            .find(|directory| has_device_libraries(directory));
        if self.explicit.device_libraries.is_none() {
            self.error(
                variable,
                directories,
                "which has no device libraries (ocml.bc)",
            );
        }
    }

    fn error(&mut self, variable: &str, value: impl Display, objection: &str) {
        self.errors.push(wrong_value(variable, value, objection));
    }
}

/// Whether two roots lead to the same headers, once symlinks are resolved.
fn have_same_headers(root: &Path, other_root: &Path) -> bool {
    fs::resolved(&root.join(RUNTIME_HEADER)) == fs::resolved(&other_root.join(RUNTIME_HEADER))
}

/// The problem of a variable whose value cannot be used. `objection` is the end of the sentence.
fn wrong_value(variable: &str, value: impl Display, objection: &str) -> Problem {
    Problem::new(format!("{variable} is set to `{value}`, {objection}"))
        .with_help(format!("correct {variable}, or unset it"))
}
