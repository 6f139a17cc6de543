//! The settings that decide a group's output, in the words in which a record has them.
//!
//! These words are part of the stored format. A setting is left out while it has its default, so a
//! new one does not make an old record stale.

use crate::config::flags::UserFlags;
use crate::config::{Collapse, Config, GroupConfig, Headers};
use crate::sorted::{Order, SortedMap};
use crate::sys::{Env, fs};
use crate::target::Target;
use crate::word_lines::on_one_line;

/// The settings that say which GPUs and which system the output is for.
const OF_DESTINATION: [&str; 3] = ["targets", "host", "CXXFLAGS"];

/// The words of each setting, by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SettingWords(pub(super) SortedMap<String, Vec<String>>);

impl SettingWords {
    /// The settings of a group that is to be built for these `targets`.
    pub(super) fn of(group: &GroupConfig, config: &Config, targets: &[Target], env: &Env) -> Self {
        let mut words = Self::default();
        let marked = targets.iter().map(|target| {
            let mark = if config.is_optional(target) { "?" } else { "" };
            format!("{target}{mark}")
        });
        words.add("targets", marked);
        // Device code has the host's macros and the sizes of its types, so even a module is for one
        // host.
        words.add("host", [config.host_or_this_machine().triple()]);
        words.add_choice_of_images(group);
        words.add_compile_settings(group);
        for source in &group.sources {
            let path = fs::shown(&fs::normalized(&source.path), &config.root);
            words.add(&format!("source {path}"), [&source.name]);
            words.add_flags(&format!("files.{path}"), &source.flags);
        }
        if group.kind.is_library() {
            words.add_library_settings(group, config, env);
        }
        words
    }

    fn add_choice_of_images(&mut self, group: &GroupConfig) {
        let settings = &group.settings;
        let collapse = Some(settings.collapse).filter(|collapse| *collapse != Collapse::Safe);
        self.add("collapse", collapse);
        self.add("min-hip", settings.min_hip.iter().map(|given| given.value));
        self.add(
            "wave-size",
            settings
                .wave_size
                .iter()
                .flat_map(|given| given.value.words()),
        );
        self.add("only", settings.only.iter().flatten());
        self.add("requires", &settings.requires);
        self.add_switch("variants", settings.variants);
        self.add_switch("compress", settings.compresses());
    }

    fn add_compile_settings(&mut self, group: &GroupConfig) {
        let settings = &group.settings;
        self.add(
            "headers",
            Some(settings.headers).filter(|headers| *headers != Headers::Hip),
        );
        self.add(
            "opt-level",
            Some(settings.opt_flag()).filter(|flag| flag != "-O3"),
        );
        self.add_switch("debug", settings.debug);
        self.add("std", &settings.std);
        self.add("include", settings.include.iter().map(|given| &given.value));
        self.add(
            "force-include",
            settings.force_include.iter().map(|given| &given.value),
        );
        let defines = settings.defines.iter();
        self.add(
            "defines",
            defines.map(|(name, value)| format!("{name}={value}")),
        );
        self.add_flags("flags", &group.flags.setting);
        self.add_flags("HIPBUILD_FLAGS", &group.flags.last);
        self.add_switch("bindings", settings.has_bindings());
        self.add("export", settings.export.iter().map(|given| &given.value));
    }

    fn add_library_settings(&mut self, group: &GroupConfig, config: &Config, env: &Env) {
        let settings = &group.settings;
        self.add(
            "kind",
            [if settings.is_shared {
                "shared"
            } else {
                "static"
            }],
        );
        // The names of some symbols are made from these.
        self.add("package", [&config.package, &config.compatible_version]);
        self.add_switch("rdc", group.kind.has_rdc());
        self.add("host-wave-size", settings.host_wave_size);
        self.add("link-flags for the device", &settings.link_flags.device);
        self.add("link-flags for the host", &settings.link_flags.host);
        if settings.is_shared {
            self.add("link", &settings.link);
        }
        let lists = env.for_target("CXXFLAGS", config.host_or_this_machine().triple());
        self.add(
            "CXXFLAGS",
            lists.iter().flat_map(|(_, list)| list.split_whitespace()),
        );
    }

    fn add(&mut self, name: &str, words: impl IntoIterator<Item: ToString>) {
        let words = words.into_iter().map(|word| on_one_line(&word.to_string()));
        let words: Vec<_> = words.collect();
        if !words.is_empty() {
            self.0.insert(name.to_owned(), words);
        }
    }

    fn add_switch(&mut self, name: &str, is_on: bool) {
        self.add(name, is_on.then_some(true));
    }

    fn add_flags(&mut self, name: &str, flags: &UserFlags) {
        self.add(name, flags.flags.iter().flat_map(|flag| &flag.arguments));
    }

    /// These settings without those that a stub does not have.
    pub(super) fn for_any_destination(&self) -> Self {
        let mut kept = self.clone();
        for name in OF_DESTINATION {
            kept.0.remove(name);
        }
        kept
    }

    /// Each setting that differs from the `stored` one, as a part of a sentence.
    pub(super) fn changes_since(&self, stored: &Self) -> Vec<String> {
        let mut names: Vec<_> = self.0.keys().chain(stored.0.keys()).collect();
        names.order();
        names.dedup();
        let mut changes = Vec::new();
        for name in names {
            let (now, before) = (self.0.get(name), stored.0.get(name));
            if now == before {
                continue;
            }
            changes.push(match name.strip_prefix("source ") {
                Some(path) if before.is_none() => format!("the source {path} is new"),
                Some(path) if now.is_none() => format!("{path} is no longer a source"),
                _ => format!("`{name}` is {} and was {}", shown(now), shown(before)),
            });
        }
        changes
    }
}

fn shown(words: Option<&Vec<String>>) -> String {
    words.map_or_else(
        || "not set".into(),
        |words| format!("`{}`", words.join(" ")),
    )
}

/// The name of a group, with all that tells this build of it from others that may be stored too.
pub(super) fn directory_name(group: &GroupConfig, config: &Config) -> String {
    let host = config.host_or_this_machine();
    let mut parts = vec![group.name.as_str(), host.triple()];
    parts.extend(group.conditions.iter().map(String::as_str));
    parts.join(".").replace(['/', '\\'], "_")
}
