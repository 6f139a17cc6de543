//! The command line of one pass, which all sources with the same flags share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::roots::KeyedArguments;
use super::search_path::SearchPath;
use crate::config::flags::{Flag, FlagKind, Shortcut};
use crate::sys::{Command, Digest};
use crate::toolchain::Toolchain;

/// How one pass compiles a source.
#[derive(Clone, Debug)]
pub(crate) struct Recipe<'a> {
    pub(crate) toolchain: &'a Toolchain,
    /// The hash of the toolchain with its configuration files.
    pub(crate) toolchain_id: Digest,
    /// The hash of that and of all arguments, with portable paths. Cache keys are made from it.
    pub(crate) id: Digest,
    /// For a device pass whose flags are the same for all targets, the ID without the target and
    /// its macros.
    pub(crate) id_without_target: Option<Digest>,
    /// All arguments but the forced includes.
    pub(super) args: Arc<KeyedArguments>,
    /// The headers that come between clang's wrapper and the source.
    pub(crate) forced_includes: Vec<String>,
    /// The user's and the toolchain's flags that this pass gets.
    pub(crate) flags: Vec<&'a Flag>,
    /// The macro definitions among the settings and flags, each as `NAME` or `NAME=VALUE`.
    pub(crate) definitions: Vec<String>,
    /// The files that flags name, or may name. No dependency file lists those.
    pub(crate) named_files: Vec<PathBuf>,
    pub(crate) search_path: SearchPath,
    pub(crate) is_for_host: bool,
    /// The code object version that a device pass gives. It is 0 for the host pass.
    pub(crate) code_object_version: u32,
    /// The working directory, which is the package's.
    pub(crate) directory: &'a Path,
}

impl<'a> Recipe<'a> {
    /// The arguments for the compiler, in their order.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let mut arguments = self.args.real.clone();
        for header in &self.forced_includes {
            arguments.extend(["-include".to_owned(), header.clone()]);
        }
        arguments
    }

    /// Like [`Self::id`], but the same for any forced includes.
    pub(crate) fn id_without_forced_includes(&self) -> Digest {
        self.toolchain_id.with(Digest::of_all(&self.args.portable))
    }

    /// Like [`Self::id`], but the same for any forced includes and macros, which only the
    /// preprocessor sees.
    pub(crate) fn id_of_back_end(&self) -> Digest {
        let mut kept: Vec<&str> = Vec::new();
        let mut is_value = false;
        for argument in &self.args.portable {
            let is_macro = argument.len() > 2 && matches!(argument.get(..2), Some("-D" | "-U"));
            if is_value || !is_macro {
                kept.push(argument);
            }
            is_value = argument.starts_with("-X") || argument == "-mllvm";
        }
        self.toolchain_id.with(Digest::of_all(kept))
    }

    /// The command with these further arguments.
    pub(crate) fn command(&self, more: impl IntoIterator<Item = impl Into<String>>) -> Command {
        let arguments = self
            .arguments()
            .into_iter()
            .chain(more.into_iter().map(Into::into));
        Command {
            directory: Some(self.directory.to_owned()),
            ..self.toolchain.command(arguments)
        }
    }

    /// The command for a program that the driver would run, in the driver's directory and
    /// environment.
    pub(crate) fn program(&self, program: &Path, args: Vec<String>) -> Command {
        Command {
            program: program.to_owned(),
            args,
            ..self.command([""; 0])
        }
    }

    /// The definitions as one text to search.
    pub(crate) fn definitions_as_text(&self) -> String {
        // Without the semicolon, a definition that ends in a backslash would be spliced with the
        // next.
        self.definitions.join(";\n")
    }

    /// The first flag with which the shortcut is not known to be right.
    pub(crate) fn flag_against(&self, shortcut: Shortcut) -> Option<&'a Flag> {
        self.flags
            .iter()
            .copied()
            .find(|flag| !flag.kind.allows(shortcut))
    }

    /// Whether one of its flags is of this kind.
    pub(crate) fn has_flag(&self, kind: FlagKind) -> bool {
        self.flags.iter().any(|flag| flag.kind == kind)
    }

    /// Whether a flag may make the compiler write files beside its output.
    pub(crate) fn may_write_files(&self) -> bool {
        self.flags.iter().any(|flag| flag.kind.may_write_files())
    }

    /// The same recipe without forced includes and named files, for a run that must read none of
    /// the user's files.
    pub(crate) fn without_user_files(&self) -> Self {
        Self {
            forced_includes: Vec::new(),
            named_files: Vec::new(),
            ..self.clone()
        }
    }
}

/// The driver's arguments that pass these on to the front end.
pub(crate) fn for_frontend(
    arguments: impl IntoIterator<Item = impl Into<String>>,
) -> impl Iterator<Item = String> {
    arguments
        .into_iter()
        .flat_map(|argument| ["-Xclang".to_owned(), argument.into()])
}
