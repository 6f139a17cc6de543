//! Whether the files that a run of the compiler read have the name of a source's macro.

use crate::compile::cache::Inputs;
use crate::sys::{Digest, Memo};

/// The answers so far. They are kept, since each takes a search of megabytes.
#[derive(Default)]
pub(super) struct NamesInFiles(Memo<Digest, bool>);

impl NamesInFiles {
    /// Whether any of the files has this word.
    pub(super) fn has(&self, inputs: &Inputs, name: &str) -> bool {
        self.0.get(&inputs.id.with(name), || {
            let mut words = inputs.files.iter().flat_map(|file| file.words_with(name));
            words.any(|word| word.text == name)
        })
    }
}
