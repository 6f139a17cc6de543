//! Running clang's front end and lld ourselves, with the arguments that its driver would give them.
//!
//! Once the headers are precompiled, starting the driver is an eighth of a small kernel's compile, and the driver does
//! nothing that depends on the source. So it is asked once for each recipe.

use std::collections::BTreeMap;
use std::path::Path;

use super::engine::Engine;
use super::job::Job;
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Command, Digest, Finished, fs, map_in_parallel};
use crate::toolchain::commands_in;

/// How many jobs must share a recipe for the question to pay.
const SHARERS: usize = 3;

/// The argument that stands for a source's ID.
const UNIT_ID: &str = "-cuid=placeholder";

/// A word of a command.
#[derive(Debug, PartialEq, Eq)]
enum Word {
    Fixed(String),
    UnitId,
    Source,
    SourceName,
    Object,
    Output,
}

/// The two commands that make a code object.
#[derive(Debug)]
pub(super) struct Steps([Vec<Word>; 2]);

impl Steps {
    /// The steps of each recipe that has enough of these jobs, by its ID.
    pub(super) fn for_recipes<'a>(
        engine: &Engine<'_>,
        jobs: impl Iterator<Item = &'a Job<'a>>,
    ) -> Result<BTreeMap<Digest, Self>> {
        let mut sharers = BTreeMap::<Digest, Vec<&Recipe<'_>>>::new();
        // The other passes have one step, which the driver runs in its own process.
        for job in jobs.filter(|job| job.image.is_some() && !job.cookbook.group.settings.rdc) {
            sharers.entry(job.recipe.id).or_default().push(&job.recipe);
        }
        let recipes: Vec<_> = sharers.into_values().filter(|all| all.len() >= SHARERS).map(|all| all[0]).collect();
        let ask = |recipe: &&Recipe<'_>| Ok(Self::ask(engine, recipe)?.map(|steps| (recipe.id, steps)));
        map_in_parallel(engine.runner.workers(), &recipes, ask).into_iter().filter_map(Result::transpose).collect()
    }

    /// Nothing, unless the driver has just these two steps and nothing to say, and uses our names in no other way.
    fn ask(engine: &Engine<'_>, recipe: &Recipe<'_>) -> Result<Option<Self>> {
        // A wrapper script may do anything, so it always runs.
        let compiler = fs::resolved(&recipe.toolchain.compiler.path);
        if recipe.toolchain.compiler.frontend.as_deref().is_none_or(|frontend| fs::resolved(frontend) != compiler) {
            return Ok(None);
        }
        let (source, output) = (engine.runner.temporary("hip"), engine.runner.temporary("o"));
        fs::write(source.path(), b"")?;
        let (name, source, output) = (name_of(source.path()), fs::text(source.path()), fs::text(output.path()));
        let said = engine.runner.run(&recipe.command([UNIT_ID, "-###", "-c", &source, "-o", &output]))?;
        let Ok(commands) = <[_; 2]>::try_from(commands_in(&said.stderr)) else { return Ok(None) };
        let object = commands[0].iter().skip_while(|word| *word != "-o").nth(1).cloned().unwrap_or_default();

        let stems =
            [&name, &name_of(Path::new(&output))].map(|name| name.split('.').next().unwrap_or_default().to_owned());
        let word = |text: String| match text {
            _ if text == UNIT_ID => Some(Word::UnitId),
            _ if text == source => Some(Word::Source),
            _ if text == name => Some(Word::SourceName),
            _ if text == object => Some(Word::Object),
            _ if text == output => Some(Word::Output),
            _ => stems.iter().all(|stem| !text.contains(stem)).then_some(Word::Fixed(text)),
        };
        let [Some(first), Some(second)] = commands.map(|it| it.into_iter().map(word).collect::<Option<Vec<_>>>())
        else {
            return Ok(None);
        };
        let is_plain = first.get(1) == Some(&Word::Fixed("-cc1".into()))
            && first.contains(&Word::UnitId)
            && second.contains(&Word::Object);
        Ok((is_plain && said.status.success() && !said.stderr.contains("warning: ")).then_some(Self([first, second])))
    }

    /// Compiles a job into `output`, with `more` arguments for the front end.
    pub(super) fn run(&self, engine: &Engine<'_>, job: &Job<'_>, output: &str, more: Vec<String>) -> Result<Finished> {
        let object = engine.runner.temporary("o");
        let command = |words: &[Word], more| {
            let mut words = words.iter().map(|word| match word {
                Word::Fixed(text) => text.clone(),
                Word::UnitId => job.cookbook.unit_id(job.source),
                Word::Source => fs::text(&job.source.path),
                Word::SourceName => name_of(&job.source.path),
                Word::Object => fs::text(object.path()),
                Word::Output => output.to_owned(),
            });
            let program = words.next().unwrap_or_default().into();
            Command { program, args: words.chain::<Vec<_>>(more).collect(), ..job.recipe.command([""; 0]) }
        };
        let compiled = engine.runner.run(&command(&self.0[0], more))?;
        if !compiled.status.success() {
            return Ok(compiled);
        }
        let linked = engine.runner.run(&command(&self.0[1], Vec::new()))?;
        Ok(Finished { stderr: compiled.stderr + &linked.stderr, ..linked })
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
