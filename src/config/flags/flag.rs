//! One compiler flag with its value, classified by the table.

use super::table::{self, FlagKind, FlagValue, setting_behind_macro};
use crate::config::value::{Given, Origin};

/// Who gave a flag. This decides which passes get it, and whether we pass it on at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GivenBy {
    /// A configuration file of the compiler, which reads it by itself.
    Configuration,
    /// hipcc, of its own accord.
    Hipcc,
    /// A setting, or a variable that is meant for HIP code.
    User,
    /// `CXXFLAGS`, which is meant for host code.
    Cxxflags,
}

/// A flag.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// The arguments that make it up.
    pub(crate) arguments: Vec<String>,
    pub(crate) kind: FlagKind,
    /// What follows its name: mostly one value, but `-Wp,` has a list.
    pub(crate) values: Vec<String>,
    /// The `X` of an `-Xarch_X` before it: `host`, `device` or a target.
    pub(crate) only_for: Option<String>,
    pub(crate) given_by: GivenBy,
    pub(crate) origin: Origin,
}

impl Flag {
    /// Reads the flag that starts with `first`, taking from `rest` the arguments that belong to it.
    pub(super) fn read(
        first: Given<String>,
        rest: &mut dyn Iterator<Item = Given<String>>,
        given_by: GivenBy,
    ) -> Self {
        if let Some(pass) = first.value.strip_prefix("-Xarch_")
            && let Some(inner) = rest.next()
        {
            // The driver passes exactly one argument on.
            let mut flag = Self::read(inner, &mut std::iter::empty(), given_by);
            flag.limit_to(pass);
            return flag;
        }

        let (kind, value) = table::look_up(&first.value);
        let arguments = vec![first.value.clone()];
        let mut flag = Self {
            arguments,
            kind,
            values: Vec::new(),
            only_for: None,
            given_by,
            origin: first.origin,
        };
        match value {
            FlagValue::Joined(list) if first.value.starts_with("-Wp,") => {
                flag.read_preprocessor_list(list);
            }
            FlagValue::Joined(value) => flag.values.push(value.to_owned()),
            FlagValue::NextArgument => match rest.next() {
                Some(next) => {
                    flag.arguments.push(next.value.clone());
                    flag.values.push(next.value);
                }
                None => flag.kind = FlagKind::Refused("give it its value"),
            },
        }
        if flag.arguments == ["-x", "hip"] {
            flag.kind = FlagKind::Redundant;
        }
        if flag.kind == FlagKind::IncludeDirectory && flag.value().starts_with(['=', '$']) {
            // Such a directory lies below the sysroot.
            flag.kind = FlagKind::Unknown;
        }
        flag
    }

    /// Distributions pass macros as `-Wp,-DNAME`. Any other use of `-Wp,` stays unknown.
    fn read_preprocessor_list(&mut self, list: &str) {
        let definitions: Option<Vec<_>> = list.split(',').map(joined_definition).collect();
        if let Some(definitions) = definitions {
            self.kind = FlagKind::Macro;
            self.values = definitions;
        } else {
            self.values = list.split(',').map(str::to_owned).collect();
        }
    }

    fn limit_to(&mut self, pass: &str) {
        self.arguments.insert(0, format!("-Xarch_{pass}"));
        self.only_for = Some(pass.to_owned());
        // We follow one way of finding headers for all passes of a source.
        let moves_headers = [
            FlagKind::IncludeDirectory,
            FlagKind::QuoteDirectory,
            FlagKind::ForcedInclude,
            FlagKind::Defaults,
        ];
        if moves_headers.contains(&self.kind) {
            self.kind = FlagKind::Unknown;
        }
    }

    /// Its arguments without an `-Xarch_` before them.
    pub(crate) fn bare_arguments(&self) -> &[String] {
        if self.only_for.is_some() {
            &self.arguments[1..]
        } else {
            &self.arguments
        }
    }

    /// Its first value, or nothing.
    pub(crate) fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// Whether a device pass is given it. A host pass is given every flag.
    pub(crate) fn reaches_device(&self) -> bool {
        self.given_by != GivenBy::Cxxflags || self.kind.may_change_layout()
    }

    /// Whether it comes from `CXXFLAGS`, and acts on the host pass alone as a side effect that
    /// nobody may have meant.
    pub(crate) fn is_host_only_cxxflag(&self) -> bool {
        // Whoever writes `-Xarch_host -DNAME` wants the passes to differ in that macro.
        let is_limited = self.only_for.as_deref() == Some("host") && self.kind != FlagKind::Macro;
        self.given_by == GivenBy::Cxxflags && (is_limited || !self.reaches_device())
    }

    /// The target that an `-Xarch_` limits it to, if that is not just `host` or `device`.
    pub(crate) fn target(&self) -> Option<&str> {
        self.only_for
            .as_deref()
            .filter(|pass| !["host", "device"].contains(pass))
    }

    /// What to do instead, if this flag would make an image differ from its plan.
    pub(super) fn refusal(&self) -> Option<&'static str> {
        if self.kind != FlagKind::Macro {
            return self.kind.refusal();
        }
        self.values.iter().find_map(|definition| {
            setting_behind_macro(definition.split(['=', '(']).next()?.trim())
        })
    }
}

fn joined_definition(argument: &str) -> Option<String> {
    let definition = argument
        .strip_prefix("-D")
        .or_else(|| argument.strip_prefix("-U"))?;
    (!definition.is_empty()).then(|| definition.to_owned())
}

/// The flag as it was written.
impl std::fmt::Display for Flag {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.arguments.join(" "))
    }
}
