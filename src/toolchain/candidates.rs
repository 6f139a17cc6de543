//! Listing the pairs of a compiler and a HIP installation that are worth a try. No compiler is run
//! here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::errors::{HOW_TO_INSTALL, toolchain_error};
use super::explicit::Explicit;
use super::hipcc::is_hipcc;
use super::install::{RUNTIME_HEADER, has_headers};
use super::places;
use super::probe::Prober;
use crate::config::Headers;
use crate::error::{Error, Problem, Result};
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::sys::{Env, fs};
use crate::target::Target;

/// What a toolchain is needed for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirements<'a> {
    pub(crate) headers: Headers,
    pub(crate) targets: &'a [Target],
    /// The directory below which `opt` and `usr` are searched, if any.
    pub(crate) system: Option<&'a Path>,
}

/// A compiler and an installation that may go together.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Candidate {
    /// A clang or a hipcc.
    pub(crate) compiler: PathBuf,
    /// The root directory of the installation. There is none if the built-in headers are used, or
    /// if the compiler is a hipcc that is to be asked for its own.
    pub(crate) root: Option<PathBuf>,
    /// Whether the compiler was only found on the machine, so that nothing says that it belongs to
    /// the installation.
    pub(super) is_guess: bool,
}

impl Candidate {
    fn without_root(compiler: &Path) -> Self {
        Self {
            compiler: compiler.to_owned(),
            root: None,
            is_guess: false,
        }
    }

    fn with_root(compiler: &Path, root: &Path) -> Self {
        Self {
            compiler: compiler.to_owned(),
            root: Some(root.to_owned()),
            is_guess: false,
        }
    }
}

/// The candidates, in the order in which they are to be tried.
///
/// It is an error if HIP's headers are needed and there is no installation to take them from.
pub(super) fn list(
    requirements: Requirements<'_>,
    explicit: &Explicit,
    prober: Prober<'_>,
) -> Result<Vec<Candidate>> {
    let system = requirements.system;
    let candidates = match (requirements.headers, &explicit.compiler) {
        (Headers::Builtin, Some(compiler)) => vec![Candidate::without_root(&compiler.path)],
        (Headers::Builtin, None) => for_builtin_headers(system, explicit, prober),
        (Headers::Hip, Some(compiler)) => {
            for_hip_headers_and_compiler(&compiler.path, system, explicit, prober)?
        }
        (Headers::Hip, None) => for_hip_headers(system, explicit, prober)?,
    };
    Ok(without_repeats(candidates))
}

/// Every compiler that can be found: the clangs of installations, then the standalone clangs, and
/// last a standalone hipcc.
fn for_builtin_headers(
    system: Option<&Path>,
    explicit: &Explicit,
    prober: Prober<'_>,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for root in possible_roots(system, explicit, prober) {
        for compiler in places::compilers_in(&root) {
            if !is_hipcc(&compiler) {
                candidates.push(Candidate::without_root(&compiler));
            }
        }
    }
    for clang in places::standalone_clangs(system, prober.env) {
        candidates.push(Candidate::without_root(&clang));
    }
    if let Some(hipcc) = standalone_hipcc(prober.env) {
        candidates.push(Candidate::without_root(&hipcc));
    }
    candidates
}

/// The compiler that the user named, with each installation that it may use.
fn for_hip_headers_and_compiler(
    compiler: &Path,
    system: Option<&Path>,
    explicit: &Explicit,
    prober: Prober<'_>,
) -> Result<Vec<Candidate>> {
    let roots = possible_roots(system, explicit, prober);
    if is_hipcc(compiler) && !explicit.names_installation() {
        return Ok(vec![Candidate::without_root(compiler)]);
    }
    let mut candidates = Vec::new();
    for root in &roots {
        if has_headers(root) {
            candidates.push(Candidate::with_root(compiler, root));
        }
    }
    if candidates.is_empty() {
        return Err(no_installation(&roots));
    }
    Ok(candidates)
}

/// Every installation with its own compilers, and then every installation with the standalone ones.
fn for_hip_headers(
    system: Option<&Path>,
    explicit: &Explicit,
    prober: Prober<'_>,
) -> Result<Vec<Candidate>> {
    let roots = possible_roots(system, explicit, prober);
    let installations: Vec<_> = roots.iter().filter(|root| has_headers(root)).collect();
    let hipcc = standalone_hipcc(prober.env);
    if installations.is_empty() && hipcc.is_none() {
        return Err(no_installation(&roots));
    }

    let mut candidates = Vec::new();
    let mut standalone_compilers = places::standalone_clangs(system, prober.env);
    if let Some(hipcc) = hipcc {
        if explicit.names_installation() {
            // The named installation wins over the one that this hipcc would use.
            standalone_compilers.push(hipcc);
        } else {
            candidates.push(Candidate::without_root(&hipcc));
        }
    }
    for root in &installations {
        for compiler in places::compilers_in(root) {
            candidates.push(Candidate::with_root(&compiler, root));
        }
    }
    for root in &installations {
        for compiler in &standalone_compilers {
            candidates.push(Candidate {
                is_guess: true,
                ..Candidate::with_root(compiler, root)
            });
        }
    }
    Ok(candidates)
}

/// The directories in which to look for an installation: the one that the user named, or else the
/// one that holds the named compiler, or else all the usual ones.
fn possible_roots(system: Option<&Path>, explicit: &Explicit, prober: Prober<'_>) -> Vec<PathBuf> {
    if let Some(root) = explicit.roots.first() {
        return vec![root.path.clone()];
    }
    // A clang inside ROCm is tied to that ROCm, but a clang in /usr is not tied to the HIP there.
    if let Some(compiler) = &explicit.compiler
        && let Some(root) = places::installation_containing(&compiler.path)
        && system.is_none_or(|system| root != system.join("usr"))
    {
        return vec![root];
    }
    places::usual_roots(system, prober)
}

/// Whether this machine has nothing of a toolchain for these headers, and the user has named none.
/// A toolchain that is there and does not work is not absent.
pub(crate) fn is_absent(headers: Headers, system: Option<&Path>, prober: Prober<'_>) -> bool {
    let Ok(explicit) = Explicit::read(prober.env, headers) else {
        return false;
    };
    if explicit.compiler.is_some() || explicit.names_installation() {
        return false;
    }
    let requirements = Requirements {
        headers,
        targets: &[],
        system,
    };
    list(requirements, &explicit, prober)
        .unwrap_or_default()
        .is_empty()
}

/// The directories in which a HIP runtime may be installed, for a build that uses no HIP headers.
pub(crate) fn runtime_roots(system: Option<&Path>, prober: Prober<'_>) -> Vec<PathBuf> {
    let named = ["ROCM_PATH", "HIP_PATH"].map(|variable| prober.env.path(variable));
    let named: Vec<_> = named.into_iter().flatten().collect();
    if named.is_empty() {
        return places::usual_roots(system, prober);
    }
    named
}

/// The hipcc on `PATH`, if it lies in no installation. Such a hipcc, a wrapper script for example,
/// can still say where its installation is.
fn standalone_hipcc(env: &Env) -> Option<PathBuf> {
    env.which("hipcc")
        .filter(|hipcc| places::installation_containing(hipcc).is_none())
}

/// Keeps only the first of the candidates that are the same once symlinks are resolved.
fn without_repeats(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut seen = BTreeSet::new();
    candidates.retain(|candidate| {
        let compiler = fs::resolved(&candidate.compiler);
        let root = candidate.root.as_deref().map(fs::resolved);
        seen.insert((compiler, root))
    });
    candidates
}

fn no_installation(tried: &[PathBuf]) -> Error {
    let tried = comma_separated(tried.iter().map(|root| root.native()));
    let problem = Problem::new(format!(
        "no HIP installation was found: there is no {RUNTIME_HEADER} in {tried}"
    ));
    toolchain_error(problem.with_help(HOW_TO_INSTALL))
}
