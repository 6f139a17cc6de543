//! All that the user has said about the bytes of one group's output.

use std::path::Path;

use super::group::GroupFlags;
use super::spec_words::{HIPCC_APPEND, NamedWords, SOURCE, SpecWords};
use crate::config::cargo::anchors::Anchors;
use crate::config::cargo::host::Host;
use crate::config::flags::{Flag, FlagKind, GivenBy, UserFlags, cxxflags};
use crate::config::given::convert;
use crate::config::given::group_kind::GroupKind;
use crate::config::given::problems::Problems;
use crate::config::given::value::Item;
use crate::config::keys::settings::{Effect, KEYS, Settings};
use crate::config::sources::gpu_settings::GpuTables;
use crate::config::sources::list::Source;
use crate::sys::{Env, fs};

/// The keys and the flags whose paths only lead to headers. A record has the content of those.
const KEYS_WITH_PATHS: [&str; 2] = ["include", "force-include"];
const FLAGS_WITH_PATHS: [FlagKind; 3] = [
    FlagKind::IncludeDirectory,
    FlagKind::QuoteDirectory,
    FlagKind::ForcedInclude,
];

/// What decides a group's bytes, beside its files and the toolchain.
///
/// Command lines are made from this, and so are the [words](Self::words) by which stored output is
/// recognised. So nothing can reach the compiler that a record does not know of.
#[derive(Debug)]
pub(crate) struct OutputSpec<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: GroupKind,
    /// A key whose effect is neither `Code` nor `Coverage` has its default here.
    pub(crate) settings: Settings,
    pub(crate) flags: &'a GroupFlags,
    pub(crate) sources: &'a [Source],
    /// The entries of `link`, if the group is a shared library.
    pub(crate) linked_libraries: &'a [String],
    pub(crate) package: &'a str,
    pub(crate) compatible_version: &'a str,
    /// The system on which the program runs.
    pub(crate) host: Host,
    /// The words for the listed targets.
    pub(in crate::config) targets: Vec<String>,
    /// The directory at which paths start.
    pub(crate) root: &'a Path,
    pub(crate) anchors: &'a Anchors,
}

impl<'a> OutputSpec<'a> {
    /// The flags of a source in an image with these `tables`, in the order of the command line.
    pub(crate) fn flags_of(
        &self,
        source: &'a Source,
        tables: &GpuTables,
    ) -> impl Iterator<Item = &'a Flag> + use<'a> {
        self.flags.with(Some(source), tables)
    }

    /// The spec as a record has it. This needs no toolchain, so it reads the variables whose flags
    /// a group gets only once one is chosen.
    pub(crate) fn words(&self, env: &Env) -> SpecWords {
        // A new field must be named here, and so cannot be forgotten.
        let Self {
            name: _,
            kind,
            settings,
            flags,
            sources,
            linked_libraries,
            package,
            compatible_version,
            host,
            targets,
            root,
            anchors,
        } = self;
        let mut words = words_of_keys(settings);
        words.coverage.set("targets", targets);

        let code = &mut words.code;
        // Device code has the host's macros and the sizes of its types, so even a module is for one
        // host, unless its author says otherwise.
        code.set("host", (!settings.any_host).then(|| host.triple()));
        for key in KEYS_WITH_PATHS {
            let paths = code.get(key).iter().map(|path| self.word_of_path(path));
            code.set(key, paths.collect::<Vec<_>>());
        }
        code.set("flags", self.words_of(&flags.setting));
        code.set("gpus", self.words_of_gpus());
        set_flags(code, "HIPBUILD_FLAGS", &flags.last);
        set_flags(code, HIPCC_APPEND, &appended_to_hipcc(root, env));
        for source in *sources {
            let path = fs::normalized(&source.path);
            let path = anchors
                .of_script(&path)
                .unwrap_or(fs::portable(&path, root));
            code.set(&format!("{SOURCE}{path}"), [&source.name]);
            code.set(&format!("files.{path}"), self.words_of(&source.flags));
            if source.has_bindings != settings.has_bindings() {
                code.set(&format!("files.{path}.bindings"), [source.has_bindings]);
            }
        }
        if !kind.is_library() {
            return words;
        }

        let kind = if settings.is_shared {
            "shared"
        } else {
            "static"
        };
        code.set("kind", [kind]);
        // The names of some symbols are made from these.
        code.set("package", [package, compatible_version]);
        code.set("link-flags for the device", &settings.link_flags.device);
        code.set("link-flags for the host", &settings.link_flags.host);
        code.set("link", *linked_libraries);
        self.set_host_variables(code, env);
        words
    }

    /// The name of each table under `gpus`, followed by its arguments.
    fn words_of_gpus(&self) -> Vec<String> {
        let mut words = Vec::new();
        for table in &self.flags.of_gpus {
            words.push(format!("{}:", table.name.value));
            words.extend(self.words_of(&table.flags));
        }
        words
    }

    /// The arguments of these flags. One that leads to headers has its path as a record has it.
    fn words_of(&self, flags: &UserFlags) -> Vec<String> {
        let mut words = Vec::new();
        for flag in &flags.flags {
            words.extend_from_slice(&flag.arguments);
            if FLAGS_WITH_PATHS.contains(&flag.kind)
                && let Some(last) = words.last_mut()
                && let Some(option) = last.strip_suffix(flag.value())
            {
                *last = format!("{option}{}", self.word_of_path(flag.value()));
            }
        }
        words
    }

    /// A path of a setting, which is named after its variable if it leads to the build script's files.
    fn word_of_path(&self, path: &str) -> String {
        let anchored = self.anchors.of_script(Path::new(path));
        anchored.unwrap_or_else(|| path.to_owned())
    }

    /// Sets the words for what the environment tells a library's host code and its link.
    fn set_host_variables(&self, code: &mut NamedWords, env: &Env) {
        // If these flags are wrong, no entry has them, and the compile then says what is wrong.
        let given = cxxflags::given(&self.host, self.root, env, &mut Problems::default());
        set_flags(code, "CXXFLAGS", &given);
        let is_static = cxxflags::has_static_c_runtime(&self.host, env);
        code.set("crt-static", is_static.then_some(true));
        if self.settings.is_shared {
            let named = env.for_target("CXXSTDLIB", self.host.triple()).pop();
            code.set("CXXSTDLIB", named.map(|(_variable, name)| name));
        }
    }
}

/// The words of each key of the table that has an effect on the output.
fn words_of_keys(settings: &Settings) -> SpecWords {
    let mut words = SpecWords::default();
    for key in KEYS {
        match key.effect {
            Effect::Code(words_of) => words.code.set(key.name, words_of(settings)),
            Effect::Coverage(words_of) => words.coverage.set(key.name, words_of(settings)),
            Effect::Link | Effect::Check | Effect::None => {}
        }
    }
    words
}

fn set_flags(words: &mut NamedWords, name: &str, flags: &UserFlags) {
    words.set(name, flags.flags.iter().flat_map(|flag| &flag.arguments));
}

/// The flags that a hipcc would add for this user.
fn appended_to_hipcc(root: &Path, env: &Env) -> UserFlags {
    let Some(item) = Item::of_variable(HIPCC_APPEND, env) else {
        return UserFlags::default();
    };
    let mut ignored = Problems::default();
    let arguments = convert::to_arguments("flags", &item, &mut ignored);
    UserFlags::parse(arguments, GivenBy::User, root, &mut ignored)
}
