//! The trial compile by which a clang is first examined, and reading what clang prints in it.

use std::path::{Path, PathBuf};

use super::commands::{commands_in, is_lld, program_file};
use super::errors::{excerpt, missing_lld, toolchain_error, unreadable_answer};
use super::ir_dump;
use super::probe::{NO_OTHER_TARGETS, Prober, clang_command};
use crate::bundle::CodeObject;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::{comma_separated, distinct};
use crate::path_text::PathText;
use crate::sys::fs::TempPath;
use crate::sys::{Command, ProcessOutput, fs, map_in_parallel};

/// The start of every command that compiles device code without any installation.
pub(super) const BARE_DEVICE_FLAGS: [&str; 7] = [
    "-x",
    "hip",
    "--cuda-device-only",
    "--no-gpu-bundle-output",
    "-nogpuinc",
    "-nogpulib",
    NO_OTHER_TARGETS,
];

/// A kernel that needs no header.
pub(super) const EMPTY_KERNEL: &str = "extern \"C\" __attribute__((global)) void empty() {}\n";

/// What a clang printed and made when it compiled an empty kernel.
///
/// The methods that read it take the path of that clang only to name it in an error.
pub(super) struct Trial {
    /// The output of the compile under `-v`.
    pub(super) verbose: String,
    /// The output of the same compile under `-###`.
    pub(super) dry_run: String,
    /// The output of `--print-supported-cpus`.
    pub(super) cpus: String,
    /// The version of the code object that the compile made.
    pub(super) code_object_version: u32,
    /// Whether the compile could also write its IR.
    pub(super) dumps_ir: bool,
}

impl Trial {
    /// Runs clang three times at once, and again if it cannot write its IR. It is an error if the
    /// compile gives no code object.
    pub(super) fn run(clang: &Path, prober: Prober<'_>) -> Result<Self> {
        let source = prober.runner.temporary("hip");
        let object = prober.runner.temporary("co");
        fs::write(source.path(), EMPTY_KERNEL.as_bytes())?;

        let list_cpus = [
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "--print-supported-cpus",
        ];
        let compile = compile_command(clang, "-v", source.path(), object.path());
        let dumps = TempPath::directory_in(prober.runner.scratch())?;
        let mut with_dump = compile.clone();
        for argument in ir_dump::arguments(dumps.path()) {
            with_dump.args.extend(["-Xclang".to_owned(), argument]);
        }
        // The real compile starts first, since it takes as long as the other two together.
        let commands = [
            with_dump,
            compile_command(clang, "-###", source.path(), object.path()),
            clang_command(clang, list_cpus),
        ];
        let runs = map_in_parallel(commands.len(), &commands, |command| {
            prober.runner.run(command)
        });
        let mut runs = runs.into_iter().collect::<Result<Vec<ProcessOutput>>>()?;
        let dumps_ir = runs[0].status.success() && ir_dump::file_in(dumps.path()).is_some();
        if !runs[0].status.success() {
            runs[0] = prober.runner.run(&compile)?;
        }
        let [verbose, dry_run, cpus] = runs.as_slice() else {
            unreachable!("each of the three commands has one result");
        };

        if verbose.status.success()
            && let Ok(bytes) = std::fs::read(object.path())
            && let Ok(code) = CodeObject::parse(&bytes)
        {
            return Ok(Self {
                verbose: verbose.stderr.clone(),
                dry_run: dry_run.stderr.clone(),
                cpus: format!("{}{}", cpus.stdout, cpus.stderr),
                code_object_version: code.version(),
                dumps_ir,
            });
        }
        let mut without_configuration = compile;
        without_configuration
            .args
            .push("--no-default-config".into());
        let files = suspected_configuration_files(clang, &verbose.stderr);
        if !files.is_empty() && prober.runner.run(&without_configuration)?.status.success() {
            return Err(bad_configuration(clang, &files, verbose));
        }
        Err(cannot_compile(clang, verbose))
    }

    /// The first line of `--version`.
    pub(super) fn version(&self, clang: &Path) -> Result<String> {
        match version_line(&self.verbose) {
            Some(line) => Ok(line.to_owned()),
            None => Err(unreadable_answer(clang, "`-v` printed no version")),
        }
    }

    /// The host for which clang compiles by default.
    pub(super) fn triple(&self, clang: &Path) -> Result<String> {
        match values_after(&self.verbose, "Target: ")
            .next()
            .map(str::trim)
        {
            Some(triple) if !triple.is_empty() => Ok(triple.to_owned()),
            _ => Err(unreadable_answer(clang, "`-v` printed no `Target:` line")),
        }
    }

    pub(super) fn include_directories(&self, clang: &Path) -> Result<Vec<PathBuf>> {
        include_directories_in(&self.verbose)
            .ok_or_else(|| unreadable_answer(clang, "`-v` printed no include search list"))
    }

    /// The GCC installation that clang uses. There is none for some hosts, such as MSVC.
    pub(super) fn gcc(&self) -> Option<PathBuf> {
        let directory = values_after(&self.verbose, "Selected GCC installation: ").next()?;
        Some(PathBuf::from(directory))
    }

    pub(super) fn configuration_files(&self) -> Vec<PathBuf> {
        configuration_files_in(&self.verbose)
    }

    /// Where clang looks for configuration files, other than beside itself. Most builds of clang
    /// have no such directory.
    pub(super) fn configuration_directories(&self) -> Vec<PathBuf> {
        let of_system = values_after(&self.verbose, "System configuration file directory: ");
        let of_user = values_after(&self.verbose, "User configuration file directory: ");
        of_system.chain(of_user).map(PathBuf::from).collect()
    }

    /// The AMD GPUs for which clang can compile.
    pub(super) fn processors(&self, clang: &Path) -> Result<Vec<String>> {
        let names: Vec<_> = self
            .cpus
            .split_whitespace()
            .filter(|word| word.starts_with("gfx"))
            .map(str::to_owned)
            .collect();
        if names.is_empty() {
            return Err(unreadable_answer(
                clang,
                "`--print-supported-cpus` printed no AMD GPU",
            ));
        }
        Ok(names)
    }

    /// Reads the commands that clang's driver would run for the compile.
    pub(super) fn steps(&self, clang: &Path) -> Result<DriverSteps> {
        let commands = commands_in(&self.dry_run);
        let Some(frontend_command) = commands.iter().find(|command| is_cc1(command)) else {
            return Err(unreadable_answer(clang, "`-###` printed no `-cc1` command"));
        };
        let Some(resource_directory) = resource_directory_in(frontend_command) else {
            return Err(unreadable_answer(
                clang,
                "`-###` printed no `-resource-dir`",
            ));
        };
        let frontend = program_of(frontend_command, clang)?;
        let linker = match commands.iter().find(|command| is_lld(command)) {
            Some(command) => Some(program_of(command, clang)?),
            None => None,
        };
        let mut programs = Vec::new();
        for command in &commands {
            programs.push(program_of(command, clang)?);
        }
        let uses_new_offload_driver = commands
            .iter()
            .flatten()
            .any(|word| word == "--offload-new-driver");
        Ok(DriverSteps {
            frontend,
            linker,
            programs,
            resource_directory,
            uses_new_offload_driver,
        })
    }
}

/// What the commands of a compile tell about the compiler.
pub(super) struct DriverSteps {
    pub(super) frontend: PathBuf,
    pub(super) linker: Option<PathBuf>,
    /// The program of every command, including the frontend and the linker.
    pub(super) programs: Vec<PathBuf>,
    pub(super) resource_directory: PathBuf,
    pub(super) uses_new_offload_driver: bool,
}

/// The command of the trial compile. `print_flag` says what clang is to print about it.
fn compile_command(clang: &Path, print_flag: &str, source: &Path, object: &Path) -> Command {
    let source = fs::text(source);
    let object = fs::text(object);
    let mut args = BARE_DEVICE_FLAGS.to_vec();
    args.extend([
        print_flag,
        "--offload-arch=gfx90a",
        "-fno-crash-diagnostics",
    ]);
    args.extend(["-c", &source, "-o", &object]);
    clang_command(clang, args)
}

/// Whether a command runs clang's frontend.
fn is_cc1(command: &[String]) -> bool {
    command.get(1).is_some_and(|word| word == "-cc1")
}

/// The value of `-resource-dir` in a command, unless it is missing or empty.
fn resource_directory_in(command: &[String]) -> Option<PathBuf> {
    let flag_index = command.iter().position(|word| word == "-resource-dir")?;
    let directory = command.get(flag_index + 1)?;
    if directory.is_empty() {
        return None;
    }
    Some(PathBuf::from(directory))
}

/// The rest of each line of `output` that starts with `label`.
fn values_after<'a>(output: &'a str, label: &str) -> impl Iterator<Item = &'a str> {
    output
        .lines()
        .filter_map(move |line| line.strip_prefix(label))
}

/// The directories that a compile may search for headers, if `-v` has printed its list of them.
///
/// Clang leaves a directory out of the list if it does not exist or is there already. We add those,
/// since neither need hold for a later compile, which may also run in another directory. A relative
/// path starts at the working directory of each compile.
pub(crate) fn include_directories_in(verbose: &str) -> Option<Vec<PathBuf>> {
    let mut directories = listed_directories(verbose)?;
    directories.extend(ignored_directories(verbose, "nonexistent"));
    let duplicates = ignored_directories(verbose, "duplicate");
    // A second spelling of one directory would make each of its headers look ambiguous. So the
    // duplicates are added only if a relative path could make them differ in another compile.
    let has_relative_path = directories
        .iter()
        .chain(&duplicates)
        .any(|directory| directory.is_relative());
    if has_relative_path {
        directories.extend(duplicates);
    }
    Some(distinct(directories))
}

/// The directories in the search list that `-v` prints, if the list is there to its end.
fn listed_directories(verbose: &str) -> Option<Vec<PathBuf>> {
    let mut directories = Vec::new();
    let list = verbose
        .lines()
        .skip_while(|line| !line.starts_with("#include "));
    for line in list {
        if line.starts_with("End of search list") {
            return Some(directories);
        }
        if let Some(directory) = line.strip_prefix(' ') {
            directories.push(PathBuf::from(directory));
        }
    }
    None
}

/// The directories that `-v` says it has left out of the search list for this reason.
fn ignored_directories(verbose: &str, reason: &str) -> Vec<PathBuf> {
    let label = format!("ignoring {reason} directory \"");
    values_after(verbose, &label)
        .filter_map(|rest| rest.strip_suffix('"'))
        .map(PathBuf::from)
        .collect()
}

/// The configuration files that `-v` names.
pub(crate) fn configuration_files_in(verbose: &str) -> Vec<PathBuf> {
    values_after(verbose, "Configuration file: ")
        .map(PathBuf::from)
        .collect()
}

/// The file of the program that a command of `clang` runs. It is an error if there is no such file.
fn program_of(command: &[String], clang: &Path) -> Result<PathBuf> {
    let printed = &command[0];
    program_file(printed).ok_or_else(|| {
        let cause = format!("`-###` names {printed}, which is not a file");
        unreadable_answer(clang, &cause)
    })
}

/// The line of `-v` that `--version` would print first.
fn version_line(verbose: &str) -> Option<&str> {
    verbose
        .lines()
        .find(|line| line.contains(" version "))
        .map(str::trim)
}

/// The error for a trial compile that gave no code object.
fn cannot_compile(clang: &Path, run: &ProcessOutput) -> Error {
    if let Some(version) = version_line(&run.stderr)
        && let Some(problem) = missing_lld(&run.stderr, clang, version)
    {
        return toolchain_error(problem);
    }
    let problem = Problem::new(format!(
        "{} cannot compile an empty kernel for AMD GPUs ({}):\n{}",
        clang.native(),
        run.status,
        excerpt(&run.stderr)
    ))
    .with_help(
        "use a clang with the AMDGPU back end, or a hipcc; HIPBUILD_COMPILER names the compiler",
    );
    toolchain_error(problem)
}

/// The configuration files that a failed run may have read. Clang does not name one that it cannot
/// parse, so in that case these are all that lie beside it.
fn suspected_configuration_files(clang: &Path, verbose: &str) -> Vec<PathBuf> {
    let mut files = configuration_files_in(verbose);
    if files.is_empty()
        && let Some(directory) = fs::resolved(clang).parent()
    {
        files = fs::newest_first(directory, "");
        files.retain(|file| file.extension().is_some_and(|suffix| suffix == "cfg"));
    }
    files
}

/// The error for a clang that works, but not with its configuration files.
///
/// It is no toolchain error, since those make the search go on to another clang in silence.
fn bad_configuration(clang: &Path, files: &[PathBuf], run: &ProcessOutput) -> Error {
    let problem = Problem::new(format!(
        "{} compiles for AMD GPUs only without its configuration files ({}):\n{}",
        clang.native(),
        comma_separated(files.iter().map(|file| file.native())),
        excerpt(&run.stderr)
    ))
    .with_help(
        "correct them, or set CLANG_NO_DEFAULT_CONFIG=1, or name another compiler in \
         HIPBUILD_COMPILER",
    );
    Error::new(ErrorKind::Config, problem)
}
