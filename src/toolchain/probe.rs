//! Asking a program a question once, and keeping its answer for as long as the files behind it stay
//! the same.

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Digest, Env, Runner, Store, fs};

/// Variables that would alter clang or its bundler, or lead it to another installation. They are
/// cleared.
const CLEARED: [&str; 18] = [
    "AMD_CCC_OVERRIDE_OPTIONS",
    "CCC_OVERRIDE_OPTIONS",
    "CC_LOG_DIAGNOSTICS",
    "CC_PRINT_HEADERS",
    "CC_PRINT_OPTIONS",
    "CC_PRINT_PROC_STAT",
    "COMPRESSED_BUNDLE_FORMAT_VERSION",
    "DEPENDENCIES_OUTPUT",
    "FORCE_CLANG_DIAGNOSTICS_CRASH",
    "HIP_DEVICE_LIB_PATH",
    "HIP_PATH",
    "LLD_REPRODUCE",
    "OFFLOAD_BUNDLER_COMPRESS",
    "OFFLOAD_BUNDLER_COMPRESSION_LEVEL",
    "OFFLOAD_BUNDLER_VERBOSE",
    "ROCM_PATH",
    "SUNPRO_DEPENDENCIES",
    "_CL_",
];

/// Variables that alter clang, and on which installations rely. They stay, and are part of every
/// cache key.
const KEYED: [&str; 10] = [
    "CLANG_NO_DEFAULT_CONFIG",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "INCLUDE",
    "NIX_CFLAGS_COMPILE",
    "NIX_HARDENING_ENABLE",
    "SDKROOT",
    "SOURCE_DATE_EPOCH",
];

/// The variables by which the loader can be led to other libraries.
const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

pub(super) fn clang_command(
    clang: &Path,
    args: impl IntoIterator<Item = impl Into<String>>,
) -> Command {
    Command {
        env: CLEARED.map(|name| (name, None)).into(),
        ..Command::new(clang, args)
    }
}

/// The error for an answer that lacks something. A default in its place would let a wrong build
/// pass.
pub(super) fn unreadable(program: &Path, fault: &str) -> Error {
    let problem = Problem::new(format!(
        "cannot read the answer of {}: {fault}",
        program.display()
    ))
    .with_help(
        "if it is a wrapper, let it pass all arguments and output on unchanged; otherwise set \
         HIPBUILD_COMPILER to another compiler",
    );
    Error::new(ErrorKind::Toolchain, problem)
}

/// What asking a toolchain takes.
#[derive(Clone, Copy)]
pub(crate) struct Prober<'a> {
    pub(crate) env: &'a Env,
    pub(crate) runner: &'a Runner,
    pub(crate) store: &'a Store,
}

/// An answer, and the files and directories on which it rests. Without any, it is not kept.
pub(super) struct Answer {
    pub(super) fields: Vec<String>,
    pub(super) rests_on: Vec<PathBuf>,
}

impl Prober<'_> {
    /// The hash of the variables that alter clang.
    pub(super) fn variables(&self) -> Digest {
        self.hash_of_variables(&KEYED)
    }

    /// The values of those of them that are set.
    pub(crate) fn values_of_variables(&self) -> Vec<String> {
        KEYED.iter().filter_map(|name| self.env.get(name)).collect()
    }

    pub(super) fn hash_of_variables(&self, names: &[&str]) -> Digest {
        Digest::of_all(
            names
                .iter()
                .map(|name| self.env.get(name).unwrap_or_default()),
        )
    }

    /// What `read` makes of the kept answer of `program` to `question`, or of a new one from `ask`.
    ///
    /// A kept answer that cannot be read is asked for again. A new one that cannot be read is an
    /// error, and is not kept.
    pub(super) fn remembered<T>(
        &self,
        program: &Path,
        question: Digest,
        ask: impl FnOnce() -> Result<Answer>,
        read: impl Fn(&[String]) -> Result<T>,
    ) -> Result<T> {
        let key = self
            .variables()
            .with(question)
            .with(fs::text(program))
            .with(env!("CARGO_PKG_VERSION"));
        // Cargo sets `LD_LIBRARY_PATH` for each profile. So it may cost a new answer, but must not
        // rerun a build script.
        let key = key.with(Digest::of_all(
            LOADER_VARIABLES.map(|name| self.env.unwatched(name).unwrap_or_default()),
        ));
        if let Some([paths, stamps, fields @ ..]) = self.store.get_text(key).as_deref()
            && stamps_of(paths) == *stamps
            && let Ok(value) = read(fields)
        {
            return Ok(value);
        }
        let Answer { fields, rests_on } = ask()?;
        let value = read(&fields)?;
        if !rests_on.is_empty() {
            let paths = rests_on
                .iter()
                .map(|path| fs::text(path))
                .collect::<Vec<_>>()
                .join("\n");
            // An answer that cannot be kept is asked for again.
            let _ = self
                .store
                .put(key, [&paths, &stamps_of(&paths)].into_iter().chain(&fields));
        }
        Ok(value)
    }
}

fn stamps_of(paths: &str) -> String {
    let stamp = |path| {
        (
            fs::changed_at(Path::new(path)),
            std::fs::metadata(path).map(|it| it.len()).ok(),
        )
    };
    format!("{:?}", paths.lines().map(stamp).collect::<Vec<_>>())
}
