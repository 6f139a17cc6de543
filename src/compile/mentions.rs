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
use super::{pasting, predefined};
use crate::error::Result;
use crate::plan::{Image, Macros, Recipe};
use crate::target::{Feature, Processor, Target};

pub(super) const PROCESSOR_IS: &str = "__builtin_amdgcn_processor_is";
pub(super) const IS_INVOCABLE: &str = "__builtin_amdgcn_is_invocable";

/// Names that ask for the chip after preprocessing. The last two are symbols of the assembler.
pub(super) const LATE_QUESTIONS: [&str; 5] =
    [PROCESSOR_IS, IS_INVOCABLE, "__oclc_ISA_version", "gfx_generation_minor", "gfx_generation_stepping"];

/// The macros that describe the target ID.
const TARGET_MACROS: [&str; 4] =
    ["__amdgcn_processor__", "__amdgcn_target_id__", "__amdgcn_feature_xnack__", "__amdgcn_feature_sramecc__"];

const BUILTIN_PREFIX: &str = "__builtin_amdgcn_";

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
        found.extend(self.named(files, BUILTIN_PREFIX, |name| LATE_QUESTIONS.contains(&name)));
        found.extend(self.named(files, "__oclc_ISA", |name| LATE_QUESTIONS.contains(&name)));
        found.extend(self.in_assembly(files));
        let mut names: Vec<_> = TARGET_MACROS.into_iter().chain(LATE_QUESTIONS).map(String::from).collect();
        if self.is_lossy() {
            let differs = |it: &&Feature| self.members.iter().any(|member| member.has(**it) != self.generic.has(**it));
            let features = Feature::all().iter().filter(differs).map(|it| it.macro_name());
            let builtins = self.asked_builtins(files);
            // The start of a builtin's name may be pasted into any.
            let stems = builtins.iter().filter(|name| name.ends_with('_')).cloned();
            for differing in features.chain(stems).chain(predefined::differing_names(engine, self, &builtins)?) {
                found.extend(self.named(files, &differing, |name| name == differing));
                names.push(differing);
            }
        }
        found.extend(self.pasted(files, &names));
        Ok(found)
    }

    /// The macros of the family's chips, and pieces of them.
    pub(super) fn chip_mentions(&self, files: &[Arc<File>]) -> Vec<Mention> {
        let macros: Vec<_> = self.members.iter().chain([&self.generic]).map(|it| macro_of(it)).collect();
        let mut found = self.named(files, "gfx", |name| macros.iter().any(|it| it.contains(name)));
        for mention in &mut found {
            mention.is_fragment = !macros.contains(&mention.name.text);
        }
        found.extend(self.pasted(files, &macros));
        found
    }

    /// A piece of each of these names that the user's own words can spell.
    fn pasted(&self, files: &[Arc<File>], names: &[String]) -> Vec<Mention> {
        let (own, flags) = (self.own(files), self.flags(false));
        let in_flags: BTreeSet<_> = flags.split(|byte| !super::text::is_name_byte(*byte)).collect();
        let is_word = |word: &str| in_flags.contains(word.as_bytes()) || own.iter().any(|file| file.has_word(word));
        let pieces = names.iter().filter_map(|name| pasting::longest_piece(name, &is_word));
        let found = pieces.flat_map(|piece| self.named(&own, piece, |name| name == piece));
        found.map(|mention| Mention { is_fragment: true, ..mention }).collect()
    }

    /// The assembler's symbols for the chip, which stand in string literals.
    fn in_assembly(&self, files: &[Arc<File>]) -> Vec<Mention> {
        let part = "gfx_generation_";
        let mut names: Vec<_> = files::names_with(&self.flags(true), part).into_iter().map(|it| (it, None)).collect();
        for file in self.own(files) {
            names.extend(file.quoted_names_with(part).into_iter().map(|name| (name, Some(Arc::clone(&file)))));
        }
        names.into_iter().map(|(name, file)| Mention { name, file, is_fragment: false }).collect()
    }

    /// The builtins that `__has_builtin` may be asked for.
    fn asked_builtins(&self, files: &[Arc<File>]) -> BTreeSet<String> {
        let own = self.own(files);
        let mut builtins = BTreeSet::new();
        // The question may stand in a macro, far from the builtin.
        if ["has_builtin", "HAS_BUILTIN"].iter().any(|part| !self.named(&own, part, |_| true).is_empty()) {
            builtins.extend(self.named(&own, BUILTIN_PREFIX, |_| true).into_iter().map(|it| it.name.text));
        }
        for file in files {
            let names = file.names_with(BUILTIN_PREFIX);
            let is_asked = |name: &&Name| file.names_with("__has_builtin").iter().any(|it| it.line == name.line);
            builtins.extend(names.iter().filter(is_asked).map(|name| name.text.clone()));
        }
        builtins
    }

    fn own(&self, files: &[Arc<File>]) -> Vec<Arc<File>> {
        files.iter().filter(|file| !self.job.recipe.search_path.is_system(&file.path)).cloned().collect()
    }

    /// The user's flags and definitions as code, one a line.
    fn flags(&self, keeps_literals: bool) -> Vec<u8> {
        let Recipe { toolchain, user_args, .. } = &self.job.recipe;
        let flags = toolchain.hipcc_flags().iter().chain(user_args);
        let flags = flags.filter(|arg| !arg.starts_with("-I") && !arg.starts_with("-i"));
        let code = flags.map(|arg| blanked(arg.strip_prefix("-D").unwrap_or(arg).as_bytes(), keeps_literals));
        code.collect::<Vec<_>>().join(&b'\n')
    }

    fn named(&self, files: &[Arc<File>], part: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Mention> {
        let mention =
            |name: &Name, file| is_wanted(&name.text).then(|| Mention { name: name.clone(), file, is_fragment: false });
        let in_flags = files::names_with(&self.flags(false), part);
        let mut found: Vec<_> = in_flags.iter().filter_map(|name| mention(name, None)).collect();
        for file in files {
            found.extend(file.names_with(part).iter().filter_map(|name| mention(name, Some(Arc::clone(file)))));
        }
        found
    }
}

/// The macro that the compiler defines for a processor.
pub(super) fn macro_of(processor: &Processor) -> String {
    format!("__{}__", processor.name().replace('-', "_"))
}
