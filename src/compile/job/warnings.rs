//! The compiler's warnings and remarks as users get them: each warning once, and each remark with
//! its image.

use std::collections::BTreeSet;

use super::definition::Pass;
use super::diagnostics::{self, Diagnostic, diagnostics_in};
use super::result::JobResult;
use super::unused_flags::{self, PassOutput};
use super::{narrowing, old_macro};
use crate::compile::recipe::{GroupSetup, asks_for_narrowing_warnings};
use crate::config::Source;
use crate::sys::{Digest, fs};
use crate::toolchain::OpenMpRuntime;

/// How many warnings and remarks one compile can give.
const MAX_PER_COMPILE: usize = 100;

/// The warnings of a build, in the order in which they were added.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    texts: Vec<String>,
    /// What makes each text a repeat of another. For a warning that is its headline, which is the
    /// same in every image and source that has it.
    keys: BTreeSet<String>,
    /// The inputs that have been searched for the old wave size macro.
    searched: BTreeSet<Digest>,
}

impl Warnings {
    /// Adds what the compiler said in one pass over a source.
    pub(crate) fn add_compile(
        &mut self,
        setup: &GroupSetup<'_>,
        source: &Source,
        result: &JobResult,
    ) {
        if self.searched.insert(result.inputs.id) {
            for warning in old_macro::warnings(&result.inputs, setup) {
                self.add(warning.clone(), warning);
            }
        }
        let stderr = setup.roots.shown_text(&result.stderr);
        let mut diagnostics = diagnostics_in(&stderr);
        let tables = result.pass.image().map(|it| it.macros.gpu_tables.clone());
        let flags = setup.spec.flags_of(source, &tables.unwrap_or_default());
        if !asks_for_narrowing_warnings(&flags.collect::<Vec<_>>()) {
            diagnostics.retain(|diagnostic| {
                !narrowing::is_narrowing(diagnostic)
                    || narrowing::is_of_lane_mask(diagnostic, &result.inputs)
            });
            for diagnostic in diagnostics
                .iter_mut()
                .filter(|diagnostic| narrowing::is_narrowing(diagnostic))
            {
                diagnostic.lines.push(narrowing::WHY);
            }
        }
        self.add_diagnostics(
            diagnostics,
            &fs::shown(&source.path, &setup.config.root),
            &result.pass.shown_target(),
        );
    }

    /// Adds what the device link of a library said for one image.
    pub(crate) fn add_link(&mut self, library: &str, target: &str, stderr: &str) {
        self.add_diagnostics(diagnostics_in(stderr), library, target);
    }

    /// Adds a warning for each flag that none of the passes over a source used. `results` must be
    /// all of them.
    pub(crate) fn add_unused_flags(
        &mut self,
        setup: &GroupSetup<'_>,
        source: &Source,
        results: &[&JobResult],
    ) {
        let mut passes = Vec::new();
        for result in results {
            passes.push(PassOutput {
                is_host: matches!(result.pass, Pass::Host),
                stderr: &result.stderr,
            });
        }
        let mut flags: Vec<_> = setup.group.flags_of(source).collect();
        if setup.group.kind.is_library() {
            // No compile uses the flags that choose the OpenMP runtime, but our link lines do.
            let for_link = OpenMpRuntime::flags_among(flags.iter().copied());
            flags.retain(|flag| !for_link.iter().any(|used| used.arguments == flag.arguments));
        }
        for warning in unused_flags::warnings(flags.into_iter(), &passes) {
            self.add(warning.to_string(), warning.to_string());
        }
    }

    /// All warnings, each as one text.
    pub(crate) fn into_texts(self) -> Vec<String> {
        self.texts
    }

    /// Adds the diagnostics of one run of the compiler or the linker for `what` and `target`.
    fn add_diagnostics(&mut self, mut diagnostics: Vec<Diagnostic<'_>>, what: &str, target: &str) {
        diagnostics.retain(|diagnostic| !diagnostics::is_about_unused_flag(diagnostic.headline()));
        for diagnostic in diagnostics.iter().take(MAX_PER_COMPILE) {
            let text = diagnostics::shortened(&diagnostic.lines);
            if diagnostic.is_remark() {
                // A remark tells what became of the code in one image, which its text does not
                // name.
                let labelled = format!("in the code of {what} for {target}:\n{text}");
                self.add(labelled.clone(), labelled);
            } else {
                self.add(diagnostic.headline().to_owned(), text);
            }
        }
        if diagnostics.len() > MAX_PER_COMPILE {
            let note = format!(
                "only the first {MAX_PER_COMPILE} warnings and remarks of {what} are shown"
            );
            self.add(note.clone(), note);
        }
    }

    /// Adds a text, unless one with this key is there already.
    fn add(&mut self, key: String, text: String) {
        if self.keys.insert(key) {
            self.texts.push(text);
        }
    }
}
