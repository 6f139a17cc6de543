//! Having the preprocessor follow a prefix past the lines that are not plain, such as `#ifdef`.
//!
//! It runs twice on the file in which the plain lines end. The first run shows which of the
//! toolchain's headers come before any code of the project. In the second, those headers are
//! included before the file, as their PCH would be. They may be precompiled if the compiler reaches
//! that code with the same tokens and macros in both runs.
//!
//! Most sources share that file, so the question is asked once for all of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::header::{Pch, include_lines};
use super::names::NamesInFiles;
use super::prefix::{OpenFile, Prefix};
use crate::compile::cache::{Inputs, SourceText};
use crate::compile::context::Context;
use crate::compile::job::{CompilerOutput, Invocation, Job, pasted_input, separate_fatal};
use crate::compile::recipe::Recipe;
use crate::compile::shortcut_policy::precompilable_headers::{self, ASSERT, KnownHeader};
use crate::cxx::preamble::Preamble;
use crate::cxx::tokens;
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::{Digest, fs};

/// The names by which a file could tell the question from a real compile, or hide a macro from it.
const TELLING_NAMES: [&str; 6] = [
    "__INCLUDE_LEVEL__",
    "__BASE_FILE__",
    "include_next",
    "push_macro",
    "pop_macro",
    "poison",
];

/// How a prefix goes on in one file.
pub(super) struct Question<'q> {
    pub(super) context: &'q Context<'q>,
    /// One of the jobs that read the file.
    pub(super) job: &'q Job<'q>,
    /// The recipe that makes the PCHs.
    pub(super) recipe: &'q Recipe<'q>,
    /// The PCH of clang's wrapper.
    pub(super) root: &'q Pch,
    pub(super) file: &'q OpenFile,
}

/// The preprocessor's answer to a [`Question`].
#[derive(Clone, Debug)]
pub(super) struct Continuation {
    /// The headers that may be precompiled, from the start of the source. If any are, it is only all
    /// of them together.
    headers: Vec<KnownHeader>,
    /// The line that comes after them.
    pub(super) end: Option<(PathBuf, usize)>,
    inputs: Arc<Inputs>,
}

impl Question<'_> {
    /// The hash of all but the files that the answer depends on.
    pub(super) fn key(&self) -> Digest {
        let file = self.context.tracker.files.at(&self.file.path);
        let of_recipe = self.recipe.id_without_forced_includes();
        let before = include_lines(&self.file.before.headers);
        let kind = if self.is_about_source() {
            "start of a source"
        } else {
            "start of a header"
        };
        of_recipe.with(Digest::of_all([kind, &file.portable, &before]))
    }

    fn is_about_source(&self) -> bool {
        self.file.path == self.job.source.path
    }

    /// The answer of an earlier build, if none of its files has changed.
    pub(super) fn look_up(&self) -> Option<Continuation> {
        let hit = self.context.local.get(self.key(), self.recipe).ok()?;
        let [headers, file, line] = hit.fields.try_into().ok()?;
        let [headers, file, line] = [headers, file, line].map(String::from_utf8);
        let file = self.context.roots().local(&file.ok()?);
        Some(Continuation {
            headers: headers.ok()?.lines().filter_map(wanted_header).collect(),
            end: line.ok()?.parse().ok().map(|line| (file, line)),
            inputs: hit.inputs,
        })
    }

    /// Asks the preprocessor, and stores its answer. There is none if it rejects the file.
    pub(super) fn ask(&self) -> Result<Option<Continuation>> {
        let Some(found) = self.find_and_confirm()? else {
            return Ok(None);
        };
        if pasted_input(self.context, self.job, &found.inputs)?.is_none() {
            let (file, line) = match &found.end {
                Some((file, line)) => (self.context.roots().portable(file), line.to_string()),
                None => Default::default(),
            };
            let headers = found.headers.join("\n");
            let fields = [&headers, &file, &line].map(String::as_bytes);
            let cache = &self.context.local;
            let written = cache.put(self.key(), self.recipe, &found.inputs, &fields);
            self.context.warn_if_not_stored(written);
        }
        Ok(Some(found))
    }

    fn find_and_confirm(&self) -> Result<Option<Continuation>> {
        let before = &self.file.before.headers;
        let Some(as_written) = self.preprocess_after(before)? else {
            return Ok(None);
        };
        let text = tokens::text_of(&as_written.bytes);
        let preamble = self.preamble_in(&text);
        let included = preamble.headers.iter().copied().filter_map(wanted_header);
        let headers = self.worth_precompiling(before.iter().copied().chain(included));
        let end = preamble.end.as_ref();
        let mut found = Continuation {
            headers: Vec::new(),
            end: end.map(|place| (PathBuf::from(&place.file), place.line)),
            inputs: Arc::clone(&as_written.inputs),
        };
        if headers.iter().all(|header| before.contains(header)) {
            return Ok(Some(found));
        }

        if let Some(moved) = self.preprocess_after(&headers)?
            && moved.inputs.id == as_written.inputs.id
            && moved.stderr == as_written.stderr
            && preamble.ends_in_same_state_as(&self.preamble_in(&tokens::text_of(&moved.bytes)))
        {
            found.headers = headers;
        } else {
            // The cause lies among the lines that the plain prefix has stopped at.
            found.end = None;
        }
        Ok(Some(found))
    }

    /// The headers as a PCH would have them: each once, without those that do nothing after the
    /// wrapper, and up to the last that gains anything.
    fn worth_precompiling(&self, headers: impl Iterator<Item = KnownHeader>) -> Vec<KnownHeader> {
        let (context, recipe) = (self.context, self.recipe);
        let mut headers = distinct(headers);
        headers.retain(|header| !self.root.makes_redundant(context, recipe, header));
        while headers
            .pop_if(|last| !self.root.gains_by(context, recipe, last))
            .is_some()
        {}
        headers
    }

    /// Preprocesses the file, with these headers before it.
    fn preprocess_after(&self, headers: &[KnownHeader]) -> Result<Option<CompilerOutput>> {
        let runner = self.context.runner;
        let (first, empty) = (runner.temporary("h"), runner.temporary("hip"));
        fs::write(first.path(), include_lines(headers).as_bytes())?;
        let mut arguments = ["-cuid=0", "-E", "-dD", "-dI", "-include"]
            .map(String::from)
            .to_vec();
        arguments.push(fs::text(first.path()));
        if self.is_about_source() {
            arguments.push(fs::text(&self.file.path));
        } else {
            // A header must be included as one, or `#pragma once` would mean nothing.
            fs::write(empty.path(), b"")?;
            arguments.push("-include".to_owned());
            arguments.extend([&self.file.path, empty.path()].map(fs::text));
        }
        let outcome = Invocation::new(self.context, self.recipe, &arguments).run();
        Ok(separate_fatal(outcome)?.ok())
    }

    fn preamble_in<'t>(&self, text: &'t str) -> Preamble<'t> {
        let is_own = |file: &str| {
            // Clang's own text has names such as `<built-in>`.
            let path = Path::new(file);
            !file.starts_with('<')
                && !path.starts_with(self.context.runner.scratch())
                && !self.recipe.search_path.is_toolchain_header(path)
        };
        Preamble::read(text, is_own, |name| wanted_header(name).is_some())
    }
}

impl Continuation {
    /// Whether it lets any further header be precompiled.
    pub(super) fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    /// The longer prefix of a source that enters the file in this state.
    ///
    /// The question knew only of the toolchain's headers before the file. So there is none if the
    /// answer could depend on anything else.
    pub(super) fn prefix_after(
        &self,
        file: &OpenFile,
        recipe: &Recipe<'_>,
        names: &NamesInFiles,
    ) -> Option<Prefix> {
        if !self.has_headers() {
            return None;
        }
        let text = SourceText::new(recipe, &self.inputs);
        let is_pasted = |name| text.plausible_piece_of(name).is_some();
        let mut early = file.before.macros();
        if early.any(|name| names.has(&self.inputs, name) || is_pasted(name))
            || TELLING_NAMES
                .into_iter()
                .any(|name| text.mention_of(name).is_some() || is_pasted(name))
        {
            return None;
        }
        let mut own_files = self.inputs.own_files.iter();
        if own_files.any(|own| file.read_once.contains(&fs::resolved(&own.path))) {
            return None;
        }
        Some(Prefix::without_macros(&self.headers, self.end.clone()))
    }
}

/// The header of this name, if it may be precompiled on the preprocessor's word.
fn wanted_header(name: &str) -> Option<KnownHeader> {
    let of_assert = ASSERT.into_iter().find(|header| *header == name);
    of_assert.or_else(|| precompilable_headers::header_named(name))
}
