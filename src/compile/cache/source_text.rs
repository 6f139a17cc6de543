//! All the text that one compile saw, and the question whether it could use a name.
//!
//! The answer may be a wrong yes, but not a wrong no: a name in a comment counts, and so does text
//! that we cannot read. The one exception is [`SourceText::plausible_piece_of`]. "Own" text is all
//! that is not the toolchain's headers.

use std::sync::Arc;

use super::files::InputFile;
use super::inputs::Inputs;
use crate::compile::recipe::Recipe;
use crate::config::flags::Shortcut;
use crate::cxx::inline_assembly::Assembly;
use crate::cxx::{Word, diagnostic_pragmas, has_include, pasting};

/// The macros that give the time of the compile, or of the source's last change.
const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

/// A place where a name may be used.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub(crate) word: Word,
    pub(crate) file: Arc<InputFile>,
}

impl std::fmt::Display for Mention {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.file.is_of_flags() {
            return write!(f, "{} in a flag or define", self.word.text);
        }
        write!(
            f,
            "{}:{} ({})",
            self.file.shown_path(),
            self.word.line,
            self.word.text
        )
    }
}

/// The files of a compile, and the macros on its command line.
pub(crate) struct SourceText<'a> {
    recipe: &'a Recipe<'a>,
    of_flags: Arc<InputFile>,
    /// Every file, the toolchain's headers too.
    files: &'a [Arc<InputFile>],
    /// The files that are not the toolchain's.
    own_files: &'a [Arc<InputFile>],
}

impl<'a> SourceText<'a> {
    /// The text of a compile with this recipe that read these inputs.
    pub(crate) fn new(recipe: &'a Recipe<'a>, inputs: &'a Inputs) -> Self {
        Self {
            files: &inputs.files,
            ..Self::of_own_files(recipe, &inputs.own_files)
        }
    }

    /// The text without the toolchain's headers.
    pub(crate) fn of_own_files(recipe: &'a Recipe<'a>, own_files: &'a [Arc<InputFile>]) -> Self {
        Self {
            recipe,
            of_flags: Arc::new(InputFile::of_flags(recipe.definitions_as_text())),
            files: own_files,
            own_files,
        }
    }

    /// Something that may bring in any text at all, if there is one: a file that we cannot read, or
    /// a flag that we do not know.
    pub(crate) fn unseen(&self) -> Option<Mention> {
        if let Some(file) = self.files.iter().find(|file| file.digest.is_none()) {
            return Some(Mention {
                word: Word {
                    text: "unreadable".into(),
                    line: 1,
                },
                file: Arc::clone(file),
            });
        }
        let flag = self.recipe.flag_against(Shortcut::Collapse)?;
        Some(Mention {
            word: Word {
                text: flag.to_string(),
                line: 1,
            },
            file: Arc::clone(&self.of_flags),
        })
    }

    /// The words that contain `part`, in any text.
    pub(crate) fn anywhere(&self, part: &str) -> Vec<Mention> {
        mentions_in([&self.of_flags].into_iter().chain(self.files), part)
    }

    /// Whether any text has these characters, which need not be a word.
    pub(crate) fn contains(&self, characters: &str) -> bool {
        let mut files = [&self.of_flags].into_iter().chain(self.files);
        files.any(|file| !file.text.words_with(characters).is_empty())
    }

    /// The words that contain `part`, outside the toolchain's headers.
    pub(crate) fn in_own_text(&self, part: &str) -> Vec<Mention> {
        mentions_in(self.own(), part)
    }

    /// A piece of `name`, if `##` could paste the name together from words outside the toolchain's
    /// headers.
    pub(crate) fn piece_of(&self, name: &str) -> Option<Mention> {
        self.mention_of(pasting::longest_piece(name, &|word| {
            self.has_own_word(word)
        })?)
    }

    /// Like [`Self::piece_of`], but a single character does not count as a piece.
    ///
    /// Most large sources have the words `_`, `T`, `I`, `M` and `E`. This is for a doubt that
    /// costs a shortcut outright, which all such sources would otherwise lose. Embedded binary data
    /// has every short word, and does not count either.
    pub(crate) fn plausible_piece_of(&self, name: &str) -> Option<Mention> {
        self.mention_of(pasting::longest_piece(name, &|word| {
            let has_it = |file: &Arc<InputFile>| {
                file.text.has_word(word) && !file.text.original().contains(&0)
            };
            word.len() > 1 && self.own().any(has_it)
        })?)
    }

    /// Whether the own text has this as a whole word.
    fn has_own_word(&self, word: &str) -> bool {
        self.own().any(|file| file.text.has_word(word))
    }

    /// The first place at which the own text has this as a whole word.
    pub(crate) fn mention_of(&self, piece: &str) -> Option<Mention> {
        let file = Arc::clone(self.own().find(|file| file.text.has_word(piece))?);
        let line = file
            .words_with(piece)
            .into_iter()
            .find(|word| word.text == piece)
            .map_or(1, |word| word.line);
        Some(Mention {
            word: Word {
                text: piece.to_owned(),
                line,
            },
            file,
        })
    }

    /// The first place outside the toolchain's headers that has the name, or could paste it.
    pub(crate) fn own_use_of(&self, name: &str) -> Option<Mention> {
        self.in_own_text(name)
            .into_iter()
            .next()
            .or_else(|| self.piece_of(name))
    }

    /// The first place outside the toolchain's headers that may read the clock.
    pub(crate) fn clock_macro(&self) -> Option<Mention> {
        for name in CLOCK_MACROS {
            if let Some(mention) = self.in_own_text(name).into_iter().next() {
                return Some(mention);
            }
            if let Some(piece) = self.plausible_piece_of(name) {
                return Some(piece);
            }
        }
        None
    }

    /// The names that read the clock or ask for a file, and that `##` could paste together from
    /// words of any length.
    pub(crate) fn pastable_names_of_hidden_inputs(&self) -> Vec<&'static str> {
        let operators = has_include::OPERATORS.into_iter();
        let names = operators.chain(["__has_include_next"]).chain(CLOCK_MACROS);
        names.filter(|name| self.piece_of(name).is_some()).collect()
    }

    /// The first file outside the toolchain's headers whose inline assembly is not plain as it is
    /// written.
    pub(crate) fn doubtful_assembly(&self) -> Option<Mention> {
        let doubtful = self.own().filter(|file| file.assembly() != Assembly::Plain);
        mentions_in(doubtful, "asm").into_iter().next()
    }

    /// The first place outside the toolchain's headers that may turn a warning of the optimiser on
    /// or off.
    pub(crate) fn unknown_diagnostic_pragma(&self) -> Option<Mention> {
        for file in self.own() {
            if let Some(word) = file.unknown_diagnostic_pragma() {
                let file = Arc::clone(file);
                return Some(Mention { word, file });
            }
        }
        self.plausible_piece_of(diagnostic_pragmas::KEYWORD)
    }

    /// The first place outside the toolchain's headers that may put inline assembly into a system
    /// header.
    pub(crate) fn assembly_in_system_header(&self) -> Option<Mention> {
        let search = &self.recipe.search_path;
        let of_system = self
            .own()
            .filter(|file| search.is_in_system_directory(&file.path));
        let mut words = mentions_in(of_system, "asm").into_iter();
        let keyword = words.find(|mention| mention.word.text.trim_matches('_') == "asm");
        keyword.or_else(|| self.in_own_text("system_header").into_iter().next())
    }

    /// The first file outside the toolchain's headers whose `__has_include` may ask for a name that
    /// we do not know.
    pub(super) fn unknown_header_test(&self) -> Option<Mention> {
        for file in self.own() {
            let Some(unknown) = file.header_tests().first_unknown else {
                continue;
            };
            let word = file
                .words_with(unknown.operator)
                .into_iter()
                .nth(unknown.index)?;
            return Some(Mention {
                word,
                file: Arc::clone(file),
            });
        }
        None
    }

    /// The flags, and the files that are not the toolchain's.
    fn own(&self) -> impl Iterator<Item = &Arc<InputFile>> {
        [&self.of_flags].into_iter().chain(self.own_files)
    }
}

/// The words in these files that contain `part`.
fn mentions_in<'a>(files: impl Iterator<Item = &'a Arc<InputFile>>, part: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for file in files {
        mentions.extend(file.words_with(part).into_iter().map(|word| Mention {
            word,
            file: Arc::clone(file),
        }));
    }
    mentions
}
