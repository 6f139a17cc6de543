//! The table of settings: each key, where it may stand, its variable, its effect, its field and its
//! parser.
//!
//! To add a setting, add a row here and one in `docs/settings.md`, give the builder a call for it,
//! and add a change of it to `tests/it/prebuilt/effects.rs`. Tests fail until all three have the key.

use std::collections::BTreeMap;

use super::bindings::{self, KernelPattern};
use super::choices::{Collapse, Headers};
use super::link_flags::{self, LinkFlags};
use super::parsers;
use super::wave::WaveRequest;
use super::words;
use crate::config::given::named_tables;
use crate::config::given::problems::Problems;
use crate::config::given::scope::{AllowedIn, Scope};
use crate::config::given::value::{Given, Item, SettingEntry};
use crate::target::{Feature, HipVersion, Target, WaveSize};

/// A key of `[package.metadata.hip-build]` or of a group's table.
#[derive(Debug)]
pub(crate) struct SettingKey {
    pub(crate) name: &'static str,
    allowed_in: AllowedIn,
    /// The environment variable that also gives this setting, if there is one.
    pub(in crate::config) variable: Option<&'static str>,
    pub(in crate::config) effect: Effect,
}

/// What a change of a key does to a group's output, and so to output that is stored.
#[derive(Clone, Copy, Debug)]
pub(in crate::config) enum Effect {
    /// It decides the code. Stored output serves only a build that has the same words for it.
    Code(WordsOf),
    /// It decides which images there are. Stored output serves any build that its images cover.
    Coverage(WordsOf),
    /// It decides what the program is linked with, which every build works out anew.
    Link,
    /// It sets a limit that the final bundles are checked against, wherever they came from.
    Check,
    /// It changes no output by itself.
    None,
}

/// A key's value as a record has it. There are no words while the key has its default, so that a new
/// key makes no record stale.
type WordsOf = fn(&Settings) -> Vec<String>;

/// For a key that is resolved into sources, flags, targets or a kind of group. The `OutputSpec` has
/// the words for the result, so another way to ask for the same makes nothing stale.
const AS_RESOLVED: WordsOf = |_| Vec::new();

/// Makes the list `KEYS`, the struct `Settings` and its methods from one table.
///
/// The parser of a row is called as `parser(&mut settings.field, key, item, problems)`. A key that
/// is not a setting of a group has no field and no parser.
macro_rules! settings_table {
    ($(
        $name:literal {
            allowed_in: $allowed_in:expr,
            variable: $variable:expr,
            effect: $effect:expr,
            $(
                $(#[$doc:meta])+
                field: $visibility:vis $field:ident: $type:ty,
                parser: $parser:path,
            )?
        }
    )*) => {
        /// Every key, in the order in which messages list them.
        pub(crate) const KEYS: &[SettingKey] = &[$(
            SettingKey { name: $name, allowed_in: $allowed_in, variable: $variable, effect: $effect },
        )*];

        /// The checked settings of a group. Paths are as they were given.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Settings {
            $($(
                $(#[$doc])+
                $visibility $field: $type,
            )?)*
        }

        impl Settings {
            /// Parses `item` into the field of `key`. Does nothing for a key without a field.
            fn set(&mut self, key: &str, item: &Item, problems: &mut Problems) {
                match key {
                    $($(
                        $name => $parser(&mut self.$field, key, item, problems),
                    )?)*
                    _ => {}
                }
            }

            /// These settings with the default for every key that is not to reach a command line.
            pub(in crate::config) fn for_output(&self) -> Self {
                let mut kept = Self::default();
                $($(
                    if matches!($effect, Effect::Code(_) | Effect::Coverage(_)) {
                        kept.$field.clone_from(&self.$field);
                    }
                )?)*
                kept
            }
        }
    };
}

settings_table! {
    // The keys without a field describe the whole build, or hold other keys. `Layers` reads them.
    "targets" {
        allowed_in: AllowedIn::TopLevel,
        variable: Some("HIPBUILD_TARGETS"),
        effect: Effect::Coverage(AS_RESOLVED),
    }
    "targets-env" {
        allowed_in: AllowedIn::TopLevel,
        variable: None,
        effect: Effect::Coverage(AS_RESOLVED),
    }
    "prebuilt" {
        allowed_in: AllowedIn::TopLevel,
        variable: None,
        effect: Effect::None,
    }
    "features" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::None,
    }
    "profile" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::None,
    }
    "overrides" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::None,
    }
    "modules" {
        allowed_in: AllowedIn::TopLevel,
        variable: None,
        effect: Effect::None,
    }
    "libraries" {
        allowed_in: AllowedIn::TopLevel,
        variable: None,
        effect: Effect::None,
    }
    "collapse" {
        allowed_in: AllowedIn::AnyTable,
        variable: Some("HIPBUILD_COLLAPSE"),
        effect: Effect::Coverage(|settings| words::unless_default(&settings.collapse)),
        /// When several chips share the image of a generic target.
        field: pub(crate) collapse: Collapse,
        parser: parsers::set_collapse,
    }
    "min-hip" {
        allowed_in: AllowedIn::AnyTable,
        variable: Some("HIPBUILD_MIN_HIP"),
        effect: Effect::Coverage(|settings| words::of_given(&settings.min_hip)),
        /// The oldest HIP runtime that must load the output.
        field: pub(crate) min_hip: Option<Given<HipVersion>>,
        parser: parsers::set_hip_version,
    }
    "wave-size" {
        allowed_in: AllowedIn::AnyTable,
        variable: Some("HIPBUILD_WAVE_SIZE"),
        effect: Effect::Coverage(|settings| words::of_wave_size(settings.wave_size.as_ref())),
        /// The wave size, for all chips or for each.
        field: pub(crate) wave_size: Option<Given<WaveRequest>>,
        parser: parsers::set_wave_size,
    }
    "headers" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::unless_default(&settings.headers)),
        /// Where `<hip/hip_runtime.h>` comes from.
        field: pub(crate) headers: Headers,
        parser: parsers::set_headers,
    }
    "compress" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.compresses())),
        /// Whether fat binaries are compressed.
        field: pub(crate) compress: Option<Given<bool>>,
        parser: parsers::set_bool_with_origin,
    }
    "opt-level" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of(Some(settings.opt_flag()).filter(|flag| flag != "-O3"))),
        /// What follows `-O`.
        field: opt_level: Option<&'static str>,
        parser: parsers::set_opt_level,
    }
    "debug" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.debug)),
        /// Whether the code has debug information.
        field: pub(crate) debug: bool,
        parser: parsers::set_bool,
    }
    "std" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of(&settings.std)),
        /// The C++ standard, such as `c++20`.
        field: pub(crate) std: Option<String>,
        parser: parsers::set_cxx_standard,
    }
    "include" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.include)),
        /// The directories to search for headers.
        field: pub(crate) include: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "precompile" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.precompile)),
        /// The toolchain's headers that every source begins with, before all others.
        field: pub(crate) precompile: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "force-include" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.force_include)),
        /// The headers that every source begins with.
        field: pub(crate) force_include: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "defines" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_pairs(&settings.defines)),
        /// The value of each macro, by its name.
        field: pub(crate) defines: BTreeMap<String, String>,
        parser: parsers::add_defines,
    }
    "flags" {
        allowed_in: AllowedIn::AnyTable,
        variable: Some("HIPBUILD_FLAGS"),
        effect: Effect::Code(AS_RESOLVED),
        /// Arguments for the compiler. They are parsed as flags only once all of them are known,
        /// since a flag's value may be the next argument. The variable's arguments are not here:
        /// they go to `GroupFlags::last`.
        field: pub(in crate::config) flags: Vec<Given<String>>,
        parser: parsers::add_arguments,
    }
    "gpus" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// The settings for some of the GPUs. Other code asks the `GroupFlags`.
        field: pub(in crate::config) gpus: Vec<SettingEntry>,
        parser: named_tables::add_tables,
    }
    "budget" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Check,
        /// The most that one kernel may use of each resource, by the resource's key.
        field: pub(crate) budget: BTreeMap<&'static str, u64>,
        parser: parsers::add_budget,
    }
    "bindings" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.has_bindings())),
        /// Whether the generated Rust has types for the kernels, or for a library's functions.
        field: pub(in crate::config) bindings: Option<Given<bool>>,
        parser: parsers::set_bool_with_origin,
    }
    "export" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.export)),
        /// The C++ constants, enumerators and macros that become Rust constants.
        field: pub(crate) export: Vec<Given<String>>,
        parser: parsers::add_cxx_names,
    }
    "export-by-image" {
        allowed_in: AllowedIn::Modules,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.export_by_image)),
        /// Those that Rust gets with a value for each image.
        field: pub(crate) export_by_image: Vec<Given<String>>,
        parser: parsers::add_cxx_names,
    }
    "skip-kernels" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given(&settings.skip_kernels)),
        /// The kernels that get no bindings.
        field: pub(crate) skip_kernels: Vec<Given<KernelPattern>>,
        parser: bindings::add_patterns,
    }
    "kernel-sets" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given_pairs(&settings.kernel_sets)),
        /// The kernels that share one struct of arguments, by the name of their set in Rust.
        field: pub(crate) kernel_sets: BTreeMap<String, Given<KernelPattern>>,
        parser: bindings::add_sets,
    }
    "rust-types" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Code(|settings| words::of_given_pairs(&settings.rust_types)),
        /// The user's own Rust type for a C++ type, by the C++ name without its spaces.
        field: pub(crate) rust_types: BTreeMap<String, Given<String>>,
        parser: bindings::add_rust_types,
    }
    "launch" {
        allowed_in: AllowedIn::TopLevel,
        variable: None,
        effect: Effect::None,
        /// Whether the generated Rust uses the types of hip-launch. Other code asks the `Config`.
        field: pub(in crate::config) launch: Option<Given<bool>>,
        parser: parsers::set_bool_with_origin,
    }
    "optional" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::None,
        /// Whether the group becomes a stub on a machine without any toolchain.
        field: pub(crate) optional: bool,
        parser: parsers::set_bool,
    }
    "link-runtime" {
        allowed_in: AllowedIn::AnyTable,
        variable: None,
        effect: Effect::Link,
        /// Whether the program is linked with the HIP runtime. Other code asks `GroupConfig`.
        field: pub(in crate::config) link_runtime: Option<Given<bool>>,
        parser: parsers::set_bool_with_origin,
    }
    "sources" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// The files, directories and patterns that select the sources.
        field: pub(crate) sources: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "exclude" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// The files, directories and patterns to leave out of `sources`.
        field: pub(crate) exclude: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "files" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// The settings for some of the sources.
        field: pub(in crate::config) files: Vec<SettingEntry>,
        parser: named_tables::add_tables,
    }
    "variants" {
        allowed_in: AllowedIn::Modules,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.variants)),
        /// Whether `x.gfx12.hip` and the like stand in for `x.hip` on some GPUs.
        field: pub(crate) variants: bool,
        parser: parsers::set_bool,
    }
    "any-host" {
        allowed_in: AllowedIn::Modules,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.any_host)),
        /// Whether the device code is the same for every host, so that one stored build serves all.
        field: pub(crate) any_host: bool,
        parser: parsers::set_bool,
    }
    "only" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Coverage(|settings| words::of(settings.only.iter().flatten())),
        /// If set, the group is built only for the targets that match one of these.
        field: pub(crate) only: Option<Vec<Target>>,
        parser: parsers::add_targets,
    }
    "requires" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Coverage(|settings| words::of(&settings.requires)),
        /// The group is built only for the targets that have all of these GPU features.
        field: pub(crate) requires: Vec<Feature>,
        parser: parsers::add_gpu_features,
    }
    "required-features" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::None,
        /// Cargo features. While one of them is off, the group is a stub.
        field: pub(crate) required_features: Vec<Given<String>>,
        parser: parsers::add_strings_with_origins,
    }
    "rdc" {
        allowed_in: AllowedIn::Libraries,
        variable: None,
        effect: Effect::Code(|settings| words::of_switch(settings.rdc)),
        /// Whether the device code is relocatable. Other code asks the group's `GroupKind`.
        field: pub(in crate::config) rdc: bool,
        parser: parsers::set_bool,
    }
    "kind" {
        allowed_in: AllowedIn::Libraries,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// Whether the library is a shared one, which is not linked into the program.
        field: pub(crate) is_shared: bool,
        parser: parsers::set_library_kind,
    }
    "host-wave-size" {
        allowed_in: AllowedIn::Libraries,
        variable: None,
        effect: Effect::Code(|settings| words::of(settings.host_wave_size)),
        /// The wave size that host code sees, in place of each image's.
        field: pub(crate) host_wave_size: Option<WaveSize>,
        parser: parsers::set_host_wave_size,
    }
    "link-flags" {
        allowed_in: AllowedIn::Libraries,
        variable: None,
        effect: Effect::Code(AS_RESOLVED),
        /// Arguments for the linker.
        field: pub(crate) link_flags: LinkFlags,
        parser: link_flags::add,
    }
    "link" {
        allowed_in: AllowedIn::Groups,
        variable: None,
        effect: Effect::Link,
        /// Further libraries to link, as rustc's `-l` takes them. We link a shared library
        /// ourselves, so its `OutputSpec` has them too.
        field: pub(crate) link: Vec<String>,
        parser: parsers::add_strings,
    }
}

impl Settings {
    /// The flag for `opt-level`.
    pub(crate) fn opt_flag(&self) -> String {
        format!("-O{}", self.opt_level.unwrap_or("3"))
    }

    /// Whether `compress` is on.
    pub(crate) fn compresses(&self) -> bool {
        self.compress
            .as_ref()
            .is_some_and(|compress| compress.value)
    }

    /// Whether `bindings` is on. A table under `files` can overrule that, so other code asks the
    /// `Source`.
    pub(in crate::config) fn has_bindings(&self) -> bool {
        self.bindings
            .as_ref()
            .is_some_and(|bindings| bindings.value)
    }

    /// The names in `export` and in `export-by-image`.
    pub(crate) fn all_exports(&self) -> impl Iterator<Item = &Given<String>> {
        self.export.iter().chain(&self.export_by_image)
    }

    /// Applies the entries of one table, which has this `scope`, to what is set so far. A single
    /// value replaces the earlier one, and a list adds to it.
    pub(in crate::config) fn apply<'e>(
        &mut self,
        entries: impl IntoIterator<Item = &'e SettingEntry>,
        scope: Scope,
        problems: &mut Problems,
    ) {
        for entry in entries {
            if check_key(&entry.key, scope, problems) {
                self.set(&entry.key.value, &entry.item, problems);
            }
        }
    }
}

/// Whether `name` is a key that may stand in a table of this `scope`. Reports it if it is not.
fn check_key(name: &Given<String>, scope: Scope, problems: &mut Problems) -> bool {
    let Some(key) = KEYS.iter().find(|key| key.name == name.value) else {
        let known: Vec<_> = KEYS.iter().map(|key| key.name).collect();
        problems.add_unknown_name("key", name, &known);
        return false;
    };
    if let Some(fix) = key.allowed_in.fix_if_misplaced(scope) {
        let cause = format!("`{}` does not belong in this table", key.name);
        problems.add(&name.origin, &cause, fix);
        return false;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::{Effect, KEYS};

    const DOCS: &str = include_str!("../../../docs/settings.md");

    /// The row of a table under "Keys" whose first cell names this key.
    fn documented_row(key: &str) -> Option<&'static str> {
        let (_, from_keys) = DOCS.split_once("\n## Keys")?;
        let (section, _) = from_keys.split_once("\n## ")?;
        let spellings = [format!("`{key}`"), format!("`{key}.")];
        section.lines().find(|line| {
            let first_cell = line.split('|').nth(1).unwrap_or_default();
            spellings.iter().any(|name| first_cell.contains(name))
        })
    }

    #[test]
    fn the_docs_have_every_key_with_its_effect() {
        let docs = include_str!("../../../docs/prebuilt.md");
        for key in KEYS {
            let effect = match key.effect {
                Effect::Code(_) => "code",
                Effect::Coverage(_) => "coverage",
                Effect::Link => "link",
                Effect::Check => "check",
                Effect::None => "none",
            };
            let row = docs
                .lines()
                .find(|line| line.starts_with(&format!("| {effect} |")));
            let keys = row
                .and_then(|row| row.split('|').nth(2))
                .unwrap_or_default();
            let name = format!("`{}`", key.name);
            assert!(
                keys.contains(&name),
                "the row `{effect}` of docs/prebuilt.md lacks {name}"
            );
        }
    }

    #[test]
    fn the_docs_have_every_key_with_its_variable() {
        for key in KEYS {
            let name = key.name;
            let Some(row) = documented_row(name) else {
                panic!("docs/settings.md has no row for the key `{name}`");
            };
            if let Some(variable) = key.variable {
                assert!(
                    row.contains(&format!("`{variable}`")),
                    "the row for `{name}` in docs/settings.md lacks the variable {variable}"
                );
            }
        }
    }
}
