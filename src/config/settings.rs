//! The settings of one group, and how each key changes them.

use std::collections::BTreeMap;
use std::fmt;

use super::problems::Problems;
use super::value::{Given, Item, SettingEntry, Value};
use super::wave::WaveRequest;
use super::{defines, flags, targets};
use crate::target::{Feature, HipVersion, Target};

/// When several chips share the image of a generic target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collapse {
    /// Only where the generic loses no instruction.
    #[default]
    Safe,
    /// Wherever the runtime loads a generic, even one that lacks some of a chip's instructions.
    All,
    /// Never: each listed chip gets its own image.
    None,
}

/// Where `<hip/hip_runtime.h>` comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Headers {
    /// An installed HIP, with its device libraries.
    #[default]
    Hip,
    /// This crate's small device-only header, which needs only clang and lld.
    Builtin,
}

impl fmt::Display for Collapse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Safe => "safe",
            Self::All => "all",
            Self::None => "none",
        })
    }
}

impl fmt::Display for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hip => "hip",
            Self::Builtin => "builtin",
        })
    }
}

/// The table in which a key stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Top,
    Module,
    Library,
}

/// The keys of a budget.
pub(crate) const BUDGET_KEYS: [&str; 5] =
    ["vgprs", "sgprs", "lds-bytes", "scratch-bytes", "spills"];

/// The keys that only the top-level table takes.
pub(super) const TOP_KEYS: [&str; 3] = ["targets", "modules", "libraries"];
const SHARED_KEYS: [&str; 13] = [
    "collapse",
    "min-hip",
    "wave-size",
    "headers",
    "compress",
    "opt-level",
    "debug",
    "std",
    "include",
    "force-include",
    "defines",
    "flags",
    "budget",
];
const GROUP_KEYS: [&str; 5] = [
    "sources",
    "exclude",
    "only",
    "requires",
    "required-features",
];
const LIBRARY_KEYS: [&str; 2] = ["rdc", "link"];

/// The checked settings of a group. Paths are as they were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) collapse: Collapse,
    pub(crate) min_hip: Option<Given<HipVersion>>,
    pub(crate) wave_size: Option<Given<WaveRequest>>,
    pub(crate) headers: Headers,
    pub(crate) compress: Option<Given<bool>>,
    opt_level: Option<&'static str>,
    pub(crate) debug: bool,
    pub(crate) std: Option<String>,
    pub(crate) include: Vec<Given<String>>,
    pub(crate) force_include: Vec<Given<String>>,
    pub(crate) defines: BTreeMap<String, String>,
    /// The arguments, which can be read as flags only once all of them are known.
    pub(super) flags: Vec<Given<String>>,
    pub(crate) budget: BTreeMap<&'static str, u64>,
    pub(crate) sources: Vec<Given<String>>,
    pub(crate) exclude: Vec<Given<String>>,
    pub(crate) only: Option<Vec<Target>>,
    pub(crate) requires: Vec<Feature>,
    pub(crate) required_features: Vec<Given<String>>,
    pub(super) rdc: bool,
    pub(crate) link: Vec<String>,
}

impl Settings {
    /// The flag for `opt-level`.
    pub(crate) fn opt_flag(&self) -> String {
        format!("-O{}", self.opt_level.unwrap_or("3"))
    }

    pub(crate) fn compresses(&self) -> bool {
        self.compress
            .as_ref()
            .is_some_and(|compress| compress.value)
    }

    /// Lays one key over what is set so far: a single value replaces, a list adds.
    pub(super) fn apply(&mut self, entry: &SettingEntry, scope: Scope, problems: &mut Problems) {
        if is_allowed(&entry.0, scope, problems) {
            self.set(&entry.0.value, &entry.1, problems);
        }
    }

    fn set(&mut self, key: &str, item: &Item, problems: &mut Problems) -> Option<()> {
        match key {
            "collapse" => {
                let choices = [
                    ("safe", Collapse::Safe),
                    ("all", Collapse::All),
                    ("none", Collapse::None),
                ];
                self.collapse = problems.choice(key, item, &choices)?;
            }
            "headers" => {
                self.headers = problems.choice(
                    key,
                    item,
                    &[("hip", Headers::Hip), ("builtin", Headers::Builtin)],
                )?;
            }
            "opt-level" => {
                self.opt_level =
                    problems.choice(key, item, &["0", "1", "2", "3", "s", "z"].map(|l| (l, l)));
            }
            "min-hip" => {
                // Any tool that rewrites the manifest, as `cargo package` does, turns the number
                // 7.10 into 7.1.
                if matches!(&item.value, Value::Number(it) if it.contains('.') && it.ends_with('0') && !it.ends_with(".0"))
                {
                    return problems.mismatch(
                        key,
                        item,
                        "it in quotes: as a number it loses its last 0",
                    );
                }
                let version = item.as_word().and_then(|word| word.parse().ok());
                let version = version
                    .or_else(|| problems.mismatch(key, item, "a HIP version such as \"6.4\""))?;
                self.min_hip = Some(item.with(version));
            }
            "std" => {
                let is_standard = |name: &&str| {
                    let year = name.strip_prefix("c++").or(name.strip_prefix("gnu++"));
                    year.is_some_and(|year| {
                        year.len() == 2 && year.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    })
                };
                let name = item.as_word().filter(is_standard).map(str::to_owned);
                self.std = name
                    .or_else(|| problems.mismatch(key, item, "a C++ standard such as \"c++20\""));
            }
            "wave-size" => self.wave_size = Some(item.with(WaveRequest::parse(item, problems)?)),
            "compress" => self.compress = problems.boolean(key, item),
            "debug" => self.debug = problems.boolean(key, item)?.value,
            "rdc" => self.rdc = problems.boolean(key, item)?.value,
            "include" => self.include.extend(problems.texts(key, item)),
            "force-include" => self.force_include.extend(problems.texts(key, item)),
            "sources" => self.sources.extend(problems.texts(key, item)),
            "exclude" => self.exclude.extend(problems.texts(key, item)),
            "required-features" => self.required_features.extend(problems.texts(key, item)),
            "link" => self
                .link
                .extend(problems.texts(key, item).into_iter().map(|name| name.value)),
            "defines" => self.defines.extend(defines::parse(item, problems)),
            "flags" => self.flags.extend(flags::arguments_in(item, problems)),
            "only" => self
                .only
                .get_or_insert_default()
                .extend(targets::parse_names(key, item, problems)),
            "requires" => self.add_requires(item, problems),
            "budget" => self.add_budget(item, problems),
            _ => {}
        }
        Some(())
    }

    fn add_requires(&mut self, item: &Item, problems: &mut Problems) {
        for name in problems.texts("requires", item) {
            match name.value.parse() {
                Ok(feature) => self.requires.push(feature),
                Err(_) => {
                    problems.unknown(
                        "feature",
                        &name,
                        &Feature::all()
                            .iter()
                            .map(|it| it.name())
                            .collect::<Vec<_>>(),
                    );
                }
            }
        }
    }

    fn add_budget(&mut self, item: &Item, problems: &mut Problems) {
        if !matches!(item.value, Value::Table(_)) {
            problems.mismatch::<()>(
                "budget",
                item,
                "a table such as `{ vgprs = 128, spills = 0 }`",
            );
        }
        for (name, limit) in item.entries() {
            let Some(key) = BUDGET_KEYS.into_iter().find(|key| *key == name.value) else {
                problems.unknown("budget key", name, &BUDGET_KEYS);
                continue;
            };
            let value = limit.as_word().and_then(|word| word.parse().ok());
            let value =
                value.or_else(|| problems.mismatch(key, limit, "a whole number, 0 or more"));
            self.budget.extend(value.map(|value| (key, value)));
        }
    }
}

fn is_allowed(key: &Given<String>, scope: Scope, problems: &mut Problems) -> bool {
    let name = key.value.as_str();
    let fix = if TOP_KEYS.contains(&name) && scope != Scope::Top {
        "move it to `[package.metadata.hip-build]`; `only` and `requires` narrow the targets of a \
         group"
    } else if GROUP_KEYS.contains(&name) && scope == Scope::Top {
        "move it to a group: `[package.metadata.hip-build.modules.NAME]` or `…libraries.NAME`"
    } else if LIBRARY_KEYS.contains(&name) && scope != Scope::Library {
        "move it to a library: `[package.metadata.hip-build.libraries.NAME]`"
    } else {
        let known = [&TOP_KEYS[..], &SHARED_KEYS, &GROUP_KEYS, &LIBRARY_KEYS].concat();
        if !known.contains(&name) {
            problems.unknown("key", key, &known);
        }
        return known.contains(&name);
    };
    problems.add(
        &key.origin,
        &format!("`{name}` does not belong in this table"),
        fix,
    );
    false
}
