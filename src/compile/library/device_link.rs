//! The device link of relocatable code: one for each image of a library.

use std::path::Path;

use super::statics;
use super::link_step::{OUTPUT, LinkStep, run_in};
use crate::compile::context::Context;
use crate::compile::device::DeviceCode;
use crate::compile::job::{JobResult, CompiledImage, CompilerFiles, Job, RunError};
use crate::compile::recipe::{GroupSetup, Recipe};
use crate::config::Source;
use crate::config::flags::Shortcut;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::Image;
use crate::sys::{Command, Digest, fs, map_in_parallel};
use crate::toolchain::{commands_in, is_lld};

/// One linked image.
#[derive(Clone, Debug)]
pub(crate) struct LinkedImage {
    pub(crate) code: CompiledImage,
    /// The linker's warnings.
    pub(crate) stderr: String,
}

/// Links the bitcode of all sources of a group, image by image. `codes` has the device code of each
/// source.
pub(crate) fn link_images(
    context: &Context<'_>,
    setup: &GroupSetup<'_>,
    codes: &[DeviceCode],
) -> Result<Vec<LinkedImage>> {
    let mut links = Vec::new();
    for (index, image) in codes
        .iter()
        .take(1)
        .flat_map(|first| first.images.iter().enumerate())
    {
        let mut inputs = Vec::new();
        for (source, code) in setup.group.sources.iter().zip(codes) {
            inputs.push(BitcodeInput {
                source,
                image: &code.images[index],
                built: &code.built[index],
            });
        }
        links.push(DeviceLink {
            context,
            setup,
            image,
            recipe: setup.link(image),
            inputs,
        });
    }
    let runner = context.runner;
    map_in_parallel(runner.workers(), &links, |link| {
        link.result().map_err(|error| runner.abort(error))
    })
    .into_iter()
    .collect()
}

struct DeviceLink<'a> {
    context: &'a Context<'a>,
    setup: &'a GroupSetup<'a>,
    image: &'a Image,
    recipe: Recipe<'a>,
    inputs: Vec<BitcodeInput<'a>>,
}

/// The bitcode of one source.
struct BitcodeInput<'a> {
    source: &'a Source,
    /// The link's image, with the chip's macro if this source needs that.
    image: &'a Image,
    built: &'a JobResult,
}

impl BitcodeInput<'_> {
    /// Its file in the link's directory.
    fn file_name(&self) -> String {
        format!("./{}.bc", self.source.name)
    }
}

impl DeviceLink<'_> {
    fn result(&self) -> Result<LinkedImage> {
        let (group, target) = (&self.setup.group.name, self.image.target.to_string());
        let library = format!("the library `{group}`");
        let mut kept_directory = None;
        if self.recipe.may_write_files() {
            kept_directory = Some(
                CompilerFiles::in_output_directory(self.context.out_dir)
                    .directory_for(group, "linked", &target)?,
            );
        }
        let step = LinkStep {
            context: self.context,
            library: &library,
            target: &target,
            key: self.key(),
            kept_directory,
        };
        let (code, stderr) = step.cached_or_made(
            |directory| self.link_in(directory),
            |bytes| CompiledImage::read(&library, self.image, self.recipe.code_object_version, bytes),
        )?;
        Ok(LinkedImage { code, stderr })
    }

    fn key(&self) -> Option<Digest> {
        if self.recipe.flag_against(Shortcut::Cache).is_some()
            || self.inputs.iter().any(|input| input.built.untracked.is_some())
        {
            return None;
        }
        let mut key = self.recipe.id;
        for input in &self.inputs {
            key = key
                .with(&input.source.name)
                .with(Digest::of(&input.built.bytes));
            // Such a source may be compiled again, so its bitcode is not all that the link depends
            // on.
            if statics::has_renamed(&input.built.bytes) {
                key = key.with(self.job_of(input).key).with(input.built.inputs.id);
            }
        }
        for path in &self.recipe.named_files {
            key = key.with(self.context.tracker.files.at(path).digest?);
        }
        Some(key)
    }

    fn job_of<'a>(&'a self, input: &BitcodeInput<'a>) -> Job<'a> {
        Job::device(self.setup, input.source, input.image)
    }

    fn link_in(&self, directory: &Path) -> Result<String, RunError> {
        for input in &self.inputs {
            fs::write(&directory.join(input.file_name()), &input.built.bytes)?;
        }
        let command = self.command()?;
        match run_in(self.context, directory, command.clone()) {
            Err(RunError::Rejected(failure)) if failure.finished.stderr.contains("undefined") => {}
            outcome => return outcome,
        }
        for input in self
            .inputs
            .iter()
            .filter(|input| statics::has_renamed(&input.built.bytes))
        {
            fs::write(
                &directory.join(input.file_name()),
                &statics::fixed(self.context, &self.job_of(input))?,
            )?;
        }
        run_in(self.context, directory, command)
    }

    /// The driver knows the linker's options for a recipe. It links bitcode only as part of a whole
    /// program, so we take its command for one source, and give it all of our files.
    fn command(&self) -> Result<Command> {
        let question = self.recipe.command([
            "-###",
            "-c",
            &fs::text(&self.inputs[0].source.path),
            "-o",
            OUTPUT,
        ]);
        let commands = commands_in(&self.context.runner.run(&question)?.stderr);
        let files: Vec<_> = self.inputs.iter().map(BitcodeInput::file_name).collect();
        let Some(words) = link_with_inputs(&commands, &files) else {
            let problem = Problem::new(format!(
                "{} does not say how it links device code",
                self.recipe.toolchain.compiler
            ));
            return Err(Error::new(
                ErrorKind::Toolchain,
                problem.with_command(question.for_shell()),
            ));
        };
        Ok(self
            .recipe
            .program(Path::new(&words[0]), words[1..].to_vec()))
    }
}

/// The command of lld, with `files` in place of the output of the command before it.
fn link_with_inputs(commands: &[Vec<String>], files: &[String]) -> Option<Vec<String>> {
    let [compile, link] = commands.windows(2).rfind(|pair| is_lld(&pair[1]))? else {
        return None;
    };
    let object = compile.iter().skip_while(|word| *word != "-o").nth(1)?;
    let position = link.iter().position(|word| word == object)?;
    Some([&link[..position], files, &link[position + 1..]].concat())
}
