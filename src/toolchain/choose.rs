//! Choosing one consistent toolchain: the one that the settings name, or else the best that is
//! installed.

use super::candidates::{Candidate, Requirements};
use super::definition::Toolchain;
use super::errors::{HOW_TO_INSTALL, toolchain_error};
use super::probe::Prober;
use super::search::Search;
use super::{chips, fitness};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::target::Target;

/// The most problems that are reported when no candidate works.
const MAX_REPORTED_PROBLEMS: usize = 3;

/// What speaks against a toolchain. Less is better, and the fields are compared in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    /// Its compiler and its installation do not work together. Such a toolchain comes last but is
    /// not refused, since `flags` may fix it. If they do not, the compile says what is wrong.
    is_unfit: bool,
    /// The number of targets for which it cannot build.
    unsupported_targets: usize,
    /// It uses the built-in headers, and its clang is too old for generic targets. Any clang goes
    /// with those headers, so it is worth looking for a newer one.
    is_old_clang: bool,
    /// How many major versions its clang is from the one that built the device libraries. A much
    /// newer clang reads them, but may not compile the headers that came with them.
    distance_from_libraries: u32,
}

impl Drawbacks {
    const NONE: Self = Self {
        is_unfit: false,
        unsupported_targets: 0,
        is_old_clang: false,
        distance_from_libraries: 0,
    };

    fn of(
        toolchain: &Toolchain,
        candidate: &Candidate,
        search: &Search<'_>,
        targets: &[Target],
        prober: Prober<'_>,
    ) -> Result<Self> {
        // A single candidate is taken whether or not it is fit, so that probe is saved.
        let has_alternatives = search.candidates.len() > 1;
        let is_unfit = has_alternatives && fitness::problem_with(toolchain, prober)?.is_some();
        let unsupported_targets = targets
            .iter()
            .filter(|target| toolchain.lacks(target.processor()).is_some())
            .count();
        let is_old_clang = toolchain.hip.is_none() && !toolchain.compiler.knows("gfx10-3-generic");
        let mut distance_from_libraries = 0;
        if candidate.is_guess
            && let Some((of_compiler, of_libraries)) = toolchain.clang_versions()
        {
            distance_from_libraries = of_compiler.abs_diff(of_libraries);
        }
        Ok(Self {
            is_unfit,
            unsupported_targets,
            is_old_clang,
            distance_from_libraries,
        })
    }

    /// Whether the toolchain can be expected to build all targets.
    fn allow_building(self) -> bool {
        !self.is_unfit && self.unsupported_targets == 0
    }

    /// Whether nothing is wrong but the distance, which is no reason for another installation.
    fn are_minor(self) -> bool {
        let others = Self {
            distance_from_libraries: 0,
            ..self
        };
        others == Self::NONE
    }
}

/// A toolchain, with what it is compared by.
struct RatedToolchain<'a> {
    toolchain: Toolchain,
    candidate: &'a Candidate,
    drawbacks: Drawbacks,
}

/// The first toolchain that can build all targets, or else the one that can build the most.
pub(crate) fn choose(requirements: Requirements<'_>, prober: Prober<'_>) -> Result<Toolchain> {
    let search = Search::new(requirements, prober)?;
    let mut toolchain = best_toolchain(&search, requirements.targets, prober)?;

    // These steps cost time, so only the chosen toolchain goes through them.
    if let Some(hip) = &toolchain.hip {
        toolchain.id = toolchain.id.with(hip.device_libraries.hash()?);
    }
    learn_unknown_chips(&mut toolchain, requirements.targets, prober)?;
    Ok(toolchain)
}

/// Tries the candidates in order until one has no drawbacks. If all have some, the first with the
/// fewest wins. A broken candidate is skipped, and is reported only if all are broken.
fn best_toolchain(
    search: &Search<'_>,
    targets: &[Target],
    prober: Prober<'_>,
) -> Result<Toolchain> {
    let mut best: Option<RatedToolchain<'_>> = None;
    let mut problems = Vec::new();
    for candidate in &search.candidates {
        if let Some(best) = &best
            && best.drawbacks.are_minor()
            && best.candidate.root != candidate.root
        {
            break;
        }
        let has_usable_one = best
            .as_ref()
            .is_some_and(|best| best.drawbacks.allow_building());
        let toolchain = match search.toolchain_of(candidate) {
            Ok(toolchain) => toolchain,
            Err(error) if error.kind() == ErrorKind::Toolchain => {
                problems.extend(error.into_problems());
                continue;
            }
            // The settings of a clang that comes after a usable one are not the user's concern.
            Err(error) if error.kind() == ErrorKind::Config && has_usable_one => continue,
            Err(error) => return Err(error),
        };
        let drawbacks = Drawbacks::of(&toolchain, candidate, search, targets, prober)?;
        if drawbacks == Drawbacks::NONE {
            return Ok(toolchain);
        }
        if best.as_ref().is_none_or(|best| drawbacks < best.drawbacks) {
            best = Some(RatedToolchain {
                toolchain,
                candidate,
                drawbacks,
            });
        }
    }
    if let Some(best) = best {
        return Ok(best.toolchain);
    }

    let mut problems = distinct(problems);
    problems.truncate(MAX_REPORTED_PROBLEMS);
    Error::if_any(ErrorKind::Toolchain, problems)?;
    // No candidate failed, so there was none.
    let problem = Problem::new("no clang or hipcc was found on PATH or in a HIP installation");
    Err(toolchain_error(problem.with_help(HOW_TO_INSTALL)))
}

/// Asks the compiler about each of `targets` that it knows and our table does not.
fn learn_unknown_chips(
    toolchain: &mut Toolchain,
    targets: &[Target],
    prober: Prober<'_>,
) -> Result<()> {
    for target in targets {
        let processor = target.processor();
        if target.info().is_none() && toolchain.compiler.knows(processor) {
            let capabilities = chips::learn(processor, &toolchain.compiler, prober)?;
            toolchain.learned.insert(processor.to_owned(), capabilities);
        }
    }
    Ok(())
}
