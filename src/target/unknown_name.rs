//! What to tell a user who wrote something that is not the name of a processor.

use super::family;
use super::name::{self, NameParts};
use super::processor::Processor;
use crate::suggestion::nearest;

const HOW_TO_NAME_A_CHIP: &str =
    "name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`";

/// The known chip, generic or family that `text` most likely means.
pub(crate) fn nearest_name(text: &str) -> Option<&'static str> {
    nearest(&normalize(text), known_names())
}

/// `text` in lower case, and rewritten if it is a known name in another notation, such as `1100` or
/// `gfx9_generic`. Those can be too many edits away from the name to pass for a typo.
fn normalize(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    let with_dashes = text.replace(['_', '.'], "-");
    let with_digits = text.replace('o', "0").replace(['l', 'i'], "1");
    let with_prefix = format!("gfx{text}");
    let as_generic = format!("{with_dashes}-generic");
    let as_family = format!("{text}-all");
    for rewritten in [as_generic, with_dashes, with_digits, with_prefix, as_family] {
        if known_names().any(|name| name.eq_ignore_ascii_case(&rewritten)) {
            return rewritten;
        }
    }
    text
}

/// The names of all chips, generics and families.
fn known_names() -> impl Iterator<Item = &'static str> {
    let processors = Processor::all().iter().map(Processor::name);
    processors.chain(family::names())
}

/// Explains why `name`, which is in lower case and not well-formed, is not a processor. In the
/// message, the result follows what the user wrote.
pub(super) fn explain(name: &str) -> String {
    if let Some(meaning) = other_meaning(name) {
        return format!("{meaning}; {HOW_TO_NAME_A_CHIP}");
    }
    if let Some(explanation) = explain_generation(name) {
        return explanation;
    }
    match nearest_name(name) {
        Some(suggestion) => format!("is not the name of an AMD GPU; did you mean `{suggestion}`?"),
        None => format!("is not the name of an AMD GPU; {HOW_TO_NAME_A_CHIP}"),
    }
}

/// What `name` stands for, if it is a real name for something other than one AMD GPU.
fn other_meaning(name: &str) -> Option<&'static str> {
    if name == name::CPU {
        Some("stands for the CPU, so the tool that printed it found no GPU")
    } else if name == "native" || family::chips(name).is_some() {
        Some("stands for a list of GPUs, and one is needed here")
    } else if name.starts_with("sm_") || name.starts_with("compute_") {
        Some("is an NVIDIA architecture, and only AMD GPUs are supported")
    } else if name == "amdgcnspirv" {
        Some("is SPIR-V, which has no fixed wave size or features and is not supported")
    } else {
        None
    }
}

/// If `name` is only a major version, such as `gfx11`, says so and offers targets of that version.
fn explain_generation(name: &str) -> Option<String> {
    let major = name::parse_major_version(name.strip_prefix("gfx")?)?;
    let mut processors = Processor::all()
        .iter()
        .filter(|processor| has_major_version(processor, major));
    // The table lists the chips of a major version before its generics.
    let chip = processors.next()?.name();
    let or_generic = match processors.find(|processor| processor.is_generic()) {
        Some(generic) => format!(", or the generic `{}`", generic.name()),
        None => String::new(),
    };
    Some(format!(
        "is a generation, not a GPU; name a chip such as `{chip}`{or_generic}"
    ))
}

fn has_major_version(processor: &Processor, major: u32) -> bool {
    NameParts::parse(processor.name()).is_some_and(|parts| parts.major == major)
}
