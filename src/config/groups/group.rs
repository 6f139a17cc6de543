//! One group of sources with its final settings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::config::cargo::host::Host;
use crate::config::flags::{Flag, UserFlags};
use crate::config::given::group_kind::GroupKind;
use crate::config::given::problems::Problems;
use crate::config::keys::settings::Settings;
use crate::config::keys::targets;
use crate::config::keys::wave::wave_size_of;
use crate::config::sources::gpu_settings::{GpuTable, GpuTables};
use crate::config::sources::list::{SearchedDirectory, Source};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::target::{Feature, Target};

/// A `modules.NAME` or `libraries.NAME`.
#[derive(Clone, Debug)]
pub(crate) struct GroupConfig {
    pub(crate) name: String,
    pub(crate) kind: GroupKind,
    pub(crate) settings: Settings,
    pub(crate) flags: GroupFlags,
    /// In the order of their names. The variants of a module have the same name.
    pub(crate) sources: Vec<Source>,
    /// The directories in which a new file would join the group.
    pub(crate) directories: Vec<SearchedDirectory>,
    /// Why the group is a stub, if it is one. Nothing is compiled for a stub.
    pub(crate) stub: Option<Stub>,
    /// The tables for features and profiles whose settings it got, such as `features.single`.
    pub(crate) conditions: BTreeSet<String>,
}

/// The flags that all sources of a group have, in the order of the command line.
///
/// Those that depend on the toolchain stay empty until one is chosen.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupFlags {
    /// The flags in the compiler's configuration files.
    pub(crate) configured: UserFlags,
    /// The flags that hipcc would add.
    pub(crate) hipcc: UserFlags,
    /// The `flags` setting.
    pub(crate) setting: UserFlags,
    /// The tables under `gpus`, of which each image gets its own. A source's own flags follow these.
    pub(crate) of_gpus: Vec<GpuTable>,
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
    /// The group is optional, and this machine has no toolchain for it.
    NoToolchain {
        /// Why the package's prebuilt output does not serve it, if there is any.
        miss: Option<String>,
    },
}

impl std::fmt::Display for Stub {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "{name} is set"),
            Self::FeatureOff(name) => write!(f, "the Cargo feature `{name}` is off"),
            Self::NoToolchain { miss: None } => f.write_str("no toolchain is installed"),
            Self::NoToolchain { miss: Some(reason) } => write!(
                f,
                "no toolchain is installed, and it cannot use prebuilt output: {reason}"
            ),
        }
    }
}

impl GroupConfig {
    /// Whether it is an archive that is linked into the program.
    pub(crate) fn is_static_library(&self) -> bool {
        self.kind.is_library() && !self.settings.is_shared
    }

    /// Whether the program is to be linked with the HIP runtime for its sake.
    pub(crate) fn links_runtime(&self) -> bool {
        let stated = self.settings.link_runtime.as_ref();
        stated.map_or(self.is_static_library(), |stated| stated.value)
    }

    /// Whether `bindings` is on for the group, or for one of its sources.
    pub(crate) fn has_bindings(&self) -> bool {
        self.settings.has_bindings() || self.sources.iter().any(|source| source.has_bindings)
    }

    /// Whether any of its Rust is generated from its C++ types.
    pub(crate) fn needs_types(&self) -> bool {
        self.has_bindings() || self.settings.all_exports().next().is_some()
    }

    /// Whether the bindings of each source have the list of its kernels' symbols. The members of a
    /// set and the `Module` then both refer to that, so that each symbol is written once.
    pub(crate) fn has_symbols_in_bindings(&self) -> bool {
        self.needs_types() && !self.settings.kernel_sets.is_empty()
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
        } else if host.is_windows() && self.kind.is_library() && self.links_host_code() {
            format!(
                "the library `{}` cannot be built for {host}: `kind = \"shared\"` and `link-flags` \
                 for host code are supported only for ELF",
                self.name
            )
        } else {
            return Ok(());
        };
        let help = "put the group behind `required-features` that are off for this target, or set \
                    HIPBUILD_STUB=1";
        let problem = Problem::new(cause).with_help(help);
        Err(Error::new(ErrorKind::Config, problem))
    }

    /// Whether we run a linker on a library's host objects, and do not just archive them.
    pub(crate) fn links_host_code(&self) -> bool {
        self.settings.is_shared || !self.settings.link_flags.host.is_empty()
    }

    /// Why `only` or `requires` leaves this target out, if one does. Some members of a generic may
    /// be built even so. `has_feature` says whether the target has a GPU feature.
    pub(crate) fn leaves_out(
        &self,
        target: &Target,
        has_feature: impl Fn(Feature) -> bool,
    ) -> Option<String> {
        if let Some(only) = &self.settings.only
            && !targets::is_named_in(only, target)
        {
            return Some("not in `only`".into());
        }
        for &feature in &self.settings.requires {
            if !has_feature(feature) {
                return Some(format!("lacks {feature}"));
            }
        }
        None
    }

    /// Whether it is built for the whole of a target, as far as that is known without a compiler.
    /// A chip that is not in our table is taken to have every feature.
    pub(crate) fn builds_for(&self, target: &Target) -> bool {
        let reason = match target.info() {
            Some(processor) => self.leaves_out(target, |feature| processor.has(feature)),
            None => self.leaves_out(target, |_| true),
        };
        reason.is_none()
    }

    /// Checks the wave sizes of the chips in our table, so that no toolchain is needed to learn of
    /// a wrong one.
    pub(in crate::config) fn check_wave_sizes(&self, targets: &[Target], problems: &mut Problems) {
        let request = self.settings.wave_size.as_ref();
        for target in targets {
            if let Some(processor) = target.info()
                && self.builds_for(target)
            {
                wave_size_of(target, processor.wave_sizes(), request, problems);
            }
        }
    }

    /// The files of each source, which are several if it has variants, by the source's name.
    pub(crate) fn files_by_source(&self) -> BTreeMap<&str, &[Source]> {
        let sources = self.sources.chunk_by(|a, b| a.name == b.name);
        sources
            .map(|files| (files[0].name.as_str(), files))
            .collect()
    }

    /// The flags of a source from every place but `gpus`, in the order of the command line.
    pub(crate) fn flags_of<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = &'a Flag> {
        self.flags.with(Some(source), &GpuTables::default())
    }

    /// The flags that every source has for every GPU.
    pub(crate) fn common_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.with(None, &GpuTables::default())
    }

    /// The flags that any source has in an image with these `tables`.
    pub(crate) fn flags_under(&self, tables: &GpuTables) -> impl Iterator<Item = &Flag> + use<'_> {
        let of_sources = self.sources.iter().flat_map(|source| &source.flags.flags);
        self.flags.with(None, tables).chain(of_sources)
    }

    /// The flags that any source has for any GPU.
    pub(crate) fn all_flags(&self) -> impl Iterator<Item = &Flag> {
        let of_gpus = self.flags.of_gpus.iter().flat_map(|it| &it.flags.flags);
        self.flags_under(&GpuTables::default()).chain(of_gpus)
    }

    /// The tables under `gpus` whose settings an image for this target gets.
    pub(crate) fn gpu_tables(&self, target: &Target) -> GpuTables {
        GpuTables::of(target, &self.flags.of_gpus)
    }

    /// The name of a table under `gpus` that is for only one of two targets, for a message.
    pub(crate) fn gpu_table_between(&self, first: &Target, second: &Target) -> Option<String> {
        let (first, second) = (self.gpu_tables(first), self.gpu_tables(second));
        first.difference(&second, &self.flags.of_gpus)
    }

    /// The same flags as [`all_flags`](Self::all_flags), for changing them.
    pub(crate) fn all_flags_mut(&mut self) -> impl Iterator<Item = &mut Flag> {
        let GroupFlags {
            configured,
            hipcc,
            setting,
            of_gpus,
            cxxflags,
            last,
        } = &mut self.flags;
        let mut lists = vec![configured, hipcc, setting, cxxflags, last];
        lists.extend(of_gpus.iter_mut().map(|table| &mut table.flags));
        for source in &mut self.sources {
            lists.push(&mut source.flags);
        }
        lists.into_iter().flat_map(|list| &mut list.flags)
    }

    /// The response files and configuration files that its flags were read from.
    pub(crate) fn flag_files(&self) -> impl Iterator<Item = &PathBuf> {
        let of_sources = self.sources.iter().map(|source| &source.flags);
        let of_gpus = self.flags.of_gpus.iter().map(|table| &table.flags);
        let common = self.flags.lists(None, &GpuTables::default()).into_iter();
        let lists = common.chain(of_gpus).chain(of_sources);
        lists.flat_map(|list| &list.files)
    }
}

impl GroupFlags {
    /// The flags in the order of the command line, with those of the `tables` under `gpus`, and of
    /// `source` if one is given.
    pub(crate) fn with<'a>(
        &'a self,
        source: Option<&'a Source>,
        tables: &GpuTables,
    ) -> impl Iterator<Item = &'a Flag> + use<'a> {
        let lists = self.lists(source, tables).into_iter();
        lists.flat_map(|list| &list.flags)
    }

    /// The lists that those flags are in.
    fn lists<'a>(&'a self, source: Option<&'a Source>, tables: &GpuTables) -> Vec<&'a UserFlags> {
        let Self {
            configured,
            hipcc,
            setting,
            of_gpus,
            cxxflags,
            last,
        } = self;
        let mut lists = vec![configured, hipcc, setting];
        lists.extend(tables.among(of_gpus).iter().map(|table| &table.flags));
        lists.extend(source.map(|source| &source.flags));
        lists.extend([cxxflags, last]);
        lists
    }
}
