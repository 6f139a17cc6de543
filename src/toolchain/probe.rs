//! Asking a program a question once, and caching its answer for as long as the files that the
//! answer depends on stay the same.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::sys::{Command, Digest, Env, Runner, Store, fs};

/// Variables that would alter clang or its bundler, or lead it to another installation. They are
/// cleared.
const CLEARED_VARIABLES: [&str; 18] = [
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

/// Variables that alter clang, and on which installations rely. They are passed on, and are part of
/// every cache key.
const CLANG_VARIABLES: [&str; 10] = [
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

/// The flag that clears clang's list of targets, to which a configuration file may have added. It
/// must stand before our `--offload-arch`.
pub(crate) const NO_OTHER_TARGETS: &str = "--no-offload-arch=all";

/// The variables that can make the dynamic loader take other libraries.
const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "LD_PRELOAD"];

/// The command that runs `clang` with these arguments and without the [`CLEARED_VARIABLES`].
pub(super) fn clang_command(
    clang: &Path,
    args: impl IntoIterator<Item = impl Into<String>>,
) -> Command {
    Command {
        env: CLEARED_VARIABLES.map(|name| (name, None)).into(),
        ..Command::new(clang, args)
    }
}

/// What it takes to run a probe and to cache its answer.
#[derive(Clone, Copy)]
pub(crate) struct Prober<'a> {
    pub(crate) env: &'a Env,
    pub(crate) runner: &'a Runner,
    pub(crate) store: &'a Store,
}

/// What a probe has found out, as a record that the store can hold.
pub(super) trait Answer: Sized {
    /// The fields to store.
    fn to_fields(&self) -> Vec<String>;

    /// The answer that [`Self::to_fields`] turned into these fields, or `None` if they are not such
    /// fields.
    fn from_fields(fields: &[String]) -> Option<Self>;
}

/// An answer that a program has just given.
pub(super) struct FreshAnswer<A> {
    pub(super) answer: A,
    /// The files and directories whose change makes the answer stale. If there are none, the answer
    /// is not cached.
    pub(super) depends_on: Vec<PathBuf>,
}

impl Prober<'_> {
    /// The hash of the values of the variables that alter clang.
    pub(super) fn hash_of_clang_variables(&self) -> Digest {
        self.hash_of_variables(&CLANG_VARIABLES)
    }

    /// The values of the variables that alter clang, for those that are set.
    pub(crate) fn values_of_variables(&self) -> Vec<String> {
        CLANG_VARIABLES
            .iter()
            .filter_map(|name| self.env.get(name))
            .collect()
    }

    /// The hash of the values of these variables, which the build depends on from now on.
    pub(super) fn hash_of_variables(&self, names: &[&str]) -> Digest {
        let values = names
            .iter()
            .map(|name| self.env.get(name).unwrap_or_default());
        Digest::of_all(values)
    }

    /// Takes the answer of `program` to `question` from the cache, or else from `ask`, and returns
    /// what `interpret` makes of it.
    ///
    /// If `interpret` rejects a cached answer, the program is asked again. If it rejects a fresh
    /// answer, that is an error, and the answer is not cached.
    pub(super) fn ask_cached<A: Answer, T>(
        &self,
        program: &Path,
        question: Digest,
        ask: impl FnOnce() -> Result<FreshAnswer<A>>,
        interpret: impl Fn(A) -> Result<T>,
    ) -> Result<T> {
        let key = self.cache_key(program, question);
        if let Some(answer) = self.load_answer(key)
            && let Ok(value) = interpret(answer)
        {
            return Ok(value);
        }
        let FreshAnswer { answer, depends_on } = ask()?;
        let answer_fields = answer.to_fields();
        let value = interpret(answer)?;
        if !depends_on.is_empty() {
            self.store_answer(key, answer_fields, &depends_on);
        }
        Ok(value)
    }

    fn cache_key(&self, program: &Path, question: Digest) -> Digest {
        // Cargo sets `LD_LIBRARY_PATH` for each profile. So a change of it may cost a new probe,
        // but must not rerun a build script.
        let loader_values =
            LOADER_VARIABLES.map(|name| self.env.unwatched(name).unwrap_or_default());
        self.hash_of_clang_variables()
            .with(question)
            .with(fs::text(program))
            .with(env!("CARGO_PKG_VERSION"))
            .with(Digest::of_all(loader_values))
    }

    /// The answer that [`Self::store_answer`] has stored, unless a file that it depends on has
    /// changed since.
    fn load_answer<A: Answer>(&self, key: Digest) -> Option<A> {
        let fields = self.store.get_text(key)?;
        let [paths, stamps, answer_fields @ ..] = fields.as_slice() else {
            return None;
        };
        if stamps_of(paths) != *stamps {
            return None;
        }
        A::from_fields(answer_fields)
    }

    /// Stores the paths that an answer depends on, their stamps, and then the fields of the answer.
    fn store_answer(&self, key: Digest, answer_fields: Vec<String>, depends_on: &[PathBuf]) {
        let paths: Vec<_> = depends_on.iter().map(|path| fs::text(path)).collect();
        let paths = paths.join("\n");
        let stamps = stamps_of(&paths);
        let mut fields = vec![paths, stamps];
        fields.extend(answer_fields);
        // If the answer cannot be stored, the next build asks again.
        let _ = self.store.put(key, fields);
    }
}

/// The time of the last change and the size of each of `paths`, which has one path a line. The text
/// is only ever compared.
fn stamps_of(paths: &str) -> String {
    let mut stamps = String::new();
    for path in paths.lines() {
        let changed_at = fs::changed_at(Path::new(path));
        let size = std::fs::metadata(path).ok().map(|metadata| metadata.len());
        let _ = writeln!(stamps, "{changed_at:?} {size:?}");
    }
    stamps
}
