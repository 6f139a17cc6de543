//! The inputs of a compile that no dependency file lists. A result that may have one is never
//! cached.

use super::inputs::Inputs;
use super::source_text::SourceText;
use crate::compile::recipe::Recipe;
use crate::config::flags::Shortcut;
use crate::cxx::has_include;
use crate::cxx::inline_assembly::Assembly;

/// Why the inputs of a result cannot all be known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Untracked {
    /// Its inline assembly reads a file.
    AssemblyReadsFile,
    /// Any other reason, as the end of a sentence.
    Other(String),
}

impl Untracked {
    /// The reason that shows in the flags or in the raw text, if there is one.
    ///
    /// Inline assembly is not judged here, since that takes a run of the preprocessor.
    pub(crate) fn in_text(recipe: &Recipe<'_>, inputs: &Inputs) -> Option<Self> {
        if let Some(flag) = recipe.flag_against(Shortcut::Cache) {
            return Some(Self::Other(format!("it has the flag `{flag}`")));
        }
        let text = SourceText::new(recipe, inputs);
        if let Some(mention) = text.unseen() {
            return Some(Self::Other(format!(
                "{} cannot be read",
                mention.file.shown_path()
            )));
        }
        let pasted = has_include::OPERATORS
            .into_iter()
            .find_map(|operator| text.plausible_piece_of(operator));
        if let Some(mention) = text.unknown_question().or(pasted) {
            return Some(Self::Other(format!("{mention} may ask for any file")));
        }
        let mention = text.clock_macro()?;
        Some(Self::Other(format!("{mention} may read the clock")))
    }

    /// The reason, if preprocessed inline assembly of this kind is one.
    pub(crate) fn in_assembly(assembly: Assembly) -> Option<Self> {
        match assembly {
            Assembly::Plain | Assembly::AsksForChip => None,
            Assembly::Unknown => Some(Self::Other(
                "its inline assembly has macros or is computed".into(),
            )),
            Assembly::ReadsFile => Some(Self::AssemblyReadsFile),
        }
    }
}

impl std::fmt::Display for Untracked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::AssemblyReadsFile => f.write_str("its inline assembly reads a file"),
            Self::Other(reason) => f.write_str(reason),
        }
    }
}
