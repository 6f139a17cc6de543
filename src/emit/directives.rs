//! What a build script tells Cargo. Directives are data until [`print`] writes them.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;

use crate::lists::comma_separated;

/// One instruction to Cargo.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Directive {
    WatchPath(PathBuf),
    WatchVariable(String),
    LinkSearch(PathBuf),
    LinkLibrary(String),
    /// The names that `cfg(hip_build = "…")` may have.
    KnownGroups(Vec<String>),
    GroupHasCode(String),
    Warning(String),
    Error(String),
}

impl Directive {
    /// The text to print. Cargo reads one directive a line, so each line of a longer text gets the
    /// prefix again.
    fn lines(&self) -> String {
        let (prefix, text) = match self {
            Self::WatchPath(path) => ("rerun-if-changed=", path.to_string_lossy()),
            Self::WatchVariable(name) => ("rerun-if-env-changed=", name.into()),
            Self::LinkSearch(path) => ("rustc-link-search=native=", path.to_string_lossy()),
            Self::LinkLibrary(name) => ("rustc-link-lib=", name.into()),
            Self::KnownGroups(names) => {
                let values = comma_separated(names.iter().map(|name| format!("{name:?}")));
                (
                    "rustc-check-cfg=",
                    format!("cfg(hip_build, values({values}))").into(),
                )
            }
            Self::GroupHasCode(name) => ("rustc-cfg=", format!("hip_build={name:?}").into()),
            Self::Warning(text) => ("warning=", text.into()),
            Self::Error(text) => ("error=", text.into()),
        };
        let mut lines = String::new();
        for line in text.split(['\n', '\r']) {
            if !line.is_empty() {
                let _ = writeln!(lines, "cargo::{prefix}{line}");
            }
        }
        lines
    }
}

/// Writes directives to standard output, where Cargo reads them.
pub(crate) fn print(directives: &[Directive]) {
    let text: String = directives.iter().map(Directive::lines).collect();
    // This fails only if Cargo has exited, and then there is nobody to report the error to.
    let _ = std::io::stdout().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::Directive;

    #[test]
    fn compiler_text_cannot_become_a_directive() {
        let lines = Directive::Warning("one\r\ncargo::rustc-cfg=two".into()).lines();
        assert_eq!(
            lines,
            "cargo::warning=one\ncargo::warning=cargo::rustc-cfg=two\n"
        );
    }
}
