//! Getting a clang and its flags out of a hipcc.
//!
//! hipcc joins its arguments into one string for a shell, so users' text never goes through it.

use std::path::{Path, PathBuf};

use super::advice::excerpt;
use super::probe::{Answer, Prober};
use crate::error::{Error, ErrorKind, Result};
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
    [path.to_owned(), fs::resolved(path)]
        .iter()
        .any(|it| it.file_name().is_some_and(|name| name.to_string_lossy().contains("hipcc")))
}

pub(super) fn ask(hipcc: &Path, prober: Prober<'_>) -> Result<Invocation> {
    let answer = prober.remembered(hipcc, prober.hash_of_variables(&VARIABLES), || {
        fs::write(&prober.runner.scratch().join(SOURCE), b"")?;
        // With a target given, hipcc does not look for a GPU.
        let mut command = Command::new(hipcc, ["--offload-arch=gfx90a", "-###", "-c", SOURCE]);
        command.env = vec![("HIPCC_VERBOSE", Some("1".into())), ("HIP_PLATFORM", Some("amd".into()))];
        let run = prober.runner.run(&command)?;
        let line = run.stdout.lines().find_map(|line| line.strip_prefix("hipcc-cmd:"));
        let Some(line) = line.filter(|line| parse(line).is_some()) else {
            let problem = format!(
                "{} names no clang that exists ({}):\n{}\nhelp: hipcc finds its clang through HIP_CLANG_PATH, ROCM_PATH and \
                 HIP_PATH; correct those, or set HIPBUILD_COMPILER to the clang itself",
                hipcc.display(),
                run.status,
                excerpt(if run.stderr.trim().is_empty() { &run.stdout } else { &run.stderr })
            );
            return Err(Error::new(ErrorKind::Toolchain, problem));
        };
        let rests_on = [hipcc.to_owned()].into_iter().chain(parse(line).map(|it| it.clang)).collect();
        Ok(Answer { fields: vec![line.to_owned()], rests_on })
    })?;
    Ok(answer.first().and_then(|line| parse(line)).unwrap_or_default())
}

/// Reads the shell command that hipcc prints.
fn parse(line: &str) -> Option<Invocation> {
    let line = line.trim();
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
    // On Linux hipcc does not quote the compiler's path, so it ends at the first space before which a file exists.
    let (clang, rest) = line.match_indices(' ').map(|(at, _)| line.split_at(at)).find_map(|(start, rest)| {
        let path = PathBuf::from(start.trim_matches('"'));
        let path = [path.with_extension("exe"), path].into_iter().rfind(|path| path.is_file())?;
        Some((path, rest))
    })?;
    let mut invocation = Invocation { clang, ..Invocation::default() };
    let mut words = shlex::split(rest)?.into_iter();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some(("--rocm-path", path)) => invocation.roots.push(path.into()),
            Some(("--hip-path", path)) => invocation.roots.insert(0, path.into()),
            Some(("--hip-device-lib-path", path)) => invocation.device_libraries = Some(path.into()),
            Some(("--offload-arch" | "--cuda-gpu-arch" | "--hip-version" | "-std", _)) => {}
            _ if word == "-x" || word == "-o" => drop(words.next()),
            _ if ["-###", "-c", "-O3", SOURCE].contains(&word.as_str()) => {}
            _ => invocation.flags.push(word),
        }
    }
    Some(invocation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unquoted_compiler_path_may_have_spaces() {
        let folder = tempfile::tempdir().unwrap();
        let clang = folder.path().join("my rocm/clang++");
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
