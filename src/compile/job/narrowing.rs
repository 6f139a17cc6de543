//! The warning for a lane mask that is cut to 32 bits.
//!
//! For wave64 images we turn `-Wshorten-64-to-32` on, since a ballot in a 32-bit variable drops
//! half the lanes. Clang then also reports every `size_t` that becomes an `int`, which is not our
//! business.

use super::diagnostics::Diagnostic;
use crate::compile::cache::Inputs;

/// Parts of the names of the functions that give a lane mask.
const MASK_FUNCTIONS: [&str; 6] = [
    "ballot",
    "activemask",
    "lanemask",
    "match_any",
    "match_all",
    "read_exec",
];

/// How the warning names the types in which code keeps a mask.
const MASK_TYPES: [&str; 2] = ["'unsigned long long'", "uint64_t'"];

/// The line that is added to such a warning.
pub(super) const WHY: &str = "note: at wave size 64 a lane mask has 64 bits, so this may drop \
                              half the lanes; keep it in an `unsigned long long`";

/// Whether the diagnostic says that a 64-bit integer is cut to 32 bits.
pub(super) fn is_narrowing(diagnostic: &Diagnostic<'_>) -> bool {
    diagnostic.headline().ends_with("[-Wshorten-64-to-32]")
}

/// Whether the narrowed value may be a lane mask.
///
/// That is so if its line calls a function that gives one, or if its file does and the value has
/// the type of a mask.
pub(super) fn is_of_lane_mask(diagnostic: &Diagnostic<'_>, inputs: &Inputs) -> bool {
    if MASK_FUNCTIONS.iter().any(|name| diagnostic.contains(name)) {
        return true;
    }
    let headline = diagnostic.headline();
    if !MASK_TYPES.iter().any(|name| headline.contains(name)) {
        return false;
    }
    for file in &inputs.own_files {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if headline.contains(&format!("{name}:"))
            && MASK_FUNCTIONS
                .iter()
                .any(|name| !file.words_with(name).is_empty())
        {
            return true;
        }
    }
    false
}
