//! The reasons against a shortcut, and how users read them.

use std::fmt;

use crate::compile::cache::Mention;
use crate::config::flags::{Flag, FlagKind, Shortcut};
use crate::lists::comma_separated;

/// Why a job may not take a shortcut. It is shown as the end of a sentence.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle<'a> {
    /// The user has turned it off with this variable and value.
    Variable(&'static str),
    /// It is not known to give the plain compile's result with this flag.
    Flag(&'a Flag),
    /// Debug information would name the precompiled header.
    DebugInformation,
    /// The built-in headers are too small to gain by being precompiled.
    BuiltinHeaders,
    /// A wrapper script may do anything, so it always runs.
    WrappedCompiler,
    /// The driver does such a job in one step, without starting a process.
    OneStep,
    NoLauncher,
    /// The host pass embeds a bundle that lies under a new name in each run, so a launcher would
    /// never hit. And a launcher knows only how to cache what makes an object file.
    NoDeviceCode,
    /// The front end is most of a host pass, and bitcode holds more than its text shows.
    NoCodeObject,
    /// A launcher's hit would not tell the job's IR.
    Launcher,
    /// A pragma may hide a warning of the optimiser, or make it an error.
    DiagnosticPragma(Mention),
    /// The assembler's warnings are hidden in a system header, and an edit may make it another.
    SystemAssembly(Mention),
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(setting) => write!(f, "{setting} is set"),
            Self::Flag(flag) => write!(f, "it has the flag `{flag}` in {}", flag.origin),
            Self::DebugInformation => f.write_str("it has debug information"),
            Self::BuiltinHeaders => f.write_str("the built-in headers are too small to gain"),
            Self::WrappedCompiler => f.write_str("the compiler is a wrapper around clang"),
            Self::OneStep => f.write_str("the driver starts no further process for it"),
            Self::NoLauncher => f.write_str("HIPBUILD_LAUNCHER is not set"),
            Self::NoDeviceCode => f.write_str("launchers serve device code only"),
            Self::NoCodeObject => f.write_str("it makes no code object"),
            Self::Launcher => f.write_str("HIPBUILD_LAUNCHER is set"),
            Self::DiagnosticPragma(mention) => {
                write!(f, "{mention} may turn a warning of the optimiser on or off")
            }
            Self::SystemAssembly(mention) => {
                write!(
                    f,
                    "it has inline assembly, whose warnings {mention} may hide as a system header"
                )
            }
        }
    }
}

/// A sentence that names all the shortcuts which a flag turns off, if there are any.
pub(crate) fn shortcuts_lost_to(flag: &Flag) -> Option<String> {
    let mut lost = Vec::new();
    for shortcut in Shortcut::ALL {
        if !flag.kind.allows(shortcut) {
            lost.push(shortcut.name());
        }
    }
    if lost.is_empty() {
        return None;
    }
    let unknown = if flag.kind == FlagKind::Unknown {
        ", which hip-build does not know,"
    } else {
        ""
    };
    Some(format!(
        "the flag `{flag}` in {}{unknown} turns off {}",
        flag.origin,
        comma_separated(lost)
    ))
}
