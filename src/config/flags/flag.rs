//! One compiler flag with its value, classified by the table.

use super::kind::FlagKind;
use super::table::{self, FlagMatch, FlagValue, fix_for_reserved_macro};
use crate::config::given::value::{Given, Origin};

/// Who gave a flag. This decides which passes get it, and whether we pass it on at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GivenBy {
    /// A configuration file of the compiler, which reads it by itself.
    Configuration,
    /// hipcc, which adds flags of its own.
    Hipcc,
    /// A setting, or a variable that is meant for HIP code.
    User,
    /// A table under `gpus`, which is meant for device code.
    GpuTable,
    /// `CXXFLAGS`, which is meant for host code.
    Cxxflags,
}

/// A compiler flag, which may take up several arguments.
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

        let FlagMatch { kind, value } = table::look_up(&first.value);
        let mut flag = Self {
            arguments: vec![first.value.clone()],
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

    /// Reads the comma-separated list of a `-Wp,` flag.
    ///
    /// Linux distributions pass macros as `-Wp,-DNAME`, so a list of only macros counts as those.
    /// Any other list stays forwarded, with an effect that we do not know.
    fn read_preprocessor_list(&mut self, list: &str) {
        let definitions: Option<Vec<_>> = list.split(',').map(joined_definition).collect();
        if let Some(definitions) = definitions {
            self.kind = FlagKind::Macro;
            self.values = definitions;
        } else {
            self.values = list.split(',').map(str::to_owned).collect();
        }
    }

    /// Puts `-Xarch_PASS` before the flag.
    fn limit_to(&mut self, pass: &str) {
        self.arguments.insert(0, format!("-Xarch_{pass}"));
        self.only_for = Some(pass.to_owned());
        // We track one way of finding headers for all passes of a source, so we cannot follow a
        // flag that changes it for some of them.
        let changes_header_search = matches!(
            self.kind,
            FlagKind::IncludeDirectory
                | FlagKind::QuoteDirectory
                | FlagKind::ForcedInclude
                | FlagKind::Defaults
        );
        if changes_header_search {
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

    /// Its first value, or an empty string if it has none.
    pub(crate) fn value(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    /// What follows each `-D` or `-U` that it stands for, and whether that is a `-D`.
    pub(crate) fn macros(&self) -> Vec<(&str, bool)> {
        if self.kind != FlagKind::Macro {
            return Vec::new();
        }
        let first = self.bare_arguments()[0].as_str();
        let options = match first.strip_prefix("-Wp,") {
            Some(list) => list.split(',').collect(),
            None => vec![first],
        };
        let mut macros = Vec::new();
        for (definition, option) in self.values.iter().zip(options) {
            let is_defined = option.starts_with("-D") || option.starts_with("--define");
            macros.push((definition.as_str(), is_defined));
        }
        macros
    }

    /// Whether a device pass is given it.
    pub(crate) fn reaches_device(&self) -> bool {
        self.given_by != GivenBy::Cxxflags || self.kind.may_change_layout()
    }

    /// Whether it comes from a table under `gpus`, and is known to change only the code of an image.
    /// Host code runs with every GPU, so it gets no such flag.
    pub(crate) fn is_only_for_images(&self) -> bool {
        self.given_by == GivenBy::GpuTable && !self.kind.may_change_layout()
    }

    /// Whether it comes from `CXXFLAGS` and only the host pass gets it. If such a flag makes the
    /// host and device passes differ, the user has likely not meant that.
    pub(crate) fn is_host_only_cxxflag(&self) -> bool {
        // Whoever writes `-Xarch_host -DNAME` wants the passes to differ in that macro.
        let is_limited = self.only_for.as_deref() == Some("host") && self.kind != FlagKind::Macro;
        self.given_by == GivenBy::Cxxflags && (is_limited || !self.reaches_device())
    }

    /// The target that an `-Xarch_` limits it to, if that is not just `host` or `device`.
    pub(crate) fn target(&self) -> Option<&str> {
        match self.only_for.as_deref()? {
            "host" | "device" => None,
            target => Some(target),
        }
    }

    /// What to do instead, if this flag would make an image differ from its plan.
    pub(super) fn refusal(&self) -> Option<&'static str> {
        if self.kind != FlagKind::Macro {
            return self.kind.refusal();
        }
        self.values
            .iter()
            .find_map(|definition| fix_for_reserved_macro(macro_name(definition)))
    }
}

/// The `NAME` in `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
fn macro_name(definition: &str) -> &str {
    let end = definition.find(['=', '(']).unwrap_or(definition.len());
    definition[..end].trim()
}

/// What follows the `-D` or `-U` in one argument such as `-DNAME=1`.
fn joined_definition(argument: &str) -> Option<String> {
    let definition = argument
        .strip_prefix("-D")
        .or_else(|| argument.strip_prefix("-U"))?;
    if definition.is_empty() {
        return None;
    }
    Some(definition.to_owned())
}

/// The code object version that these flags ask of a device pass. The last flag for it counts.
pub(crate) fn code_object_version<'a>(flags: impl Iterator<Item = &'a Flag>) -> Option<u32> {
    let stated =
        flags.filter(|flag| flag.kind == FlagKind::CodeObjectVersion && flag.reaches_device());
    stated.last()?.value().parse().ok()
}

/// The flag as it was written.
impl std::fmt::Display for Flag {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.arguments.join(" "))
    }
}
