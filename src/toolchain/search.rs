//! Turning a candidate into a toolchain, by probing its compiler and reading its installation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::candidates::{self, Candidate, Requirements};
use super::compiler::Compiler;
use super::definition::Toolchain;
use super::errors::{HOW_TO_INSTALL, toolchain_error};
use super::explicit::Explicit;
use super::hipcc::{HipccCommand, is_hipcc};
use super::install::{HipInstallation, has_headers};
use super::places;
use super::probe::Prober;
use crate::config::Headers;
use crate::error::{Problem, Result};
use crate::lists::distinct;
use crate::path_text::PathText;
use crate::sys::Digest;

/// The candidates for a toolchain, and what it takes to examine them.
pub(crate) struct Search<'a> {
    headers: Headers,
    system: Option<&'a Path>,
    prober: Prober<'a>,
    explicit: Explicit,
    /// The preferred candidate comes first.
    pub(crate) candidates: Vec<Candidate>,
}

impl<'a> Search<'a> {
    /// Reads the variables and lists the candidates.
    pub(crate) fn new(requirements: Requirements<'a>, prober: Prober<'a>) -> Result<Self> {
        let explicit = Explicit::read(prober.env, requirements.headers)?;
        let candidates = candidates::list(requirements, &explicit, prober)?;
        Ok(Self {
            headers: requirements.headers,
            system: requirements.system,
            prober,
            explicit,
            candidates,
        })
    }

    /// The toolchain of a candidate. It is an error if its parts do not work together.
    #[cfg(feature = "cli")]
    pub(crate) fn open(&self, candidate: &Candidate) -> Result<Toolchain> {
        let toolchain = self.toolchain_of(candidate)?;
        match super::fitness::problem_with(&toolchain, self.prober)? {
            Some(problem) => Err(toolchain_error(problem)),
            None => Ok(toolchain),
        }
    }

    /// The toolchain of a candidate, whether or not its parts work together.
    pub(super) fn toolchain_of(&self, candidate: &Candidate) -> Result<Toolchain> {
        let hipcc = if is_hipcc(&candidate.compiler) {
            Some(HipccCommand::probe(&candidate.compiler, self.prober)?)
        } else {
            None
        };
        let clang = match &hipcc {
            Some(command) => &command.clang,
            None => &candidate.compiler,
        };
        let mut found_through = self.programs_leading_to(candidate);
        let compiler = match places::clang_behind_amd_launcher(clang) {
            Some(real_clang) => {
                found_through.push(clang.clone());
                Compiler::probe(&real_clang, self.prober)?
            }
            None => Compiler::probe(clang, self.prober)?,
        };

        let hip = match self.headers {
            Headers::Builtin => None,
            Headers::Hip => {
                let root = installation_root(candidate, hipcc.as_ref())?;
                let directories = self.device_library_directories(&root, &compiler, hipcc.as_ref());
                Some(HipInstallation::read(&root, &directories)?)
            }
        };
        let id = Digest::of_all([&compiler.version, &compiler.triple, &compiler.fingerprint])
            .with(self.prober.hash_of_clang_variables());
        Ok(Toolchain {
            compiler,
            hipcc: hipcc.map(|command| (candidate.compiler.clone(), command.flags)),
            hip,
            why: self.reason_for_choice(),
            id,
            warnings: self.explicit.warnings.clone(),
            found_through,
            is_picked_by_path: self.is_picked_by_path(candidate),
            learned: BTreeMap::new(),
        })
    }

    /// The directories that may hold the device libraries of the installation at `root`, the
    /// preferred one first.
    fn device_library_directories(
        &self,
        root: &Path,
        compiler: &Compiler,
        hipcc: Option<&HipccCommand>,
    ) -> Vec<PathBuf> {
        if let Some(directory) = &self.explicit.device_libraries {
            return vec![directory.clone()];
        }
        let mut roots = vec![root.to_owned()];
        roots.extend(self.explicit.roots.iter().map(|named| named.path.clone()));
        let mut directories =
            places::device_library_directories(&distinct(roots), &compiler.resource_directory);

        if let Some(hipcc) = hipcc
            && let Some(directory) = &hipcc.device_libraries
        {
            // What hipcc says comes first, unless the user has named an installation.
            if self.explicit.names_installation() {
                directories.push(directory.clone());
            } else {
                directories.insert(0, directory.clone());
            }
        }
        directories
    }

    /// Why a toolchain of this search is chosen, as `doctor` shows it.
    fn reason_for_choice(&self) -> String {
        let for_compiler = match &self.explicit.compiler {
            Some(compiler) => format!("{} names the compiler", compiler.variable),
            None => "the first compiler found that builds the most of the targets".to_owned(),
        };
        if self.headers == Headers::Hip
            && let Some(root) = self.explicit.roots.first()
        {
            return format!("{for_compiler}; {} names the installation", root.variable);
        }
        for_compiler
    }

    /// Whether a variable names the candidate's compiler without a directory, or `PATH` led to the
    /// candidate through a directory that the search would not have tried by itself.
    fn is_picked_by_path(&self, candidate: &Candidate) -> bool {
        let mut programs = self.programs_leading_to(candidate);
        match &self.explicit.compiler {
            Some(_) if self.explicit.compiler_is_on_path => return true,
            Some(_) => {}
            None => programs.push(candidate.compiler.clone()),
        }
        let on_path = self.prober.env.path_directories();
        let mut directories = programs.iter().filter_map(|program| program.parent());
        directories.any(|directory| {
            on_path.iter().any(|listed| listed == directory)
                && !places::is_usual_program_directory(directory, self.system)
        })
    }

    /// The programs on `PATH` through which a candidate's installation was found. The candidate's
    /// own paths have their symlinks resolved, so they would not show that a link has changed.
    fn programs_leading_to(&self, candidate: &Candidate) -> Vec<PathBuf> {
        if self.explicit.names_installation() {
            return Vec::new();
        }
        let mut programs = Vec::new();
        for program in places::hip_programs_on_path(self.prober.env) {
            let Some(root) = places::installation_containing(&program) else {
                continue;
            };
            let led_to_compiler =
                self.explicit.compiler.is_none() && candidate.compiler.starts_with(&root);
            let led_to_root = candidate.root == Some(root);
            if led_to_compiler || led_to_root {
                programs.push(program);
            }
        }
        programs
    }
}

/// The root of a candidate's installation: its own, or else one that its hipcc names, or else the
/// one in which its compiler lies.
fn installation_root(candidate: &Candidate, hipcc: Option<&HipccCommand>) -> Result<PathBuf> {
    if let Some(root) = &candidate.root {
        return Ok(root.clone());
    }
    if let Some(hipcc) = hipcc
        && let Some(root) = hipcc.roots.iter().find(|root| has_headers(root))
    {
        return Ok(root.clone());
    }
    if let Some(root) = places::installation_containing(&candidate.compiler) {
        return Ok(root);
    }
    let compiler = candidate.compiler.native();
    let problem = Problem::new(format!("{compiler} has no HIP headers"));
    Err(toolchain_error(problem.with_help(HOW_TO_INSTALL)))
}
