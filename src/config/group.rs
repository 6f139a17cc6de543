//! One group of sources with its final settings.

use std::path::{Path, PathBuf};

use super::flags::{self, Flag, FlagKind, GivenBy, UserFlags};
use super::host::Host;
use super::names;
use super::problems::Problems;
use super::request::GroupRequest;
use super::settings::{Headers, Scope, Settings};
use super::sources::{self, Source, join};
use super::value::Given;
use super::wave::wave_size_of;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::fs;
use crate::target::{Feature, Target};

/// A `modules.NAME` or `libraries.NAME`.
#[derive(Clone, Debug)]
pub(crate) struct GroupConfig {
    pub(crate) name: String,
    pub(crate) kind: GroupKind,
    pub(crate) settings: Settings,
    pub(crate) flags: GroupFlags,
    pub(crate) sources: Vec<Source>,
    /// The directories in which a new file would join the group.
    pub(crate) directories: Vec<PathBuf>,
    /// Why nothing is compiled for this group, if so.
    pub(crate) stub: Option<Stub>,
}

/// What becomes of a group's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupKind {
    /// Each source becomes a fat binary, which the program loads by itself.
    Modules,
    /// All sources become one static library, with their host code.
    Library {
        /// Whether the device code is relocatable: it is linked across the sources, into one fat
        /// binary.
        rdc: bool,
    },
}

impl GroupKind {
    /// Whether the group has host code, and is linked into the program.
    pub(crate) fn is_library(self) -> bool {
        matches!(self, Self::Library { .. })
    }

    /// Whether the group is a library with relocatable device code.
    pub(crate) fn has_rdc(self) -> bool {
        self == Self::Library { rdc: true }
    }
}

/// The flags that all sources of a group get, in the order of the command line.
///
/// Those that depend on the toolchain stay empty until one is chosen.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupFlags {
    /// Those in the compiler's configuration files.
    pub(crate) configured: UserFlags,
    pub(crate) hipcc: UserFlags,
    /// The `flags` setting. A source's own flags follow these.
    pub(crate) setting: UserFlags,
    /// `CXXFLAGS`, for a library.
    pub(crate) cxxflags: UserFlags,
    /// `HIPBUILD_FLAGS`.
    pub(crate) last: UserFlags,
}

/// A reason to generate a group's Rust without its kernels.
#[derive(Clone, Debug)]
pub(crate) enum Stub {
    /// This variable is set.
    Variable(&'static str),
    /// This Cargo feature is off.
    FeatureOff(String),
}

impl std::fmt::Display for Stub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "{name} is set"),
            Self::FeatureOff(name) => write!(f, "the Cargo feature `{name}` is off"),
        }
    }
}

impl GroupConfig {
    /// Finds the group's files below `root`, and checks the settings that bear on each other.
    pub(super) fn new(
        request: &GroupRequest,
        settings: Settings,
        last_flags: Vec<Given<String>>,
        stub: Option<Stub>,
        root: &Path,
        problems: &mut Problems,
    ) -> Self {
        let name = &request.name;
        let kind = if request.scope == Scope::Library {
            GroupKind::Library { rdc: settings.rdc }
        } else {
            GroupKind::Modules
        };
        if kind.is_library() && settings.headers == Headers::Builtin {
            let cause = format!(
                "the library `{}` has host code, which the built-in headers cannot compile",
                name.value
            );
            problems.add(
                &name.origin,
                &cause,
                "set `headers = \"hip\"` in this group, or make it a module",
            );
        }
        if let Some(compress) = settings
            .compress
            .as_ref()
            .filter(|it| it.value && !cfg!(feature = "zstd"))
        {
            let fix = "turn it on: `hip-build = { version = \"…\", features = [\"zstd\"] }`";
            problems.add(
                &compress.origin,
                "`compress` needs the Cargo feature `zstd` of hip-build",
                fix,
            );
        }

        // A stub may be all that a docs build or a build without the feature has, with its files
        // never generated.
        let mut tolerated = Problems::default();
        let file_problems = if stub.is_some() {
            &mut tolerated
        } else {
            &mut *problems
        };
        let before = file_problems.count();
        let mut listing = sources::list(&settings, request.scope, root, file_problems);
        if listing.sources.is_empty() && file_problems.count() == before {
            let fix =
                "name files, directories or patterns in its `sources`, and check its `exclude`";
            file_problems.add(
                &name.origin,
                &format!("the group `{}` has no sources", name.value),
                fix,
            );
        }
        add_file_flags(request, &mut listing.sources, root, file_problems);
        for directory in settings
            .include
            .iter()
            .filter(|directory| !join(root, &directory.value).is_dir())
        {
            let cause = format!("the include directory `{}` does not exist", directory.value);
            file_problems.add(
                &directory.origin,
                &cause,
                &format!("paths start at {}", root.display()),
            );
        }
        let flags = GroupFlags {
            setting: UserFlags::parse(settings.flags.clone(), GivenBy::User, root, file_problems),
            last: UserFlags::parse(last_flags, GivenBy::User, root, file_problems),
            ..GroupFlags::default()
        };
        flags.setting.check(kind.is_library(), problems);
        flags.last.check(kind.is_library(), problems);
        let (sources, directories) = (listing.sources, listing.directories);
        Self {
            name: name.value.clone(),
            kind,
            settings,
            flags,
            sources,
            directories,
            stub,
        }
    }

    /// Refuses a host for which the group cannot be built.
    pub(crate) fn check_host(&self, host: &Host) -> Result<()> {
        let cause = if !host.can_run_hip() {
            format!("HIP does not run on {host}: it needs a 64-bit host")
        } else if self.kind.is_library() && !host.can_have_libraries() {
            format!(
                "the library `{}` cannot be built for {host}: only x86-64 and AArch64 ELF host \
                 code is supported",
                self.name
            )
        } else {
            return Ok(());
        };
        let help = "put the group behind `required-features` that are off for this target, or set \
                    HIPBUILD_STUB=1";
        Err(Error::new(
            ErrorKind::Config,
            Problem::new(cause).with_help(help),
        ))
    }

    /// Why `only` or `requires` leaves this target out, if one does. Some members of a generic may
    /// be built even so.
    pub(crate) fn leaves_out(
        &self,
        target: &Target,
        has: impl Fn(Feature) -> bool,
    ) -> Option<String> {
        if self
            .settings
            .only
            .as_ref()
            .is_some_and(|only| !super::targets::is_named_in(only, target))
        {
            return Some("not in `only`".into());
        }
        self.settings
            .requires
            .iter()
            .find(|feature| !has(**feature))
            .map(|feature| format!("lacks {feature}"))
    }

    /// Whether it is built for the whole of a target, as far as that is known without a compiler.
    pub(crate) fn builds_for(&self, target: &Target) -> bool {
        self.leaves_out(target, |feature| {
            target.info().is_none_or(|info| info.has(feature))
        })
        .is_none()
    }

    /// Checks the wave sizes of the chips in our table, so that no toolchain is needed to learn of
    /// a wrong one.
    pub(super) fn check_wave_sizes(&self, targets: &[Target], problems: &mut Problems) {
        for target in targets {
            if let Some(info) = target
                .info()
                .filter(|info| self.leaves_out(target, |it| info.has(it)).is_none())
            {
                wave_size_of(
                    target,
                    info.wave_sizes(),
                    self.settings.wave_size.as_ref(),
                    problems,
                );
            }
        }
    }

    /// The flags of a source from every place, in the order of the command line.
    pub(crate) fn flags_of<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = &'a Flag> {
        self.flag_lists(Some(source)).flat_map(|list| &list.flags)
    }

    /// The flags that every source has.
    pub(crate) fn shared_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flag_lists(None).flat_map(|list| &list.flags)
    }

    /// The flags that any source has, each once.
    pub(crate) fn all_flags(&self) -> impl Iterator<Item = &Flag> {
        self.shared_flags()
            .chain(self.sources.iter().flat_map(|source| &source.flags.flags))
    }

    /// The same flags, to be changed.
    pub(crate) fn all_flags_mut(&mut self) -> impl Iterator<Item = &mut Flag> {
        let GroupFlags {
            configured,
            hipcc,
            setting,
            cxxflags,
            last,
        } = &mut self.flags;
        let of_sources = self.sources.iter_mut().map(|source| &mut source.flags);
        [configured, hipcc, setting, cxxflags, last]
            .into_iter()
            .chain(of_sources)
            .flat_map(|list| &mut list.flags)
    }

    /// The response files and configuration files behind all its flags.
    pub(crate) fn flag_files(&self) -> impl Iterator<Item = &PathBuf> {
        let of_sources = self.sources.iter().map(|source| &source.flags);
        self.flag_lists(None)
            .chain(of_sources)
            .flat_map(|list| &list.files)
    }

    fn flag_lists<'a>(&'a self, source: Option<&'a Source>) -> impl Iterator<Item = &'a UserFlags> {
        let GroupFlags {
            configured,
            hipcc,
            setting,
            cxxflags,
            last,
        } = &self.flags;
        [configured, hipcc, setting]
            .into_iter()
            .chain(source.map(|source| &source.flags))
            .chain([cxxflags, last])
    }
}

/// Gives each source the flags that the builder has for it alone.
fn add_file_flags(
    request: &GroupRequest,
    sources: &mut [Source],
    root: &Path,
    problems: &mut Problems,
) {
    let mut arguments = vec![Vec::new(); sources.len()];
    for (path, item) in &request.file_flags {
        let wanted = fs::normalized(&join(root, path));
        match sources
            .iter()
            .position(|source| fs::normalized(&source.path) == wanted)
        {
            Some(index) => arguments[index].extend(flags::arguments_in(item, problems)),
            None => problems.add(
                &item.origin,
                &format!("`{path}` is not a source of this group"),
                "add it first",
            ),
        }
    }
    for (source, arguments) in sources.iter_mut().zip(arguments) {
        source.flags = UserFlags::parse(arguments, GivenBy::User, root, problems);
        source
            .flags
            .check(request.scope == Scope::Library, problems);
        // The compiler is asked for its defaults once for the whole group.
        for flag in source
            .flags
            .flags
            .iter_mut()
            .filter(|flag| flag.kind == FlagKind::Defaults)
        {
            flag.kind = FlagKind::Unknown;
        }
    }
}

/// Checks that the groups' names are fit for files, linkers and Rust, and stay distinct there.
pub(super) fn check_names(groups: &[GroupRequest], problems: &mut Problems) {
    for (index, GroupRequest { name, .. }) in groups.iter().enumerate() {
        let module = names::rust_module(&name.value);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        if name.value.is_empty() || name.value.starts_with('-') || !name.value.bytes().all(is_plain)
        {
            let cause = format!("{:?} cannot be the name of a group", name.value);
            problems.add(
                &name.origin,
                &cause,
                "use ASCII letters, digits, `_` and `-`",
            );
        } else if module == names::TYPES_MODULE {
            problems.add(
                &name.origin,
                &format!("`{module}` is the module of the generated types"),
                "rename the group",
            );
        } else if let Some(other) = groups[..index]
            .iter()
            .find(|it| names::rust_module(&it.name.value) == module)
        {
            let cause = format!(
                "the groups `{}` and `{}` would both be `{module}` in Rust",
                other.name.value, name.value
            );
            problems.add(&name.origin, &cause, "rename one");
        }
    }
}
