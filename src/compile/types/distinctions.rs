//! Which GPUs a source tells apart, as far as its text shows.
//!
//! A GPU that the package lists counts as another on any doubt. The others count only for what the
//! source's own text names, since their jobs are a cost to an author who has no use for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::chip_signs::{self, macro_of_chip, macros_of};
use crate::compile::cache::{InputFile, Mention, SourceText};
use crate::compile::recipe::GroupSetup;
use crate::config::Source;
use crate::cxx::family_conditions::only_asks_for_any_of;
use crate::plan::{GpuOfBindings, Image};
use crate::target::Processor;

/// The files that mention each macro.
type FilesByMacro = BTreeMap<String, Vec<Arc<InputFile>>>;

/// What the files of one source ask about their GPU.
#[derive(Default)]
pub(super) struct Distinctions {
    /// The macros of [`macros_of`] in its own text.
    in_own_text: FilesByMacro,
    /// Those in the toolchain's headers.
    in_headers: FilesByMacro,
    /// Those that it could paste together.
    pasted: BTreeSet<String>,
    asks_for_wave_size: bool,
    asks_for_instructions: bool,
    tells_all_apart: bool,
}

impl Distinctions {
    /// Those of a source for which no GPU is to speak for another.
    pub(super) fn between_all() -> Self {
        Self {
            tells_all_apart: true,
            ..Self::default()
        }
    }

    /// Takes in the text of one compile. `macros` are all that any GPU in question has.
    pub(super) fn add(
        &mut self,
        setup: &GroupSetup<'_>,
        source: &Source,
        text: &SourceText<'_>,
        macros: &BTreeSet<String>,
    ) {
        for part in chip_signs::PARTS_OF_MACROS {
            add_files(&mut self.in_own_text, text.in_own_text(part));
        }
        add_files(
            &mut self.in_headers,
            chip_signs::tests_in_headers(setup, text),
        );
        let pasted = macros.iter().filter(|name| text.piece_of(name).is_some());
        self.pasted.extend(pasted.cloned());
        self.asks_for_wave_size |= chip_signs::may_ask_for_wave_size(text);
        self.asks_for_instructions |= chip_signs::instruction_query(text).is_some();
        self.tells_all_apart |= chip_signs::sign_of_any_chip(setup, source, text).is_some();
    }

    /// Whether the source defines the same kernels for a GPU as for a `known` image.
    pub(super) fn can_speak_for(&self, known: &Image, gpu: &GpuOfBindings) -> bool {
        let GpuOfBindings { image, is_authors } = gpu;
        if known.wave_size() != image.wave_size() && (*is_authors || self.asks_for_wave_size) {
            return false;
        }
        if known.macros.gpu_tables != image.macros.gpu_tables {
            return false;
        }
        if known.target == image.target {
            return true;
        }
        let may_differ = self.tells_all_apart
            || (self.asks_for_instructions && !have_same_instructions(known, image));
        !(*is_authors && may_differ) && self.get_same_answers(known, image, *is_authors)
    }

    /// Whether each test of a macro gives both images the same answer.
    fn get_same_answers(&self, first: &Image, second: &Image, with_headers: bool) -> bool {
        let [of_first, of_second] =
            [first, second].map(|image| BTreeSet::from_iter(macros_of(image)));
        let chips = [first, second].map(macro_of_chip);
        for name in of_first.symmetric_difference(&of_second) {
            let in_headers = self.in_headers.get(name).filter(|_| with_headers);
            let mut files = self
                .in_own_text
                .get(name)
                .into_iter()
                .chain(in_headers)
                .flatten();
            let asks_for_either = |file: &Arc<InputFile>| {
                chips.contains(name) && only_asks_for_any_of(file.text.bytes(), &chips)
            };
            if self.pasted.contains(name) || !files.all(asks_for_either) {
                return false;
            }
        }
        true
    }
}

fn add_files(files_by_macro: &mut FilesByMacro, mentions: Vec<Mention>) {
    for Mention { word, file } in mentions {
        let files = files_by_macro.entry(word.text).or_default();
        if !files.iter().any(|known| Arc::ptr_eq(known, &file)) {
            files.push(file);
        }
    }
}

/// Whether two chips are of one family, and would lose the same in its generic.
fn have_same_instructions(first: &Image, second: &Image) -> bool {
    let place = |image: &Image| {
        let chip = image.target.info()?;
        Some((chip.generic().map(Processor::name)?, chip.loss()))
    };
    place(first).is_some() && place(first) == place(second)
}
