//! Choosing one consistent toolchain: the one that the settings name, or else the best that is
//! installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::advice::HOW_TO_INSTALL;
use super::explicit::Explicit;
use super::install::{self, HipInstallation, has_headers};
use super::probe::Prober;
use super::{Compiler, Toolchain, chips, fitness, hipcc, places};
use crate::config::Headers;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::{comma_separated, distinct};
use crate::sys::{Digest, fs};
use crate::target::Target;

/// What a toolchain is needed for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirements<'a> {
    pub(crate) headers: Headers,
    pub(crate) targets: &'a [Target],
    /// The root of the file system, below which `/opt` and `/usr` are searched.
    pub(crate) system: &'a Path,
}

/// A compiler and an installation that may go together.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub(crate) compiler: PathBuf,
    pub(crate) root: Option<PathBuf>,
}

/// The candidates for a toolchain, best first.
pub(crate) struct Search<'a> {
    wanted: Requirements<'a>,
    prober: Prober<'a>,
    explicit: Explicit,
    pub(crate) candidates: Vec<Candidate>,
}

/// The first toolchain that can build all targets, or else the one that can build the most.
pub(crate) fn choose(wanted: Requirements<'_>, prober: Prober<'_>) -> Result<Toolchain> {
    let search = Search::new(wanted, prober)?;
    let (mut best, mut problems) = (None, Vec::new());
    for candidate in &search.candidates {
        match search.assemble(candidate) {
            Ok(toolchain) => {
                // An unfit one comes last and is not refused, since `flags` may fix it. Otherwise
                // the compile says why.
                let is_unfit =
                    search.candidates.len() > 1 && fitness::fault_of(&toolchain, prober)?.is_some();
                let lacking = wanted
                    .targets
                    .iter()
                    .filter(|it| toolchain.lacks(it.processor()).is_some())
                    .count();
                // A bare clang goes with the built-in headers as well as any other, so a newer one
                // is worth a look.
                let is_old =
                    toolchain.hip.is_none() && !toolchain.compiler.knows("gfx10-3-generic");
                let faults = (is_unfit, lacking, is_old);
                if best.as_ref().is_none_or(|(fewest, _)| faults < *fewest) {
                    best = Some((faults, toolchain));
                }
                if faults == (false, 0, false) {
                    break;
                }
            }
            Err(error) if error.kind() == ErrorKind::Toolchain => {
                problems.extend(error.into_problems());
            }
            Err(error) => return Err(error),
        }
    }
    let Some((_, mut toolchain)) = best else {
        Error::if_any(ErrorKind::Toolchain, distinct(problems).into_iter().take(3))?;
        return Err(missing(
            Problem::new("no clang or hipcc was found on PATH or in a HIP installation")
                .with_help(HOW_TO_INSTALL),
        ));
    };
    if let Some(hip) = &toolchain.hip {
        toolchain.id = toolchain.id.with(hip.device_libraries.hash()?);
    }
    for target in wanted
        .targets
        .iter()
        .filter(|it| it.info().is_none() && toolchain.compiler.knows(it.processor()))
    {
        let chip = chips::learn(target.processor(), &toolchain.compiler, prober)?;
        toolchain
            .learned
            .insert(target.processor().to_owned(), chip);
    }
    Ok(toolchain)
}

impl<'a> Search<'a> {
    pub(crate) fn new(wanted: Requirements<'a>, prober: Prober<'a>) -> Result<Self> {
        let explicit = Explicit::read(prober.env, wanted.headers)?;
        let named = explicit.compiler.as_ref().map(|named| &named.0);
        let needs_root = wanted.headers == Headers::Hip;
        let tried = match explicit.roots.first() {
            Some(root) => vec![root.0.clone()],
            None if named.is_some() && !needs_root => Vec::new(),
            None => {
                let around = named.and_then(|compiler| places::root_around(compiler));
                // A clang in /usr is not tied to the HIP there, as a clang inside ROCm is to its
                // own.
                let around = around.filter(|root| *root != wanted.system.join("usr"));
                around.map_or_else(|| places::roots(wanted.system, prober), |root| vec![root])
            }
        };
        let roots: Vec<_> = tried
            .iter()
            .filter(|root| !needs_root || has_headers(root))
            .collect();
        let asks_hipcc =
            named.is_some_and(|path| hipcc::is_hipcc(path)) && explicit.roots.is_empty();
        // A hipcc that lies in no installation, as a wrapper script does, can still say where its
        // own is.
        let loose_hipcc = prober
            .env
            .which("hipcc")
            .filter(|it| named.is_none() && places::root_around(it).is_none());
        if roots.is_empty() && needs_root && !asks_hipcc && loose_hipcc.is_none() {
            let tried = comma_separated(tried.iter().map(|root| root.display()));
            let cause = format!(
                "no HIP installation was found: there is no include/hip/hip_runtime.h in {tried}"
            );
            return Err(missing(Problem::new(cause).with_help(HOW_TO_INSTALL)));
        }

        let pair = |compiler: &PathBuf, root: Option<&PathBuf>| Candidate {
            compiler: compiler.clone(),
            root: root.filter(|_| needs_root).cloned(),
        };
        let mut candidates = Vec::new();
        if let Some(compiler) = named {
            let roots = if asks_hipcc || !needs_root {
                vec![None]
            } else {
                roots.into_iter().map(Some).collect()
            };
            candidates.extend(roots.into_iter().map(|root| pair(compiler, root)));
        } else {
            let is_first = needs_root && explicit.roots.is_empty();
            candidates.extend(
                loose_hipcc
                    .iter()
                    .filter(|_| is_first)
                    .map(|hipcc| pair(hipcc, None)),
            );
            for root in &roots {
                let own = places::compilers_in(root)
                    .into_iter()
                    .filter(|it| needs_root || !hipcc::is_hipcc(it));
                candidates.extend(own.map(|compiler| pair(&compiler, Some(root))));
            }
            let mut bare = places::bare_clangs(wanted.system, prober.env);
            bare.extend(loose_hipcc.filter(|_| !is_first));
            for root in if needs_root {
                roots.into_iter().map(Some).collect()
            } else {
                vec![None]
            } {
                candidates.extend(bare.iter().map(|compiler| pair(compiler, root)));
            }
        }
        let mut seen = BTreeSet::new();
        candidates.retain(|it| {
            seen.insert((
                fs::resolved(&it.compiler),
                it.root.as_deref().map(fs::resolved),
            ))
        });
        Ok(Self {
            wanted,
            prober,
            explicit,
            candidates,
        })
    }

    /// The toolchain of a candidate, if its parts fit together.
    #[cfg(feature = "cli")]
    pub(crate) fn open(&self, candidate: &Candidate) -> Result<Toolchain> {
        let toolchain = self.assemble(candidate)?;
        fitness::fault_of(&toolchain, self.prober)?
            .map_or(Ok(toolchain), |fault| Err(missing(fault)))
    }

    /// Probes a candidate, and finds the rest of its installation.
    fn assemble(&self, candidate: &Candidate) -> Result<Toolchain> {
        let is_hipcc = hipcc::is_hipcc(&candidate.compiler);
        let invocation = is_hipcc
            .then(|| hipcc::ask(&candidate.compiler, self.prober))
            .transpose()?;
        let compiler = Compiler::probe(
            invocation
                .as_ref()
                .map_or(&candidate.compiler, |it| &it.clang),
            self.prober,
        )?;
        let invocation = invocation.unwrap_or_default();

        let mut why = match &self.explicit.compiler {
            Some((_, variable)) => format!("{variable} names the compiler"),
            None => "the first compiler found that builds the most of the targets".to_owned(),
        };
        let mut hip = None;
        if self.wanted.headers == Headers::Hip {
            let of_hipcc = invocation
                .roots
                .iter()
                .cloned()
                .chain(places::root_around(&candidate.compiler));
            let root = candidate
                .root
                .clone()
                .or_else(|| of_hipcc.into_iter().find(|root| has_headers(root)));
            let root = root.ok_or_else(|| {
                missing(
                    Problem::new(format!(
                        "{} has no HIP headers",
                        candidate.compiler.display()
                    ))
                    .with_help(HOW_TO_INSTALL),
                )
            })?;
            let named = self.explicit.roots.iter().map(|named| named.0.clone());
            let roots = distinct([root.clone()].into_iter().chain(named));
            let mut places = install::device_library_places(&roots, &compiler.resource_directory);
            let first = if self.explicit.roots.is_empty() {
                0
            } else {
                places.len()
            };
            places.splice(first..first, invocation.device_libraries);
            hip = Some(HipInstallation::read(
                &root,
                &self
                    .explicit
                    .device_libraries
                    .clone()
                    .map_or(places, |it| vec![it]),
            )?);
            if let Some((_, variable)) = self.explicit.roots.first() {
                why = format!("{why}; {variable} names the installation");
            }
        }
        let id = Digest::of_all([&compiler.version, &compiler.triple, &compiler.fingerprint])
            .with(self.prober.variables());
        let hipcc = is_hipcc.then(|| (candidate.compiler.clone(), invocation.flags));
        let warnings = self.explicit.warnings.clone();
        let found_through = self.programs_leading_to(candidate);
        Ok(Toolchain {
            compiler,
            hipcc,
            hip,
            why,
            id,
            warnings,
            found_through,
            learned: BTreeMap::new(),
        })
    }

    /// The programs on `PATH` that lie in a candidate's installation. The candidate's paths have
    /// their links resolved.
    fn programs_leading_to(&self, candidate: &Candidate) -> Vec<PathBuf> {
        let mut programs = Vec::new();
        if !self.explicit.roots.is_empty() {
            return programs;
        }
        for program in places::programs_on_path(self.prober.env) {
            let Some(root) = places::root_around(&program) else {
                continue;
            };
            let has_compiler =
                self.explicit.compiler.is_none() && candidate.compiler.starts_with(&root);
            if has_compiler || candidate.root == Some(root) {
                programs.push(program);
            }
        }
        programs
    }
}

fn missing(problem: Problem) -> Error {
    Error::new(ErrorKind::Toolchain, problem)
}
