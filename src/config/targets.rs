//! Settings that name GPUs.

use super::problems::Problems;
use super::value::{Given, Item, Origin, Value};
use crate::error::Problem;
use crate::sys::Env;
use crate::target::{Processor, Target, TargetList};

/// What other tools call the target list, in the order in which we ask.
const FALLBACK_VARIABLES: [&str; 3] = ["GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"];

const HOW_TO_LIST: &str = "list them as `targets = [\"gfx90a\", \"gfx1100\"]` in \
                           `[package.metadata.hip-build]`, or in HIPBUILD_TARGETS (GPU_TARGETS, \
                           AMDGPU_TARGETS and PYTORCH_ROCM_ARCH are read too); \"native\" is this \
                           machine's";

/// The list in `item`, or without one in another tool's variable. There is no default.
pub(super) fn resolve(
    item: Option<&Item>,
    env: &Env,
    problems: &mut Problems,
) -> Option<Given<TargetList>> {
    let from_variable = |name| {
        Some(Given {
            value: Value::Text(env.get(name)?),
            origin: Origin::Variable(name),
        })
    };
    let Some(item) = item
        .cloned()
        .or_else(|| FALLBACK_VARIABLES.into_iter().find_map(from_variable))
    else {
        problems.push(Problem::new("no GPUs to build for").with_help(HOW_TO_LIST));
        return None;
    };
    let list = parse("targets", &item, problems)?;
    if list.is_empty() {
        problems.add(
            &item.origin,
            "no GPUs to build for: the list is empty",
            HOW_TO_LIST,
        );
    }
    Some(item.with(list))
}

/// The targets of a setting that must name some, and cannot ask the machine.
pub(super) fn parse_names(key: &str, item: &Item, problems: &mut Problems) -> Vec<Target> {
    let Some(list) = parse(key, item, problems) else {
        return Vec::new();
    };
    if list.has_native() || list.is_empty() {
        problems.mismatch::<()>(key, item, "the names of chips, generics or families");
    }
    list.targets().to_vec()
}

pub(super) fn parse(key: &str, item: &Item, problems: &mut Problems) -> Option<TargetList> {
    let items = item.items();
    let text = |item| {
        Item::as_text(item)
            .or_else(|| problems.mismatch(key, item, "a GPU name such as \"gfx1100\""))
    };
    let texts: Vec<_> = items.iter().map(text).collect();
    let list = TargetList::parse_items(
        &texts
            .iter()
            .map(|text| text.unwrap_or(""))
            .collect::<Vec<_>>(),
    );
    for (index, error) in list.as_ref().err().into_iter().flatten() {
        let origin = &items.get(*index).unwrap_or(item).origin;
        problems.add(
            origin,
            &error.to_string(),
            "`cargo hip-build targets` describes the known GPUs",
        );
    }
    list.ok().filter(|_| texts.iter().all(Option::is_some))
}

/// Whether `names` has this target: itself, its generic, or if it is a generic, every one of its
/// members.
pub(super) fn is_named_in(names: &[Target], target: &Target) -> bool {
    if names.iter().any(|name| stands_for(name, target)) {
        return true;
    }
    let members = target.members();
    !members.is_empty() && members.iter().all(|member| is_named_in(names, member))
}

fn stands_for(name: &Target, target: &Target) -> bool {
    let generic = target
        .info()
        .and_then(Processor::generic)
        .map(Processor::name);
    (name.processor() == target.processor() || Some(name.processor()) == generic)
        && agree(name.xnack(), target.xnack())
        && agree(name.sramecc(), target.sramecc())
}

/// A setting that is not stated agrees with either value.
fn agree(one: Option<bool>, other: Option<bool>) -> bool {
    one.is_none() || other.is_none() || one == other
}
