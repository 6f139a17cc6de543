//! Getting a clang and its flags out of a hipcc.
//!
//! hipcc joins its arguments into one string for a shell, so users' text never goes through it.

use std::path::{Path, PathBuf};

use super::advice::excerpt;
use super::commands::program_file;
use super::probe::{Answer, Prober, unreadable};
use crate::error::{Error, ErrorKind, Problem, Result};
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

const SOURCE: &str = "hipcc_probe.hip";

/// How a hipcc would run clang.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Invocation {
    pub(super) clang: PathBuf,
    /// Its flags, less those for which we have settings and those that name the installation.
    pub(super) flags: Vec<String>,
    pub(super) roots: Vec<PathBuf>,
    pub(super) device_libraries: Option<PathBuf>,
}

pub(super) fn is_hipcc(path: &Path) -> bool {
    [path.to_owned(), fs::resolved(path)].iter().any(|it| {
        it.file_name()
            .is_some_and(|name| name.to_string_lossy().contains("hipcc"))
    })
}

pub(super) fn ask(hipcc: &Path, prober: Prober<'_>) -> Result<Invocation> {
    let question = prober.hash_of_variables(&VARIABLES);
    prober.remembered(
        hipcc,
        question,
        || run(hipcc, prober),
        |fields| read_answer(hipcc, fields),
    )
}

/// Has hipcc print its command, which is the one field of the answer.
fn run(hipcc: &Path, prober: Prober<'_>) -> Result<Answer> {
    fs::write(&prober.runner.scratch().join(SOURCE), b"")?;
    // With a target given, hipcc does not look for a GPU.
    let mut command = Command::new(hipcc, ["--offload-arch=gfx90a", "-###", "-c", SOURCE]);
    command.env = vec![
        ("HIPCC_VERBOSE", Some("1".into())),
        ("HIP_PLATFORM", Some("amd".into())),
    ];
    let run = prober.runner.run(&command)?;
    if let Some(line) = run
        .stdout
        .lines()
        .find_map(|line| line.strip_prefix("hipcc-cmd:"))
        && let Some((clang, _)) = split_off_clang(line)
    {
        return Ok(Answer {
            fields: vec![line.to_owned()],
            rests_on: vec![hipcc.to_owned(), clang],
        });
    }
    let problem = Problem::new(format!(
        "{} names no clang that exists ({}):\n{}",
        hipcc.display(),
        run.status,
        excerpt(if run.stderr.trim().is_empty() {
            &run.stdout
        } else {
            &run.stderr
        })
    ))
    .with_help(
        "hipcc finds its clang through HIP_CLANG_PATH, ROCM_PATH and HIP_PATH; correct those, or \
         set HIPBUILD_COMPILER to the clang itself",
    );
    Err(Error::new(ErrorKind::Toolchain, problem))
}

fn read_answer(hipcc: &Path, fields: &[String]) -> Result<Invocation> {
    let [line] = fields else {
        return Err(unreadable(hipcc, "it printed no command"));
    };
    parse(line).ok_or_else(|| {
        unreadable(
            hipcc,
            &format!("its command has a quote that is not closed:{line}"),
        )
    })
}

/// The compiler in a command of hipcc's, and the text of its arguments.
fn split_off_clang(line: &str) -> Option<(PathBuf, String)> {
    let line = line.trim();
    let line = if cfg!(windows) {
        line.replace('\\', "/")
    } else {
        line.to_owned()
    };
    // On Linux hipcc does not quote the compiler's path, so it ends at the first space before which
    // a file exists.
    for (at, _) in line.match_indices(' ') {
        let (program, arguments) = line.split_at(at);
        if let Some(clang) = program_file(program.trim_matches('"')) {
            return Some((clang, arguments.to_owned()));
        }
    }
    None
}

/// Reads the shell command that hipcc prints.
fn parse(line: &str) -> Option<Invocation> {
    let (clang, arguments) = split_off_clang(line)?;
    let mut invocation = Invocation {
        clang,
        ..Invocation::default()
    };
    let mut words = shlex::split(&arguments)?.into_iter();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some(("--rocm-path", path)) => invocation.roots.push(path.into()),
            Some(("--hip-path", path)) => invocation.roots.insert(0, path.into()),
            Some(("--hip-device-lib-path", path)) => {
                invocation.device_libraries = Some(path.into());
            }
            Some(("--hip-version", _)) => {}
            _ if setting_in_place_of(&word).is_some() => {}
            _ if word == "-x" || word == "-o" => drop(words.next()),
            _ if ["-###", "-c", SOURCE].contains(&word.as_str()) => {}
            _ => invocation.flags.push(word),
        }
    }
    Some(invocation)
}

/// The setting that replaces this flag of hipcc's, which is therefore not passed on.
pub(crate) fn setting_in_place_of(flag: &str) -> Option<&'static str> {
    match flag.split_once('=') {
        Some(("--offload-arch" | "--cuda-gpu-arch", _)) => Some("targets"),
        Some(("-std", _)) => Some("std"),
        _ => ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]
            .contains(&flag)
            .then_some("opt-level"),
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
            clang.display()
        );
        let flags = ["-isystem", "/a b", "-DEXTRA=1"].map(String::from).into();
        let expected = Invocation {
            clang,
            flags,
            roots: vec!["/h".into(), "/r".into()],
            device_libraries: Some("/bit code".into()),
        };
        assert_eq!(parse(&line), Some(expected));
        assert_eq!(parse("/no/such/clang -c"), None);
    }
}
