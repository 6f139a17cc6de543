//! Where compilers, HIP installations and device libraries lie when no setting names them.
//!
//! In these functions, `system` is what [`system_root`] gives.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::install::has_headers;
use super::probe::Prober;
use crate::lists::distinct;
use crate::sys::{Command, Env, fs};

/// The directories of an installation that may hold its compiler and LLVM's other programs: AMD's
/// two, Fedora's, and everyone else's.
pub(super) const PROGRAM_DIRECTORIES: [&str; 4] =
    ["lib/llvm/bin", "llvm/bin", "lib64/rocm/llvm/bin", "bin"];

/// How many directories above a program the root of its installation may be.
const MAX_PROGRAM_DEPTH: usize = 5;

/// The directory below which `usr`, `opt` and `sys` are searched on this system, if any.
pub(crate) fn system_root() -> Option<&'static Path> {
    system_root_of(cfg!(windows))
}

/// On Windows `/usr` would be `C:\usr`, where any user could put a program for others to run.
pub(super) fn system_root_of(is_windows: bool) -> Option<&'static Path> {
    (!is_windows).then_some(Path::new("/"))
}

/// The directories that may be the root of a HIP installation. Those that the user has done the
/// most to select come first.
pub(super) fn usual_roots(system: Option<&Path>, prober: Prober<'_>) -> Vec<PathBuf> {
    let env = prober.env;
    let usr = system.map(|system| system.join("usr"));

    let mut roots = Vec::new();
    // /usr is on everyone's `PATH`, so a program there does not show a choice by the user.
    let mut usr_with_program = None;
    for program in hip_programs_on_path(env) {
        let root = installation_containing(&program);
        if root == usr {
            usr_with_program = root;
        } else {
            roots.extend(root);
        }
    }
    if let Some(conda) = env.path("CONDA_PREFIX") {
        roots.push(conda);
    }
    if let Some(wheel) = root_from_rocm_sdk(prober) {
        roots.push(wheel);
    }
    if let Some(virtual_env) = env.path("VIRTUAL_ENV") {
        roots.extend(wheels_in(&virtual_env));
    }
    if let Some(system) = system {
        let opt = system.join("opt");
        roots.push(opt.join("rocm"));
        roots.push(opt.join("rocm/core"));
        roots.extend(fs::newest_first(&opt.join("rocm"), "core-"));
        roots.extend(fs::newest_first(&opt, "rocm-"));
    }
    if let Some(program_files) = env.path("ProgramFiles") {
        roots.extend(fs::newest_first(
            &program_files.join("AMD").join("ROCm"),
            "",
        ));
    }
    roots.extend(usr_with_program);
    roots.extend(system.map(|system| system.join("usr/local")));
    roots.extend(usr);
    distinct(roots)
}

/// The directories that [`usual_roots`] lists, in which a new entry may be the way to a root.
pub(super) fn directories_of_roots(system: Option<&Path>, env: &Env) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    directories.extend(env.path("VIRTUAL_ENV").map(|path| path.join("lib")));
    if let Some(system) = system {
        directories.extend([system.join("opt"), system.join("opt/rocm")]);
    }
    directories.extend(env.path("ProgramFiles").map(|path| path.join("AMD/ROCm")));
    directories
}

/// Whether a directory is on `PATH` as a matter of course, and not to pick one of several
/// toolchains.
pub(super) fn is_usual_program_directory(directory: &Path, system: Option<&Path>) -> bool {
    let usual = ["bin", "usr/bin", "usr/local/bin", "opt/rocm/bin"];
    system.is_some_and(|system| usual.iter().any(|name| directory == system.join(name)))
}

/// The programs on `PATH` that come only with HIP, and so show where an installation is.
pub(super) fn hip_programs_on_path(env: &Env) -> impl Iterator<Item = PathBuf> {
    ["hipcc", "amdclang++"]
        .into_iter()
        .filter_map(|name| env.which(name))
}

/// The root of AMD's pip wheels, as their tool `rocm-sdk` gives it.
fn root_from_rocm_sdk(prober: Prober<'_>) -> Option<PathBuf> {
    let tool = prober.env.which("rocm-sdk")?;
    let command = Command::new(&tool, ["path", "--root"]);
    let run = prober.runner.run(&command).ok()?;
    let root = run.stdout.trim();
    // An empty path would stand for the working directory.
    if !run.status.success() || root.is_empty() {
        return None;
    }
    Some(PathBuf::from(root))
}

/// Where AMD's pip wheels would lie in a Python virtual environment.
fn wheels_in(virtual_env: &Path) -> Vec<PathBuf> {
    let mut library_directories = fs::newest_first(&virtual_env.join("lib"), "python");
    // This is the layout on Windows.
    library_directories.push(virtual_env.join("Lib"));

    let mut roots = Vec::new();
    for directory in library_directories {
        for wheel in ["_rocm_sdk_devel", "_rocm_sdk_core"] {
            roots.push(directory.join("site-packages").join(wheel));
        }
    }
    roots
}

/// The root of the installation in which a program lies, with its symlinks resolved or else as it
/// is named.
pub(super) fn installation_containing(program: &Path) -> Option<PathBuf> {
    for path in [&fs::resolved(program), program] {
        for directory in path.ancestors().skip(1).take(MAX_PROGRAM_DEPTH) {
            if has_headers(directory) {
                return Some(directory.to_owned());
            }
        }
    }
    None
}

/// The compilers that came with an installation.
pub(super) fn compilers_in(root: &Path) -> Vec<PathBuf> {
    let mut compilers = Vec::new();
    for name in PROGRAM_DIRECTORIES {
        let directory = root.join(name);
        // In a common prefix such as /usr, hipcc knows which of the clangs is HIP's.
        if name == "bin"
            && let Some(hipcc) = first_program_in(&directory, &["hipcc"])
        {
            compilers.push(hipcc);
        }
        if let Some(clang) = clang_in(&directory) {
            compilers.push(clang);
        }
    }
    compilers
}

/// The clang in a directory, under the first of its usual names that exists.
pub(super) fn clang_in(directory: &Path) -> Option<PathBuf> {
    let mut names = ["amdclang++", "clang++", "clang"];
    // On Windows, AMD's launcher is no link, so nothing shows that it only starts the clang beside it.
    if cfg!(windows) {
        names.rotate_left(1);
    }
    first_program_in(directory, &names)
}

/// The clang that `program` runs, if it is AMD's launcher.
///
/// AMD's `amdclang++` is a link to `amdllvm`, which does nothing but run the `clang++` in its own
/// directory with the same arguments. Any other wrapper may do more, and is never skipped.
pub(super) fn clang_behind_amd_launcher(program: &Path) -> Option<PathBuf> {
    let launcher = fs::resolved(program);
    if launcher.file_name()? != "amdllvm" {
        return None;
    }
    let name = program.file_name()?.to_str()?.strip_prefix("amd")?;
    first_program_in(launcher.parent()?, &[name])
}

fn first_program_in(directory: &Path, names: &[&str]) -> Option<PathBuf> {
    for name in names {
        for suffix in ["", ".exe", ".bat"] {
            let file = directory.join(format!("{name}{suffix}"));
            // Windows cannot run a file that has no extension.
            let can_run = !cfg!(windows) || file.extension().is_some();
            if can_run && file.is_file() {
                return Some(file);
            }
        }
    }
    None
}

/// The clangs that are found without an installation: those with a plain name on `PATH`, then those
/// with a version in their name, and then those in `/usr/lib/llvm-*`. The newest of each come
/// first.
pub(super) fn standalone_clangs(system: Option<&Path>, env: &Env) -> Vec<PathBuf> {
    let mut clangs: Vec<_> = ["clang", "clang++", "amdclang++"]
        .into_iter()
        .filter_map(|name| env.which(name))
        .collect();

    let mut versioned = Vec::new();
    for directory in env.path_directories() {
        versioned.extend(fs::newest_first(&directory, "clang-"));
    }
    versioned.retain(|path| is_versioned_clang(path));
    versioned.sort_by_key(|path| Reverse(fs::numbers_in_name(path)));
    clangs.extend(versioned);

    for directory in system_llvm_program_directories(system) {
        if let Some(clang) = clang_in(&directory) {
            clangs.push(clang);
        }
    }
    clangs
}

/// The directories `/usr/lib/llvm-*/bin`, the newest first.
pub(super) fn system_llvm_program_directories(system: Option<&Path>) -> Vec<PathBuf> {
    let Some(system) = system else {
        return Vec::new();
    };
    let llvms = fs::newest_first(&system.join("usr/lib"), "llvm-");
    llvms.iter().map(|llvm| llvm.join("bin")).collect()
}

/// Whether a file has a name such as `clang-22`, and not such as `clang-format`.
fn is_versioned_clang(path: &Path) -> bool {
    let version = path
        .file_stem()
        .and_then(|name| name.to_str()?.strip_prefix("clang-"));
    version.is_some_and(|version| version.parse::<u32>().is_ok())
}

/// The directories in which the layouts that we know keep device libraries, for the installations
/// at `roots` and a compiler with this resource directory. The preferred one comes first.
pub(super) fn device_library_directories(
    roots: &[PathBuf],
    resource_directory: &Path,
) -> Vec<PathBuf> {
    // A prefix is a directory that may have `amdgcn/bitcode` below it.
    let mut prefixes = Vec::new();
    for root in roots {
        // A compiler of the installation has the libraries that were built for it.
        if fs::resolved(resource_directory).starts_with(fs::resolved(root)) {
            prefixes.extend(prefixes_in_resource_directory(resource_directory));
        }
        prefixes.extend(prefixes_in_installation(root));
    }
    prefixes.extend(prefixes_in_resource_directory(resource_directory));

    let mut directories = Vec::new();
    for prefix in prefixes {
        // Collecting the components drops each `.` from the path.
        directories.push(prefix.join("amdgcn/bitcode").components().collect());
    }
    distinct(directories)
}

/// The directories of an installation that may have `amdgcn/bitcode` below them.
fn prefixes_in_installation(root: &Path) -> Vec<PathBuf> {
    let lib = root.join("lib");
    let mut prefixes = vec![root.to_owned(), lib.clone(), root.join("lib64")];
    for directory in fs::newest_first(&lib, "") {
        if fs::text(&directory).ends_with("-linux-gnu") {
            prefixes.push(directory);
        }
    }

    let mut llvms = Vec::new();
    for name in ["lib/llvm", "llvm", "lib64/rocm/llvm", "."] {
        llvms.push(root.join(name));
    }
    llvms.extend(fs::newest_first(&lib, "llvm-"));
    for llvm in llvms {
        for resource_directory in fs::newest_first(&llvm.join("lib/clang"), "") {
            prefixes.extend(prefixes_in_resource_directory(&resource_directory));
        }
        if llvm.is_dir() {
            prefixes.push(llvm);
        }
    }
    prefixes
}

/// The directories of a clang's resource directory that may have `amdgcn/bitcode` below them.
fn prefixes_in_resource_directory(directory: &Path) -> [PathBuf; 2] {
    [directory.to_owned(), directory.join("lib")]
}
