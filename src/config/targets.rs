//! Settings that name GPUs.

use super::problems::Problems;
use super::value::{Given, Item};
use crate::error::Problem;
use crate::sys::Env;
use crate::target::{Processor, Target, TargetList};

/// The variables in which other tools take the target list, in the order in which we read them.
const FALLBACK_VARIABLES: [&str; 3] = ["GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"];

const HOW_TO_LIST: &str = "list them as `targets = [\"gfx90a\", \"gfx1100\"]` in \
                           `[package.metadata.hip-build]`, or in HIPBUILD_TARGETS (GPU_TARGETS, \
                           AMDGPU_TARGETS and PYTORCH_ROCM_ARCH are read too); \"native\" is this \
                           machine's";

/// The targets of the build: those in `setting`, or else those in another tool's variable. There
/// is no default, so a missing or empty list is reported.
pub(super) fn resolve(
    setting: Option<&Item>,
    env: &Env,
    problems: &mut Problems,
) -> Option<Given<TargetList>> {
    let Some(item) = setting.cloned().or_else(|| first_fallback(env)) else {
        problems.push(Problem::new("no GPUs to build for").with_help(HOW_TO_LIST));
        return None;
    };
    let list = parse("targets", &item, problems)?;
    if list.is_empty() {
        let cause = "no GPUs to build for: the list is empty";
        problems.add(&item.origin, cause, HOW_TO_LIST);
    }
    Some(item.with(list))
}

/// The value of the first of the other tools' variables that is set.
fn first_fallback(env: &Env) -> Option<Item> {
    FALLBACK_VARIABLES
        .into_iter()
        .find_map(|name| Item::of_variable(name, env))
}

/// The targets of a setting that must name at least one, and cannot be `native`.
pub(super) fn parse_names(key: &str, item: &Item, problems: &mut Problems) -> Vec<Target> {
    let Some(list) = parse(key, item, problems) else {
        return Vec::new();
    };
    if list.has_native() || list.is_empty() {
        problems.add_wrong_value(key, item, "the names of chips, generics or families");
    }
    list.targets().to_vec()
}

/// Parses a string of GPU names, or an array of such strings. Reports each wrong name at its own
/// place.
pub(super) fn parse(key: &str, item: &Item, problems: &mut Problems) -> Option<TargetList> {
    let elements = item.items();
    let mut texts = Vec::new();
    let mut are_all_strings = true;
    for element in elements {
        if element.as_text().is_none() {
            problems.add_wrong_value(key, element, "a GPU name such as \"gfx1100\"");
            are_all_strings = false;
        }
        // An empty text stands in for any other value, so that the indices of errors stay right.
        texts.push(element.as_text().unwrap_or_default());
    }

    match TargetList::parse_items(&texts) {
        Ok(list) if are_all_strings => Some(list),
        Ok(_) => None,
        Err(errors) => {
            for (index, error) in errors {
                let element = elements.get(index).unwrap_or(item);
                let fix = "`cargo hip-build targets` describes the known GPUs";
                problems.add(&element.origin, &error.to_string(), fix);
            }
            None
        }
    }
}

/// Whether `names` covers this target. It does if it has the target itself or its generic, or, for
/// a generic, every one of its members.
pub(super) fn is_named_in(names: &[Target], target: &Target) -> bool {
    if names.iter().any(|name| stands_for(name, target)) {
        return true;
    }
    let members = target.members();
    !members.is_empty() && members.iter().all(|member| is_named_in(names, member))
}

/// Whether `name` is the target's processor or its generic, with no xnack or sramecc setting that
/// contradicts the target's.
fn stands_for(name: &Target, target: &Target) -> bool {
    let generic = target
        .info()
        .and_then(Processor::generic)
        .map(Processor::name);
    (name.processor() == target.processor() || Some(name.processor()) == generic)
        && settings_agree(name.xnack(), target.xnack())
        && settings_agree(name.sramecc(), target.sramecc())
}

/// Whether two xnack or sramecc settings agree. One that is not stated agrees with either value.
fn settings_agree(one: Option<bool>, other: Option<bool>) -> bool {
    one.is_none() || other.is_none() || one == other
}
