//! What a clang is and can do, learned from a trial compile and not from its version.

use std::path::{Path, PathBuf};

use super::probe::{Answer, Prober, unreadable};
use super::trial::Trial;
use super::{fingerprint, shared_libraries};
use crate::config::Host;
use crate::error::Result;
use crate::lists::distinct;
use crate::sys::{Digest, fs};

/// A clang that has compiled and linked device code.
#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub(crate) path: PathBuf,
    /// The first line of `--version`.
    pub(crate) version: String,
    /// The host for which it compiles by default.
    pub(crate) triple: String,
    /// The program that it runs as `-cc1`: itself, unless it is a wrapper.
    pub(crate) frontend: Option<PathBuf>,
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only `doctor` shows it")
    )]
    pub(crate) linker: Option<PathBuf>,
    pub(crate) resource_directory: PathBuf,
    /// Where it looks for headers. A directory may not exist yet, and may be relative to that of
    /// the compile.
    pub(crate) include_directories: Vec<PathBuf>,
    /// The GCC installation whose C++ library it uses.
    pub(super) gcc: Option<PathBuf>,
    pub(crate) processors: Vec<String>,
    pub(crate) default_code_object_version: u32,
    /// Whether it leaves the registration of relocatable device code to its own linker wrapper,
    /// unless told not to.
    pub(crate) uses_new_offload_driver: bool,
    /// The configuration files that it says it reads, without any that those name with `@file`.
    pub(crate) configuration_files: Vec<PathBuf>,
    /// The programs, shared libraries and configuration files that take part in a compile.
    pub(super) files: Vec<PathBuf>,
    /// The hash of those files.
    pub(super) fingerprint: String,
}

impl std::fmt::Display for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.path.display(), self.version)
    }
}

impl Compiler {
    pub(super) fn probe(path: &Path, prober: Prober<'_>) -> Result<Self> {
        prober.remembered(
            path,
            Digest::of(b"trial"),
            || ask(path, prober),
            |fields| read_answer(path, fields),
        )
    }

    /// All that a trial shows, with the shared `libraries` of its programs. The caller fills in the
    /// fingerprint.
    fn from_trial(path: &Path, trial: &Trial, libraries: &[PathBuf]) -> Result<Self> {
        let steps = trial.steps(path)?;
        let configuration_files = trial.configuration_files();
        let files = distinct(
            [
                &[path.to_owned()],
                &steps.programs[..],
                libraries,
                &configuration_files,
            ]
            .concat(),
        );
        Ok(Self {
            path: path.to_owned(),
            version: trial.version(path)?,
            triple: trial.triple(path)?,
            frontend: Some(steps.frontend),
            linker: steps.linker,
            resource_directory: steps.resource_directory,
            include_directories: trial.include_directories(path)?,
            gcc: trial.gcc(),
            processors: trial.processors(path)?,
            default_code_object_version: trial.code_object_version,
            uses_new_offload_driver: steps.uses_new_offload_driver,
            configuration_files,
            files,
            fingerprint: String::new(),
        })
    }

    pub(crate) fn knows(&self, processor: &str) -> bool {
        self.processors.iter().any(|known| known == processor)
    }

    /// Whether it finds a C++ library, which HIP's headers include. Clang's own wrapper of `cmath`
    /// is none.
    pub(super) fn has_cpp_library(&self) -> bool {
        self.include_directories.iter().any(|directory| {
            !directory.ends_with("cuda_wrappers") && directory.join("cmath").is_file()
        })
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
        self.is_cross_to(host)
            .then(|| format!("--target={}", host.clang_triple()))
    }
}

/// Runs the trial, and gives the fields that [`read_answer`] takes.
fn ask(path: &Path, prober: Prober<'_>) -> Result<Answer> {
    let trial = Trial::run(path, prober)?;
    let mut libraries = Vec::new();
    for program in distinct(trial.steps(path)?.programs) {
        libraries.extend(shared_libraries::loaded_by(&program, prober)?);
    }
    let compiler = Compiler::from_trial(path, &trial, &libraries)?;
    let fingerprint = fingerprint::of(&compiler.files, prober.runner.workers())?.to_string();

    // Clang looks for configuration files beside itself and in directories for them. A new file
    // changes its directory.
    let own_directories = compiler
        .frontend
        .iter()
        .chain([&compiler.path])
        .filter_map(|program| program.parent());
    let mut rests_on: Vec<_> = own_directories.map(Path::to_owned).collect();
    rests_on.extend(trial.configuration_directories());
    rests_on.extend(compiler.files);
    rests_on.extend(
        compiler
            .include_directories
            .into_iter()
            .filter(|directory| directory.is_absolute()),
    );
    rests_on.extend(shared_libraries::possible_replacements(
        &libraries, prober.env,
    ));
    // Installing a GCC changes the directory of all GCCs, and with it the headers that clang picks.
    rests_on.extend(
        compiler
            .gcc
            .iter()
            .flat_map(|gcc| gcc.ancestors().take(2))
            .map(Path::to_owned),
    );

    let mut fields = vec![
        trial.verbose,
        trial.dry_run,
        trial.cpus,
        trial.code_object_version.to_string(),
        fingerprint,
    ];
    fields.extend(libraries.iter().map(|library| fs::text(library)));
    Ok(Answer { fields, rests_on })
}

fn read_answer(path: &Path, fields: &[String]) -> Result<Compiler> {
    let [
        verbose,
        dry_run,
        cpus,
        code_object_version,
        fingerprint,
        libraries @ ..,
    ] = fields
    else {
        return Err(unreadable(path, "a part of its answer is missing"));
    };
    let code_object_version = code_object_version
        .parse()
        .map_err(|_| unreadable(path, "it gave no code object version"))?;
    let trial = Trial {
        verbose: verbose.clone(),
        dry_run: dry_run.clone(),
        cpus: cpus.clone(),
        code_object_version,
    };
    let libraries: Vec<_> = libraries.iter().map(PathBuf::from).collect();
    let mut compiler = Compiler::from_trial(path, &trial, &libraries)?;
    compiler.fingerprint.clone_from(fingerprint);
    Ok(compiler)
}
