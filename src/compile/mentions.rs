//! Finding the names through which a source could tell a generic target from its members.
//!
//! If the files that the generic's compile read have none, a member's compile reads the same files and gets the same
//! tokens, and nothing needs to be preprocessed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::engine::Engine;
use super::files::{self, File, Name};
use super::job::Job;
use super::text::blanked;
use crate::error::Result;
use crate::plan::{Image, Macros, Recipe};
use crate::sys::{Digest, fs};
use crate::target::{Feature, Processor, Target};

/// Names that ask for the chip after preprocessing.
pub(super) const LATE_QUESTIONS: [&str; 3] =
    ["__builtin_amdgcn_processor_is", "__builtin_amdgcn_is_invocable", "__oclc_ISA_version"];

/// A name that may differ between a generic and its members.
#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub(super) name: Name,
    /// Absent for a name in a flag or a define.
    pub(super) file: Option<Arc<File>>,
    /// Whether it is a piece from which a chip's macro could be pasted.
    pub(super) is_fragment: bool,
}

/// A generic image of a source, and the same compile for each member.
pub(super) struct Family<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) image: &'a Image,
    pub(super) generic: &'static Processor,
    pub(super) members: Vec<&'static Processor>,
}

impl<'a> Family<'a> {
    /// The family of a job, if that is for a generic.
    pub(super) fn of(job: &'a Job<'a>) -> Option<Self> {
        let image = job.image.as_ref()?;
        let generic = image.target.info().filter(|info| info.is_generic())?;
        let members = generic.members().filter(|it| job.recipe.toolchain.compiler.knows(it.name())).collect();
        Some(Self { job, image, generic, members })
    }

    /// Whether some member has instructions that the generic lacks.
    pub(super) fn is_lossy(&self) -> bool {
        self.members.iter().any(|member| member.loss().is_some())
    }

    /// The recipe that preprocesses the source for a member or for the generic.
    pub(super) fn recipe_for(&self, processor: &'static Processor, more: &[&str]) -> Recipe<'a> {
        let Image { target, macros, .. } = self.image;
        let target = Target::from(processor).with_settings(target.sramecc(), target.xnack());
        let macros = Macros { wave_size: macros.wave_size, features: processor.features().collect() };
        self.job.cookbook.device_as(self.job.source, self.image, &target, &macros, &[&["-nogpulib"], more].concat())
    }

    /// Every name in the files and the flags that may differ between the targets.
    pub(super) fn mentions(&self, engine: &Engine<'_>, files: &[Arc<File>]) -> Result<Vec<Mention>> {
        let mut found = self.chip_mentions(files);
        found.extend(self.named(files, "__amdgcn_", |name| name.starts_with("__amdgcn_") && name.ends_with("__")));
        found.extend(self.named(files, "__builtin_amdgcn_", |name| LATE_QUESTIONS.contains(&name)));
        found.extend(self.named(files, "__oclc_ISA", |name| LATE_QUESTIONS.contains(&name)));
        if self.is_lossy() {
            let is_shared =
                |it: &&Feature| self.members.iter().all(|member| member.has(**it) == self.generic.has(**it));
            let shared: Vec<_> = Feature::all().iter().filter(is_shared).map(|it| it.macro_name()).collect();
            found.extend(self.named(files, "HIPBUILD_HAS", |name| !shared.iter().any(|it| it == name)));
            for differing in self.asked_of_compiler(engine, files)? {
                found.extend(self.named(files, &differing, |name| name == differing));
            }
        }
        Ok(found)
    }

    /// The macros of the family's chips, and pieces of them.
    pub(super) fn chip_mentions(&self, files: &[Arc<File>]) -> Vec<Mention> {
        let macros: Vec<_> = self.members.iter().chain([&self.generic]).map(|it| macro_of(it)).collect();
        let mut found = self.named(files, "gfx", |name| macros.iter().any(|it| it.contains(name)));
        for mention in &mut found {
            mention.is_fragment = !macros.contains(&mention.name.text);
        }
        found
    }

    fn named(&self, files: &[Arc<File>], part: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Mention> {
        let mention =
            |name: &Name, file| is_wanted(&name.text).then(|| Mention { name: name.clone(), file, is_fragment: false });
        let flags = self.job.recipe.user_args.iter().filter(|arg| !arg.starts_with("-I") && !arg.starts_with("-i"));
        let flags = flags.map(|arg| arg.strip_prefix("-D").unwrap_or(arg)).collect::<Vec<_>>().join("\n");
        let in_flags = files::names_with(&blanked(flags.as_bytes(), false), part);
        let mut found: Vec<_> = in_flags.iter().filter_map(|name| mention(name, None)).collect();
        for file in files {
            found.extend(file.names_with(part).iter().filter_map(|name| mention(name, Some(Arc::clone(file)))));
        }
        found
    }

    /// The other predefined macros, and the builtins that `__has_builtin` is asked for, that differ in this family.
    fn asked_of_compiler(&self, engine: &Engine<'_>, files: &[Arc<File>]) -> Result<BTreeSet<String>> {
        let mut builtins = BTreeSet::new();
        for file in files {
            let (is_system, asks) =
                (self.job.recipe.search_path.is_system(&file.path), file.names_with("__has_builtin"));
            let names = file.names_with("__builtin_amdgcn_");
            let asked = names
                .iter()
                .filter(|name| !is_system || !asks.is_empty() && asks.iter().any(|it| it.line == name.line));
            builtins.extend(asked.map(|name| name.text.clone()));
        }
        let question = builtins
            .iter()
            .fold(String::new(), |text, it| text + &format!("#if __has_builtin({it})\n#define {it}\n#endif\n"));
        let ask = |processor: &'static Processor| {
            let recipe = self.recipe_for(processor, &["-nogpuinc"]);
            engine.predefined.get(&recipe.id.with(Digest::of(question.as_bytes())), || {
                let source = engine.runner.temporary("hip");
                fs::write(source.path(), question.as_bytes())?;
                let target = format!("--offload-arch={}", processor.name());
                let flags = [
                    "-x",
                    "hip",
                    "--cuda-device-only",
                    "-nogpuinc",
                    "-nogpulib",
                    "-mcode-object-version=6",
                    "-E",
                    "-dM",
                ];
                let args = flags.into_iter().map(String::from).chain([target, fs::text(source.path())]);
                Ok(engine.runner.run(&recipe.toolchain.command(args))?.stdout.into())
            })
        };
        let of_generic = ask(self.generic)?;
        let of_generic: BTreeSet<_> = of_generic.lines().collect();
        let mut differing = BTreeSet::new();
        for member in &self.members {
            let of_member = ask(member)?;
            let of_member = of_member.lines().collect();
            let names = of_generic.symmetric_difference(&of_member).filter_map(|line| line.split([' ', '(']).nth(1));
            differing.extend(
                names.filter(|name| !name.contains("gfx") && !name.starts_with("__amdgcn_")).map(str::to_owned),
            );
        }
        Ok(differing)
    }
}

/// The macro that the compiler defines for a processor.
pub(super) fn macro_of(processor: &Processor) -> String {
    format!("__{}__", processor.name().replace('-', "_"))
}
