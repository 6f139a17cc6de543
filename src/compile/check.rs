//! The source check: whether a generic target gives a source the code that its chips would.

use std::path::Path;
use std::sync::Arc;

use super::diagnostics;
use super::engine::Engine;
use super::files::File;
use super::inputs::Inputs;
use super::mentions::{Family, IS_INVOCABLE, LATE_QUESTIONS, Mention, PROCESSOR_IS, macro_of};
use super::tokens::{self, Place};
use crate::error::Result;
use crate::plan::Verdict;
use crate::sys::{Digest, fs};
use crate::target::Processor;

/// A verdict, and the files on which it rests.
#[derive(Clone, Debug)]
pub(super) struct Checked {
    pub(super) verdict: Verdict,
    pub(super) inputs: Arc<Inputs>,
}

impl Family<'_> {
    fn key(&self) -> Digest {
        self.job.key.with(concat!("verdict of ", env!("CARGO_PKG_VERSION")))
    }

    pub(super) fn cached_verdict(&self, engine: &Engine<'_>) -> Option<Checked> {
        let hit = engine.shared.get(self.key(), &self.job.recipe.search_path, &engine.tracker).ok()?;
        let [kind, text] = hit.fields.try_into().ok()?;
        let text = String::from_utf8(text).ok()?;
        let verdict = match &kind[..] {
            b"same" => Verdict::Same,
            b"define" => Verdict::Define(text),
            _ => Verdict::Differs(text),
        };
        Some(Checked { verdict, inputs: hit.inputs })
    }

    pub(super) fn keep_verdict(&self, engine: &Engine<'_>, checked: &Checked) {
        let (kind, text) = match &checked.verdict {
            Verdict::Same => ("same", ""),
            Verdict::Define(name) => ("define", name.as_str()),
            Verdict::Differs(reason) => ("differs", reason.as_str()),
        };
        engine.keep(engine.shared.put(
            self.key(),
            &checked.inputs,
            &[kind.as_bytes(), text.as_bytes()],
            &engine.tracker,
        ));
    }

    /// Whether the source or a header that it names is seen to ask for a chip, so that checking before the compile
    /// is likely to save one.
    pub(super) fn is_suspect(&self, engine: &Engine<'_>) -> bool {
        let (files, search) = (&engine.tracker.files, &self.job.recipe.search_path);
        let (mut seen, mut next) = (vec![files.at(&self.job.source.path)], 0);
        while let Some(file) = seen.get(next).cloned() {
            next += 1;
            for header in file.outline().iter().filter_map(super::text::Line::included) {
                let found = files.resolve(&header, &file, search).map(|found| found.0);
                match found.filter(|found| !search.is_system(&found.path)) {
                    Some(found) if !seen.iter().any(|it| Arc::ptr_eq(it, &found)) && seen.len() < 200 => {
                        seen.push(found);
                    }
                    None if header.name.ends_with("hip_fp8.h") && self.generic.has(crate::target::Feature::Fp8Ocp) => {
                        return true;
                    }
                    _ => {}
                }
            }
        }
        !self.chip_mentions(&seen).is_empty()
    }

    /// Checks the source. `compiled` are the inputs of its compile for the generic, if that has succeeded.
    pub(super) fn check(&self, engine: &Engine<'_>, compiled: Option<Arc<Inputs>>) -> Result<Checked> {
        let mut run = Preprocessor { engine, family: self, read: Vec::new(), failures: 0 };
        let mut generic = None;
        match &compiled {
            Some(inputs) => run.read.extend(inputs.files.iter().cloned()),
            None => generic = Some(run.text_for(self.generic, &[])?),
        }
        let is_indifferent = run.failures == 0 && self.mentions(engine, &run.read)?.is_empty();
        let verdict = if is_indifferent {
            Verdict::Same
        } else {
            let generic = generic.map_or_else(|| run.text_for(self.generic, &[]), Ok)?;
            run.compare(generic.as_deref())?
        };
        let inputs = compiled.filter(|_| is_indifferent);
        let inputs = inputs.unwrap_or_else(|| engine.tracker.inputs(run.read, &self.job.recipe.search_path));
        let checked = Checked { verdict, inputs };
        // A run that failed does not tell which files it read, so no edit to those would undo a verdict against the
        // generic. One for a macro rests on runs that all succeeded.
        if run.failures == 0 || matches!(checked.verdict, Verdict::Define(_)) {
            self.keep_verdict(engine, &checked);
        }
        Ok(checked)
    }
}

/// The preprocessor runs of one check.
struct Preprocessor<'a> {
    engine: &'a Engine<'a>,
    family: &'a Family<'a>,
    /// The files that any of them read.
    read: Vec<Arc<File>>,
    failures: usize,
}

impl Preprocessor<'_> {
    /// The preprocessed source, or nothing if that fails, as with an `#error` for another chip.
    fn text_for(&mut self, processor: &'static Processor, more: &[&str]) -> Result<Option<String>> {
        let job = self.family.job;
        let args = [job.cookbook.unit_id(job.source), "-E".into(), "-w".into(), fs::text(&job.source.path)];
        let product = match self.engine.produce(&self.family.recipe_for(processor, more), &args, None)? {
            // A crash says nothing about the source, and must not become a verdict.
            Err(failure) if !diagnostics::is_about_source(&failure) => {
                let what = format!("preprocess {} for {}", job.shown_source(), processor.name());
                return Err(diagnostics::error_in(&what, &failure, None));
            }
            outcome => outcome.ok(),
        };
        self.failures += usize::from(product.is_none());
        self.read.extend(product.iter().flat_map(|product| product.inputs.files.iter().cloned()));
        Ok(product.map(|it| String::from_utf8(it.bytes).unwrap_or_else(|error| escaped(error.as_bytes()))))
    }

    fn compare(&mut self, generic: Option<&str>) -> Result<Verdict> {
        let family = self.family;
        let Some((first, others)) = family.members.split_first() else { return Ok(Verdict::Same) };
        let of_members = self.text_for(first, &[])?;
        let of_members = of_members.as_deref();
        for other in others {
            if let Some(place) = difference(of_members, self.text_for(other, &[])?.as_deref()) {
                return self.differs(place, &format!("gives {} and {} different code", first.name(), other.name()));
            }
        }
        if let Some((name, place)) = of_members.and_then(|text| self.late_question(text)) {
            return Ok(Verdict::Differs(format!("{} asks for the chip through {name}", self.shown(&place))));
        }
        let Some(place) = difference(of_members, generic) else { return Ok(Verdict::Same) };
        let pastes = family.chip_mentions(&self.read).iter().any(|mention| mention.is_fragment);
        let name = macro_of(first);
        if !pastes && of_members.is_some() {
            let defined = self.text_for(family.generic, &[&format!("-D{name}=1")])?;
            if difference(of_members, defined.as_deref()).is_none() {
                return Ok(Verdict::Define(name));
            }
        }
        self.differs(place, &format!("gives {} other code than {}", family.generic.name(), first.name()))
    }

    /// A question whose answer the tokens do not show, and that a generic may answer otherwise than a member.
    fn late_question(&self, text: &str) -> Option<(&'static str, Place)> {
        let family = self.family;
        let names_a_stranger = |rest: &str| {
            let name = rest.trim_start_matches(['(', ' ']).strip_prefix('"').and_then(|it| it.split('"').next());
            name.is_some_and(|name| {
                name != family.generic.name() && family.generic.members().all(|it| it.name() != name)
            })
        };
        let mut asked = LATE_QUESTIONS.into_iter().filter(|name| *name != IS_INVOCABLE || family.is_lossy());
        asked.find_map(|name| {
            Some((name, tokens::uses_of(text, name).find(|it| name != PROCESSOR_IS || !names_a_stranger(it.0))?.1))
        })
    }

    /// The verdict for a difference at `place`, naming the mention that most likely caused it.
    fn differs(&self, place: Option<Place>, what: &str) -> Result<Verdict> {
        let mentions = self.family.mentions(self.engine, &self.read)?;
        let file = place.as_ref().map(|place| self.engine.tracker.files.at(Path::new(&place.file)));
        let is_before = |mention: &&Mention| {
            let is_same_file = mention.file.as_ref().zip(file.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
            is_same_file && place.as_ref().is_some_and(|place| mention.name.line <= place.line)
        };
        let search = &self.family.job.recipe.search_path;
        let is_own = |mention: &&Mention| mention.file.as_ref().is_none_or(|file| !search.is_system(&file.path));
        let nearest = mentions.iter().filter(is_before).max_by_key(|mention| mention.name.line);
        let shown = match nearest.or_else(|| mentions.iter().find(is_own)).or(mentions.first()) {
            Some(Mention { name, file: Some(file), .. }) => {
                format!("{} ({})", self.shown(&Place { file: fs::text(&file.path), line: name.line }), name.text)
            }
            Some(Mention { name, .. }) => format!("{} in a flag or define", name.text),
            None => place.map_or_else(|| self.family.job.shown_source(), |place| self.shown(&place)),
        };
        Ok(Verdict::Differs(format!("{shown} {what}")))
    }

    /// Verdicts are shared between checkouts, so this is as portable as it is readable.
    fn shown(&self, place: &Place) -> String {
        let file = self.engine.tracker.files.at(Path::new(&place.file));
        format!("{}:{}", file.portable.trim_start_matches("<package>/"), place.line)
    }
}

/// Whether two results differ, and if both are text, where.
#[expect(clippy::option_option, reason = "a difference may have no place")]
fn difference(a: Option<&str>, b: Option<&str>) -> Option<Option<Place>> {
    match (a, b) {
        (Some(a), Some(b)) => tokens::first_difference(a, b).map(Some),
        (None, None) => None,
        _ => Some(None),
    }
}

/// Text in which different bytes stay different, though they are not UTF-8.
fn escaped(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .fold(String::new(), |text, chunk| text + chunk.valid() + &chunk.invalid().escape_ascii().to_string())
}
