//! The runs by which a clang is first examined, and reading what they print.

use std::path::{Path, PathBuf};

use super::advice::{excerpt, no_lld};
use super::commands::{commands_in, is_lld, program_file};
use super::probe::{Prober, clang_command, unreadable};
use crate::bundle::CodeObject;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::sys::{ProcessOutput, fs, map_in_parallel};

/// The start of every command that compiles device code without any installation.
pub(super) const BARE_DEVICE: [&str; 6] = [
    "-x",
    "hip",
    "--cuda-device-only",
    "--no-gpu-bundle-output",
    "-nogpuinc",
    "-nogpulib",
];

/// A kernel that needs no header.
pub(super) const EMPTY_KERNEL: &str = "extern \"C\" __attribute__((global)) void empty() {}\n";

/// What a clang printed and made when it compiled an empty kernel.
pub(super) struct Trial {
    /// The output of the compile under `-v`.
    pub(super) verbose: String,
    /// The output of the same compile under `-###`.
    pub(super) dry_run: String,
    /// The output of `--print-supported-cpus`.
    pub(super) cpus: String,
    pub(super) code_object_version: u32,
}

impl Trial {
    pub(super) fn run(clang: &Path, prober: Prober<'_>) -> Result<Self> {
        let (source, object) = (
            prober.runner.temporary("hip"),
            prober.runner.temporary("co"),
        );
        fs::write(source.path(), EMPTY_KERNEL.as_bytes())?;
        let (input, output) = (fs::text(source.path()), fs::text(object.path()));
        let compile = [
            "--offload-arch=gfx90a",
            "-fno-crash-diagnostics",
            "-c",
            &input,
            "-o",
            &output,
        ];
        // The real compile starts first, since it takes as long as the other two together.
        let commands = [
            clang_command(clang, [&BARE_DEVICE[..], &["-v"], &compile].concat()),
            clang_command(clang, [&BARE_DEVICE[..], &["-###"], &compile].concat()),
            clang_command(
                clang,
                [
                    "--target=amdgcn-amd-amdhsa",
                    "-nogpulib",
                    "--print-supported-cpus",
                ],
            ),
        ];
        let runs = map_in_parallel(commands.len(), &commands, |command| {
            prober.runner.run(command)
        });
        let runs = runs.into_iter().collect::<Result<Vec<ProcessOutput>>>()?;
        let (verbose, dry_run, cpus) = (&runs[0], &runs[1], &runs[2]);

        let code = std::fs::read(object.path())
            .ok()
            .and_then(|bytes| CodeObject::parse(&bytes).ok());
        let Some(code) = code.filter(|_| verbose.status.success()) else {
            return Err(cannot_compile(clang, verbose));
        };
        Ok(Self {
            verbose: verbose.stderr.clone(),
            dry_run: dry_run.stderr.clone(),
            cpus: format!("{}{}", cpus.stdout, cpus.stderr),
            code_object_version: code.version(),
        })
    }

    /// The first line of `--version`.
    pub(super) fn version(&self, clang: &Path) -> Result<String> {
        let line = version_line(&self.verbose)
            .ok_or_else(|| unreadable(clang, "`-v` printed no version"))?;
        Ok(line.to_owned())
    }

    pub(super) fn triple(&self, clang: &Path) -> Result<String> {
        let triple = self
            .labelled("Target: ")
            .next()
            .map(str::trim)
            .filter(|triple| !triple.is_empty());
        Ok(triple
            .ok_or_else(|| unreadable(clang, "`-v` printed no `Target:` line"))?
            .to_owned())
    }

    pub(super) fn include_directories(&self, clang: &Path) -> Result<Vec<PathBuf>> {
        include_directories_in(&self.verbose)
            .ok_or_else(|| unreadable(clang, "`-v` printed no include search list"))
    }

    /// Absent where clang uses no GCC, as for MSVC.
    pub(super) fn gcc(&self) -> Option<PathBuf> {
        self.labelled("Selected GCC installation: ")
            .next()
            .map(PathBuf::from)
    }

    pub(super) fn configuration_files(&self) -> Vec<PathBuf> {
        configuration_files_in(&self.verbose)
    }

    /// Where it looks for configuration files, other than beside itself. Most builds of clang have
    /// no such directory.
    pub(super) fn configuration_directories(&self) -> Vec<PathBuf> {
        let of_system = self.labelled("System configuration file directory: ");
        of_system
            .chain(self.labelled("User configuration file directory: "))
            .map(PathBuf::from)
            .collect()
    }

    pub(super) fn processors(&self, clang: &Path) -> Result<Vec<String>> {
        let names: Vec<_> = self
            .cpus
            .split_whitespace()
            .filter(|word| word.starts_with("gfx"))
            .map(str::to_owned)
            .collect();
        if names.is_empty() {
            return Err(unreadable(
                clang,
                "`--print-supported-cpus` printed no AMD GPU",
            ));
        }
        Ok(names)
    }

    pub(super) fn steps(&self, clang: &Path) -> Result<Steps> {
        let commands = commands_in(&self.dry_run);
        let Some(frontend) = commands
            .iter()
            .find(|words| words.get(1).is_some_and(|word| word == "-cc1"))
        else {
            return Err(unreadable(clang, "`-###` printed no `-cc1` command"));
        };
        let resource_directory = frontend
            .iter()
            .skip_while(|word| *word != "-resource-dir")
            .nth(1);
        let Some(resource_directory) = resource_directory.filter(|directory| !directory.is_empty())
        else {
            return Err(unreadable(clang, "`-###` printed no `-resource-dir`"));
        };
        let linker = commands.iter().find(|words| is_lld(words));
        Ok(Steps {
            frontend: program_of(frontend, clang)?,
            linker: linker.map(|words| program_of(words, clang)).transpose()?,
            programs: commands
                .iter()
                .map(|words| program_of(words, clang))
                .collect::<Result<_>>()?,
            resource_directory: resource_directory.into(),
            uses_new_offload_driver: commands
                .iter()
                .flatten()
                .any(|word| word == "--offload-new-driver"),
        })
    }

    /// The rest of each line of the verbose output that starts with `label`.
    fn labelled(&self, label: &'static str) -> impl Iterator<Item = &str> {
        self.verbose
            .lines()
            .filter_map(move |line| line.strip_prefix(label))
    }
}

/// What the commands of a compile tell about the compiler.
pub(super) struct Steps {
    pub(super) frontend: PathBuf,
    pub(super) linker: Option<PathBuf>,
    /// The program of every command, those two included.
    pub(super) programs: Vec<PathBuf>,
    pub(super) resource_directory: PathBuf,
    pub(super) uses_new_offload_driver: bool,
}

/// The directories that a compile may search for headers, if `-v` has printed its list of them.
///
/// Clang leaves a directory out of the list if it does not exist or is there already. Neither need
/// hold for a later compile, which may also run in another directory. A relative path starts at the
/// working directory of each compile.
pub(crate) fn include_directories_in(verbose: &str) -> Option<Vec<PathBuf>> {
    let mut directories = listed_directories(verbose)?;
    directories.extend(ignored_directories(verbose, "nonexistent"));
    let duplicates = ignored_directories(verbose, "duplicate");
    // A second spelling of one directory would make each of its headers look ambiguous, so it is
    // kept only if needed.
    if directories
        .iter()
        .chain(&duplicates)
        .any(|directory| directory.is_relative())
    {
        directories.extend(duplicates);
    }
    Some(distinct(directories))
}

fn listed_directories(verbose: &str) -> Option<Vec<PathBuf>> {
    let mut directories = Vec::new();
    for line in verbose
        .lines()
        .skip_while(|line| !line.starts_with("#include "))
    {
        if line.starts_with("End of search list") {
            return Some(directories);
        }
        directories.extend(line.strip_prefix(' ').map(PathBuf::from));
    }
    None
}

fn ignored_directories(verbose: &str, reason: &str) -> Vec<PathBuf> {
    let start = format!("ignoring {reason} directory \"");
    verbose
        .lines()
        .filter_map(|line| line.strip_prefix(&start)?.strip_suffix('"'))
        .map(PathBuf::from)
        .collect()
}

/// The configuration files that `-v` names.
pub(crate) fn configuration_files_in(verbose: &str) -> Vec<PathBuf> {
    verbose
        .lines()
        .filter_map(|line| line.strip_prefix("Configuration file: "))
        .map(PathBuf::from)
        .collect()
}

fn program_of(command: &[String], clang: &Path) -> Result<PathBuf> {
    let printed = &command[0];
    program_file(printed).ok_or_else(|| {
        unreadable(
            clang,
            &format!("`-###` names {printed}, which is not a file"),
        )
    })
}

fn version_line(verbose: &str) -> Option<&str> {
    verbose
        .lines()
        .find(|line| line.contains(" version "))
        .map(str::trim)
}

fn cannot_compile(clang: &Path, run: &ProcessOutput) -> Error {
    let known_cause =
        version_line(&run.stderr).and_then(|version| no_lld(&run.stderr, clang, version));
    let problem = known_cause.unwrap_or_else(|| {
        Problem::new(format!(
            "{} cannot compile an empty kernel for AMD GPUs ({}):\n{}",
            clang.display(),
            run.status,
            excerpt(&run.stderr)
        ))
        .with_help(
            "use a clang with the AMDGPU back end, or a hipcc; HIPBUILD_COMPILER names the \
             compiler",
        )
    });
    Error::new(ErrorKind::Toolchain, problem)
}
