//! What a clang is and can do, learned from a trial compile and not from its version.

use std::path::{Path, PathBuf};

use super::probe::{Answer, FreshAnswer, Prober};
use super::trial::Trial;
use super::{fingerprint, shared_libraries};
use crate::config::Host;
use crate::error::Result;
use crate::lists::distinct;
use crate::path_text::PathText;
use crate::sys::{Digest, Env, fs};

/// The names under which clang's driver runs for us, which are also those of configuration files.
const DRIVER_MODES: [&str; 2] = ["clang", "clang++"];

/// A clang that has compiled and linked device code.
#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub(crate) path: PathBuf,
    /// The first line of `--version`.
    pub(crate) version: String,
    /// The host for which it compiles by default.
    pub(crate) triple: String,
    /// Whether it runs another program than itself as `-cc1`, as a script around clang does.
    pub(crate) is_wrapper: bool,
    /// Whether a compile can write its IR on its way: see [`ir_dump`](super::ir_dump).
    pub(crate) dumps_ir: bool,
    /// The lld that links its device code.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only `doctor` shows it")
    )]
    pub(crate) linker: Option<PathBuf>,
    pub(crate) resource_directory: PathBuf,
    /// Where it looks for headers. A directory may not exist yet, and may be relative to the
    /// working directory of a compile.
    pub(crate) include_directories: Vec<PathBuf>,
    /// The GCC installation whose C++ library it uses.
    pub(super) gcc: Option<PathBuf>,
    /// The AMD GPUs for which it can compile.
    pub(crate) processors: Vec<String>,
    pub(crate) default_code_object_version: u32,
    /// Whether it leaves the registration of relocatable device code to its own linker wrapper,
    /// unless told not to.
    pub(crate) uses_new_offload_driver: bool,
    /// The configuration files that it says it reads, without any that those name with `@file`.
    pub(crate) configuration_files: Vec<PathBuf>,
    /// Where it looks for configuration files. A directory may not exist yet.
    pub(crate) configuration_directories: Vec<PathBuf>,
    /// The programs, shared libraries and configuration files that take part in a compile.
    pub(super) files: Vec<PathBuf>,
    /// The hash of those files.
    pub(super) fingerprint: String,
}

impl std::fmt::Display for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.path.native(), self.version)
    }
}

impl Compiler {
    /// Examines the clang at `path`, unless the cache has its answers.
    pub(super) fn probe(path: &Path, prober: Prober<'_>) -> Result<Self> {
        prober.ask_cached(
            path,
            Digest::of(b"trial"),
            || ask(path, prober),
            |answer| Self::from_answer(path, answer),
        )
    }

    fn from_answer(path: &Path, answer: CompilerAnswer) -> Result<Self> {
        let compiler = Self::without_fingerprint(path, &answer.trial, &answer.shared_libraries)?;
        Ok(Self {
            fingerprint: answer.fingerprint,
            ..compiler
        })
    }

    /// Reads all that a trial shows. The fingerprint is left empty, since it is computed from the
    /// `files` of the result.
    fn without_fingerprint(
        path: &Path,
        trial: &Trial,
        shared_libraries: &[PathBuf],
    ) -> Result<Self> {
        let steps = trial.steps(path)?;
        let configuration_files = trial.configuration_files();
        let mut configuration_directories = trial.configuration_directories();
        for program in [&steps.frontend, path] {
            configuration_directories.extend(program.parent().map(Path::to_owned));
        }
        let mut files = vec![path.to_owned()];
        files.extend(steps.programs);
        files.extend_from_slice(shared_libraries);
        files.extend_from_slice(&configuration_files);
        Ok(Self {
            path: path.to_owned(),
            version: trial.version(path)?,
            triple: trial.triple(path)?,
            is_wrapper: fs::resolved(&steps.frontend) != fs::resolved(path),
            dumps_ir: trial.dumps_ir,
            linker: steps.linker,
            resource_directory: steps.resource_directory,
            include_directories: trial.include_directories(path)?,
            gcc: trial.gcc(),
            processors: trial.processors(path)?,
            default_code_object_version: trial.code_object_version,
            uses_new_offload_driver: steps.uses_new_offload_driver,
            configuration_files,
            configuration_directories: distinct(configuration_directories),
            files: distinct(files),
            fingerprint: String::new(),
        })
    }

    /// Whether it can compile for this processor.
    pub(crate) fn knows(&self, processor: &str) -> bool {
        self.processors.iter().any(|known| known == processor)
    }

    /// Whether it finds a C++ standard library, which HIP's headers include. Clang's own wrapper of
    /// `cmath` does not count as one.
    pub(super) fn has_cpp_library(&self) -> bool {
        self.include_directories.iter().any(|directory| {
            !directory.ends_with("cuda_wrappers") && directory.join("cmath").is_file()
        })
    }

    /// The major version of the GCC whose libraries it uses, if it uses one.
    pub(crate) fn gcc_version(&self) -> Option<u64> {
        fs::numbers_in_name(self.gcc.as_ref()?).first().copied()
    }

    /// The directory of all GCCs. Installing one changes it, and with it the headers that clang
    /// picks.
    pub(crate) fn directory_of_gccs(&self) -> Option<&Path> {
        self.gcc.as_ref()?.parent()
    }

    /// The names of the configuration files that it would read when it compiles for `host`.
    pub(crate) fn configuration_names(&self, host: &Host) -> Vec<String> {
        let mut stems = Vec::new();
        for triple in [self.triple.clone(), host.clang_triple()] {
            stems.extend(DRIVER_MODES.map(|mode| format!("{triple}-{mode}")));
            stems.push(triple);
        }
        stems.extend(DRIVER_MODES.map(String::from));
        stems.iter().map(|stem| format!("{stem}.cfg")).collect()
    }

    /// The host for which it compiles by default.
    pub(crate) fn default_host(&self) -> Host {
        Host::of_clang_triple(&self.triple)
    }

    /// Whether `host` is another system than the one that this compiler assumes.
    pub(crate) fn is_cross_to(&self, host: &Host) -> bool {
        !self.default_host().is_same_system_as(host)
    }

    /// The `--target` flag that it needs to compile for `host`, if it needs one.
    pub(crate) fn target_flag(&self, host: &Host) -> Option<String> {
        if self.is_cross_to(host) {
            Some(format!("--target={}", host.clang_triple()))
        } else {
            None
        }
    }
}

/// What is cached about a clang. A [`Compiler`] is read from it without running a program.
struct CompilerAnswer {
    trial: Trial,
    /// The libraries of LLVM that the programs of the trial load.
    shared_libraries: Vec<PathBuf>,
    fingerprint: String,
}

impl Answer for CompilerAnswer {
    fn to_fields(&self) -> Vec<String> {
        let mut fields = vec![
            self.trial.verbose.clone(),
            self.trial.dry_run.clone(),
            self.trial.cpus.clone(),
            self.trial.code_object_version.to_string(),
            self.trial.dumps_ir.to_string(),
            self.fingerprint.clone(),
        ];
        fields.extend(self.shared_libraries.iter().map(|path| fs::text(path)));
        fields
    }

    fn from_fields(fields: &[String]) -> Option<Self> {
        let [
            verbose,
            dry_run,
            cpus,
            code_object_version,
            dumps_ir,
            fingerprint,
            shared_libraries @ ..,
        ] = fields
        else {
            return None;
        };
        Some(Self {
            trial: Trial {
                verbose: verbose.clone(),
                dry_run: dry_run.clone(),
                cpus: cpus.clone(),
                code_object_version: code_object_version.parse().ok()?,
                dumps_ir: dumps_ir.parse().ok()?,
            },
            shared_libraries: shared_libraries.iter().map(PathBuf::from).collect(),
            fingerprint: fingerprint.clone(),
        })
    }
}

/// Runs the trial compile, lists the shared libraries of its programs, and hashes all these files.
fn ask(path: &Path, prober: Prober<'_>) -> Result<FreshAnswer<CompilerAnswer>> {
    let trial = Trial::run(path, prober)?;
    let mut libraries = Vec::new();
    for program in distinct(trial.steps(path)?.programs) {
        libraries.extend(shared_libraries::loaded_by(&program, prober)?);
    }
    let compiler = Compiler::without_fingerprint(path, &trial, &libraries)?;
    let fingerprint = fingerprint::of(&compiler.files, prober.runner.workers())?;
    let depends_on = dependencies_of_answer(&compiler, &libraries, prober.env);
    let answer = CompilerAnswer {
        trial,
        shared_libraries: libraries,
        fingerprint: fingerprint.to_string(),
    };
    Ok(FreshAnswer { answer, depends_on })
}

/// The files and directories whose change could make the compiler answer differently.
fn dependencies_of_answer(compiler: &Compiler, libraries: &[PathBuf], env: &Env) -> Vec<PathBuf> {
    let mut paths = compiler.files.clone();
    paths.extend(shared_libraries::possible_replacements(libraries, env));

    // A new configuration file changes its directory.
    paths.extend_from_slice(&compiler.configuration_directories);

    for directory in &compiler.include_directories {
        if directory.is_absolute() {
            paths.push(directory.clone());
        }
    }
    paths.extend(compiler.gcc.clone());
    paths.extend(compiler.directory_of_gccs().map(Path::to_owned));
    paths
}
