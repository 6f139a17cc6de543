//! The warning for a use of the wave size macro that newer compilers have dropped.

use crate::compile::cache::{InputFile, Inputs};
use crate::compile::recipe::GroupSetup;
use crate::cxx::{RawText, Word, outline};

const OLD_MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";

/// One warning for each of the user's own files among `inputs` that uses the macro.
pub(super) fn warnings(inputs: &Inputs, setup: &GroupSetup<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    for file in &inputs.own_files {
        // A portable path starts with the name of a root if the file is the package's or a build
        // script's.
        let is_users = file.portable.starts_with('<')
            && !file.path.starts_with(setup.own_headers)
            && !setup.toolchain.holds(&file.path);
        if is_users && let Some(word) = first_use(file) {
            let place = format!("{}:{}", setup.roots.shown_text(&file.portable), word.line);
            warnings.push(format!(
                "{place}: newer compilers do not define {}; use HIPBUILD_WAVE_SIZE",
                word.text
            ));
        }
    }
    warnings
}

/// The first use of the macro outside comments. This is only advice, so a guess at what is a
/// comment will do.
fn first_use(file: &InputFile) -> Option<Word> {
    if file.words_with(OLD_MACRO).is_empty() {
        return None;
    }
    let code = RawText::new(outline::blanked(file.text.original(), false));
    code.words_with(OLD_MACRO).into_iter().next()
}
