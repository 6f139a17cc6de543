//! Running clang's front end and lld ourselves, with the arguments that its driver would give them.
//!
//! Once the headers are precompiled, starting the driver is an eighth of a small kernel's compile,
//! and the driver does nothing that depends on the source. So it is asked once for each recipe.

use std::collections::HashMap;
use std::path::Path;

use crate::compile::context::Context;
use crate::compile::job::Job;
use crate::compile::recipe::Recipe;
use crate::compile::shortcut_policy::Shortcuts;
use crate::error::Result;
use crate::sys::{Command, Digest, ProcessOutput, fs};
use crate::toolchain::{commands_in, is_lld};

/// How many jobs must share a recipe for the extra run of the driver to pay.
const MIN_JOBS: usize = 3;

/// The `-cuid` flag that the driver is asked with. Each job puts its own in that place.
const CUID_PLACEHOLDER: &str = "-cuid=placeholder";

/// The two commands that the driver would run for a recipe, with gaps for what differs between
/// jobs.
#[derive(Debug)]
pub(super) struct Frontend {
    compile: Vec<TemplateWord>,
    link: Vec<TemplateWord>,
    /// The driver's own warnings, which it would give in every compile.
    warnings: String,
}

/// A word of such a command: fixed text, or a gap that each job fills.
#[derive(Debug, PartialEq, Eq)]
enum TemplateWord {
    Fixed(String),
    Cuid,
    Source,
    SourceName,
    Object,
    Output,
}

/// The files of one compile.
struct CompilePaths<'a> {
    source: &'a Path,
    /// What the front end writes and lld reads.
    object: &'a Path,
    output: &'a Path,
}

impl Frontend {
    /// Asks the driver about each recipe that enough of these jobs share. The answers are by the
    /// recipe's ID.
    pub(super) fn for_recipes<'j, 'a: 'j>(
        context: &Context<'_>,
        jobs: impl Iterator<Item = &'j Job<'a>>,
    ) -> Result<HashMap<Digest, Self>> {
        let mut job_counts = HashMap::<Digest, usize>::new();
        let mut recipes = Vec::new();
        for job in jobs.filter(|job| Shortcuts::of(job).frontend().is_ok()) {
            let count = job_counts.entry(job.recipe.id).or_default();
            *count += 1;
            if *count == MIN_JOBS {
                recipes.push(&job.recipe);
            }
        }
        let answers =
            context.try_in_parallel(&recipes, |recipe| Self::ask_driver(context, recipe))?;
        let mut frontends = HashMap::new();
        for (recipe, answer) in recipes.into_iter().zip(answers) {
            if let Some(frontend) = answer {
                frontends.insert(recipe.id, frontend);
            }
        }
        Ok(frontends)
    }

    /// Has the driver print its commands for an empty source. There is no answer unless they have
    /// the one form that we can fill in.
    pub(super) fn ask_driver(context: &Context<'_>, recipe: &Recipe<'_>) -> Result<Option<Self>> {
        let source = context.runner.temporary("hip");
        let output = context.runner.temporary("o");
        fs::write(source.path(), b"")?;
        let question = [
            CUID_PLACEHOLDER,
            "-###",
            "-c",
            &fs::text(source.path()),
            "-o",
            &fs::text(output.path()),
        ];
        let answer = context.runner.run(&recipe.command(question))?;
        if !answer.status.success() {
            return Ok(None);
        }
        Ok(Self::parse(&answer.stderr, source.path(), output.path()))
    }

    /// Reads the commands that `-###` printed for these files.
    ///
    /// Only one form is accepted: a front end and then lld, with each of our file names as a whole
    /// argument.
    fn parse(printed: &str, source: &Path, output: &Path) -> Option<Self> {
        let [compile, link] = <[_; 2]>::try_from(commands_in(printed)).ok()?;
        if compile.get(1)? != "-cc1" || !is_lld(&link) {
            return None;
        }
        let object = compile.iter().skip_while(|word| *word != "-o").nth(1)?;
        let paths = CompilePaths {
            source,
            object: Path::new(object),
            output,
        };
        let compile = paths.words_of(&compile)?;
        let link = paths.words_of(&link)?;

        let mut warnings = String::new();
        for line in printed
            .lines()
            .filter(|line| !line.starts_with(" \"") && line.contains("warning: "))
        {
            if paths.are_mentioned_in(line) {
                return None;
            }
            warnings.extend([line, "\n"]);
        }
        if !compile.contains(&TemplateWord::Cuid) || !link.contains(&TemplateWord::Object) {
            return None;
        }
        Some(Self {
            compile,
            link,
            warnings,
        })
    }

    /// Compiles a job into `output`, with `more` arguments for the front end.
    pub(super) fn run(
        &self,
        context: &Context<'_>,
        job: &Job<'_>,
        output: &Path,
        more: Vec<String>,
    ) -> Result<ProcessOutput> {
        let object = context.runner.temporary("o");
        let compiled = self.run_without_link(context, job, object.path(), more)?;
        if !compiled.status.success() {
            return Ok(compiled);
        }
        let paths = CompilePaths {
            source: &job.source.path,
            object: object.path(),
            output,
        };
        let linked = context.runner.run(&paths.command(&self.link, job))?;
        Ok(ProcessOutput {
            stderr: compiled.stderr + &linked.stderr,
            ..linked
        })
    }

    /// Like [`Self::run`], but `output` is what the front end writes.
    pub(super) fn run_without_link(
        &self,
        context: &Context<'_>,
        job: &Job<'_>,
        output: &Path,
        more: Vec<String>,
    ) -> Result<ProcessOutput> {
        let paths = CompilePaths {
            source: &job.source.path,
            object: output,
            output,
        };
        let mut compile = paths.command(&self.compile, job);
        compile.args.extend(more);
        let compiled = context.runner.run(&compile)?;
        Ok(ProcessOutput {
            stderr: format!("{}{}", self.warnings, compiled.stderr),
            ..compiled
        })
    }
}

impl CompilePaths<'_> {
    /// A printed command, with gaps in place of these paths. Fails if a word holds only a part of
    /// one, since we could not fill that in.
    fn words_of(&self, command: &[String]) -> Option<Vec<TemplateWord>> {
        command.iter().map(|text| self.word_of(text)).collect()
    }

    /// The gap or the fixed text for one printed word.
    fn word_of(&self, text: &str) -> Option<TemplateWord> {
        let path = Path::new(text);
        if text == CUID_PLACEHOLDER {
            Some(TemplateWord::Cuid)
        } else if path == self.source {
            Some(TemplateWord::Source)
        } else if text == name_of(self.source) {
            Some(TemplateWord::SourceName)
        } else if path == self.object {
            Some(TemplateWord::Object)
        } else if path == self.output {
            Some(TemplateWord::Output)
        } else if self.are_mentioned_in(text) {
            None
        } else {
            Some(TemplateWord::Fixed(text.to_owned()))
        }
    }

    /// Whether the text holds the stem of the source or of the output. Both stems are unique names
    /// of ours.
    fn are_mentioned_in(&self, text: &str) -> bool {
        [self.source, self.output]
            .iter()
            .any(|path| text.contains(name_of(path).split('.').next().unwrap_or_default()))
    }

    /// The command for a job, with these paths in its gaps.
    fn command(&self, words: &[TemplateWord], job: &Job<'_>) -> Command {
        let mut texts = words.iter().map(|word| match word {
            TemplateWord::Fixed(text) => text.clone(),
            TemplateWord::Cuid => job.setup.cuid_flag(job.source),
            TemplateWord::Source => fs::text(self.source),
            TemplateWord::SourceName => name_of(self.source),
            TemplateWord::Object => fs::text(self.object),
            TemplateWord::Output => fs::text(self.output),
        });
        let program = texts.next().unwrap_or_default();
        job.recipe.program(Path::new(&program), texts.collect())
    }
}

/// The last part of a path.
fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
