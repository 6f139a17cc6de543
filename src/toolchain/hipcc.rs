//! Getting a clang and its flags out of a hipcc.
//!
//! hipcc joins its arguments into one string for a shell, so we never pass a user's text to it. We
//! ask it once how it would run clang, and then run that clang ourselves.

use std::path::{Path, PathBuf};

use super::commands::program_file;
use super::errors::{excerpt, toolchain_error, unreadable_answer};
use super::probe::{Answer, FreshAnswer, Prober};
use crate::error::{Problem, Result};
use crate::path_text::PathText;
use crate::sys::{Command, fs};

/// The variables that change hipcc's answer.
const VARIABLES: [&str; 12] = [
    "DEVICE_LIB_PATH",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "HIP_CLANG_HCC_COMPAT_MODE",
    "HIP_CLANG_INCLUDE_PATH",
    "HIP_CLANG_PATH",
    "HIP_COMPILER",
    "HIP_INCLUDE_PATH",
    "HIP_PATH",
    "HIP_ROCCLR_HOME",
    "HIP_RUNTIME",
    "HSA_PATH",
    "ROCM_PATH",
];

/// The name of the empty source for which hipcc is asked to print its command.
const SOURCE: &str = "hipcc_probe.hip";

/// How a hipcc would run clang.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct HipccCommand {
    pub(super) clang: PathBuf,
    /// The flags, except those for which we have settings and those that name the installation.
    pub(super) flags: Vec<String>,
    /// The installations that the flags name, `--hip-path` before `--rocm-path`.
    pub(super) roots: Vec<PathBuf>,
    /// The directory that `--hip-device-lib-path` names.
    pub(super) device_libraries: Option<PathBuf>,
}

impl HipccCommand {
    /// Asks `hipcc` how it would run clang, unless the cache has its answer.
    pub(super) fn probe(hipcc: &Path, prober: Prober<'_>) -> Result<Self> {
        prober.ask_cached(
            hipcc,
            prober.hash_of_variables(&VARIABLES),
            || ask(hipcc, prober),
            |answer| Self::from_answer(hipcc, &answer),
        )
    }

    fn from_answer(hipcc: &Path, answer: &HipccAnswer) -> Result<Self> {
        let line = &answer.command_line;
        Self::parse(line).ok_or_else(|| {
            let cause = format!("its command has a quote that is not closed:{line}");
            unreadable_answer(hipcc, &cause)
        })
    }

    /// Reads the shell command that hipcc prints.
    fn parse(line: &str) -> Option<Self> {
        let (clang, arguments) = split_off_clang(line)?;
        let mut command = Self {
            clang,
            ..Self::default()
        };
        let mut words = shlex::split(&arguments)?.into_iter();
        while let Some(word) = words.next() {
            if word == "-x" || word == "-o" {
                // These two belong to the probe, and so does the value that follows each.
                words.next();
                continue;
            }
            let belongs_to_probe = ["-###", "-c", SOURCE].contains(&word.as_str());
            if belongs_to_probe || setting_in_place_of(&word).is_some() {
                continue;
            }
            match word.split_once('=') {
                Some(("--rocm-path", path)) => command.roots.push(path.into()),
                Some(("--hip-path", path)) => command.roots.insert(0, path.into()),
                Some(("--hip-device-lib-path", path)) => {
                    command.device_libraries = Some(path.into());
                }
                Some(("--hip-version", _)) => {}
                _ => command.flags.push(word),
            }
        }
        Some(command)
    }
}

/// What is cached about a hipcc.
struct HipccAnswer {
    /// The shell command that it printed.
    command_line: String,
}

impl Answer for HipccAnswer {
    fn to_fields(&self) -> Vec<String> {
        vec![self.command_line.clone()]
    }

    fn from_fields(fields: &[String]) -> Option<Self> {
        let [command_line] = fields else {
            return None;
        };
        Some(Self {
            command_line: command_line.clone(),
        })
    }
}

/// Whether a program is a hipcc, going by its name or by the name of the file that it links to.
pub(super) fn is_hipcc(path: &Path) -> bool {
    has_hipcc_in_name(path) || has_hipcc_in_name(&fs::resolved(path))
}

fn has_hipcc_in_name(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().contains("hipcc"))
}

/// Has hipcc print the command with which it would compile an empty source.
fn ask(hipcc: &Path, prober: Prober<'_>) -> Result<FreshAnswer<HipccAnswer>> {
    fs::write(&prober.runner.scratch().join(SOURCE), b"")?;
    // With a target given, hipcc does not look for a GPU.
    let mut command = Command::new(hipcc, ["--offload-arch=gfx90a", "-###", "-c", SOURCE]);
    command.env = vec![
        ("HIPCC_VERBOSE", Some("1".into())),
        ("HIP_PLATFORM", Some("amd".into())),
        // hipcc would print this program, such as ccache, in front of the compiler.
        ("HIP_CLANG_LAUNCHER", None),
    ];
    let run = prober.runner.run(&command)?;
    let command_line = run
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix("hipcc-cmd:"));
    if let Some(command_line) = command_line
        && let Some((clang, _arguments)) = split_off_clang(command_line)
    {
        return Ok(FreshAnswer {
            answer: HipccAnswer {
                command_line: command_line.to_owned(),
            },
            depends_on: vec![hipcc.to_owned(), clang],
        });
    }

    let output = if run.stderr.trim().is_empty() {
        &run.stdout
    } else {
        &run.stderr
    };
    let problem = Problem::new(format!(
        "{} names no clang that exists ({}):\n{}",
        hipcc.native(),
        run.status,
        excerpt(output)
    ))
    .with_help(
        "hipcc finds its clang through HIP_CLANG_PATH, ROCM_PATH and HIP_PATH, and an old one needs \
         Perl; correct those, or set HIPBUILD_COMPILER to the clang itself",
    );
    Err(toolchain_error(problem))
}

/// Splits a command that hipcc printed into the compiler and the text of the arguments.
fn split_off_clang(line: &str) -> Option<(PathBuf, String)> {
    let line = line.trim();
    let line = if cfg!(windows) {
        line.replace('\\', "/")
    } else {
        line.to_owned()
    };
    // On Linux hipcc does not quote the compiler's path, so it ends at the first space before which
    // a file exists.
    for (space, _) in line.match_indices(' ') {
        let (program, arguments) = line.split_at(space);
        if let Some(clang) = program_file(program.trim_matches('"')) {
            return Some((clang, arguments.to_owned()));
        }
    }
    None
}

/// The setting that takes the place of this flag, if one does. Such a flag of hipcc's is not passed
/// on to clang.
pub(crate) fn setting_in_place_of(flag: &str) -> Option<&'static str> {
    if ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"].contains(&flag) {
        return Some("opt-level");
    }
    match flag.split_once('=') {
        Some(("--offload-arch" | "--cuda-gpu-arch", _)) => Some("targets"),
        Some(("-std", _)) => Some("std"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unquoted_compiler_path_may_have_spaces() {
        let directory = tempfile::tempdir().unwrap();
        let clang = directory.path().join("my rocm/clang++");
        fs::write(&clang, b"").unwrap();
        let line = format!(
            " {}  --offload-arch=gfx90a -O3 -isystem \"/a b\" --rocm-path=/r --hip-path=\"/h\" \
             --hip-device-lib-path=\"/bit code\" -\\#\\#\\# -c -x hip {SOURCE} -DEXTRA=1",
            clang.to_string_lossy()
        );
        let flags = ["-isystem", "/a b", "-DEXTRA=1"].map(String::from).into();
        let expected = HipccCommand {
            clang,
            flags,
            roots: vec!["/h".into(), "/r".into()],
            device_libraries: Some("/bit code".into()),
        };
        assert_eq!(HipccCommand::parse(&line), Some(expected));
        assert_eq!(HipccCommand::parse("/no/such/clang -c"), None);
    }
}
