//! Where compilers and HIP installations lie when no setting names one.

use std::path::{Path, PathBuf};

use super::install::has_headers;
use super::probe::Prober;
use crate::lists::distinct;
use crate::sys::{Command, Env, fs};

/// The directories of an installation that may hold its compiler: AMD's two, Fedora's, and everyone
/// else's.
const PROGRAM_DIRECTORIES: [&str; 4] = ["lib/llvm/bin", "llvm/bin", "lib64/rocm/llvm/bin", "bin"];

/// The directories that may be a HIP installation, most deliberate first. `system` is the root of
/// the file system.
pub(super) fn roots(system: &Path, prober: Prober<'_>) -> Vec<PathBuf> {
    let env = prober.env;
    let (of_system, mut roots): (Vec<_>, Vec<_>) = programs_on_path(env)
        .filter_map(|program| root_around(&program))
        .partition(|root| *root == system.join("usr"));
    roots.extend(env.path("CONDA_PREFIX"));
    roots.extend(wheels(prober));
    let opt = system.join("opt");
    roots.extend([opt.join("rocm"), opt.join("rocm/core")]);
    roots.extend(fs::newest_first(&opt.join("rocm"), "core-"));
    roots.extend(fs::newest_first(&opt, "rocm-"));
    roots.extend(
        env.path("ProgramFiles")
            .into_iter()
            .flat_map(|it| fs::newest_first(&it.join("AMD/ROCm"), "")),
    );
    roots.extend(
        of_system
            .into_iter()
            .chain([system.join("usr/local"), system.join("usr")]),
    );
    distinct(roots)
}

/// The programs on `PATH` that give an installation away.
pub(super) fn programs_on_path(env: &Env) -> impl Iterator<Item = PathBuf> {
    ["hipcc", "amdclang++"]
        .into_iter()
        .filter_map(|name| env.which(name))
}

/// AMD's pip wheels: what their own tool says, and what lies in the active virtual environment.
fn wheels(prober: Prober<'_>) -> Vec<PathBuf> {
    let tool = prober.env.which("rocm-sdk").and_then(|it| {
        prober
            .runner
            .run(&Command::new(&it, ["path", "--root"]))
            .ok()
    });
    let mut roots = Vec::new();
    // An empty answer would stand for the working directory.
    if let Some(run) = tool.filter(|run| run.status.success() && !run.stdout.trim().is_empty()) {
        roots.push(PathBuf::from(run.stdout.trim()));
    }
    if let Some(venv) = prober.env.path("VIRTUAL_ENV") {
        for python in fs::newest_first(&venv.join("lib"), "python")
            .into_iter()
            .chain([venv.join("Lib")])
        {
            roots.extend(
                ["_rocm_sdk_devel", "_rocm_sdk_core"]
                    .map(|wheel| python.join("site-packages").join(wheel)),
            );
        }
    }
    roots
}

/// The installation in which a program lies, before or after its links are followed.
pub(super) fn root_around(program: &Path) -> Option<PathBuf> {
    let around = |path: &Path| {
        path.ancestors()
            .skip(1)
            .take(5)
            .find(|root| has_headers(root))
            .map(Path::to_owned)
    };
    around(&fs::resolved(program)).or_else(|| around(program))
}

/// The compilers that came with an installation.
pub(super) fn compilers_in(root: &Path) -> Vec<PathBuf> {
    let own = |directory: &str| {
        // In a shared prefix such as /usr, hipcc knows which of the clangs is HIP's.
        let hipcc = (directory == "bin")
            .then(|| program_in(&root.join(directory), &["hipcc"]))
            .flatten();
        hipcc.into_iter().chain(clang_in(&root.join(directory)))
    };
    PROGRAM_DIRECTORIES.into_iter().flat_map(own).collect()
}

pub(super) fn clang_in(directory: &Path) -> Option<PathBuf> {
    program_in(directory, &["amdclang++", "clang++", "clang"])
}

fn program_in(directory: &Path, names: &[&str]) -> Option<PathBuf> {
    let files = names.iter().flat_map(|name| {
        ["", ".exe", ".bat"].map(|suffix| directory.join(format!("{name}{suffix}")))
    });
    files
        .into_iter()
        .find(|file| file.is_file() && (!cfg!(windows) || file.extension().is_some()))
}

/// The clangs that belong to no installation: the plain one on `PATH`, then the versioned ones,
/// newest first.
pub(super) fn bare_clangs(system: &Path, env: &Env) -> Vec<PathBuf> {
    let is_versioned = |path: &PathBuf| {
        let name = path
            .file_stem()
            .and_then(|name| name.to_str()?.strip_prefix("clang-"));
        name.is_some_and(|version| version.parse::<u32>().is_ok())
    };
    let directories = env.path_directories();
    let mut versioned: Vec<_> = directories
        .iter()
        .flat_map(|it| fs::newest_first(it, "clang-"))
        .filter(is_versioned)
        .collect();
    versioned.sort_by_cached_key(|path| std::cmp::Reverse(fs::numbers_in_name(path)));
    let unlinked = fs::newest_first(&system.join("usr/lib"), "llvm-")
        .into_iter()
        .filter_map(|it| clang_in(&it.join("bin")));
    let plain = ["clang", "clang++", "amdclang++"]
        .into_iter()
        .filter_map(|name| env.which(name));
    plain.chain(versioned).chain(unlinked).collect()
}
