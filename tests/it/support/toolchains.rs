//! The real toolchains that `cargo xtask setup` installs.
//!
//! Each lookup gives `None` for a missing one and names the skipped test, or fails the test when
//! `CI=true`.

use std::io::Write;
use std::path::PathBuf;

/// A compiler and the headers that go with it.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    pub(crate) name: &'static str,
    pub(crate) compiler: PathBuf,
    /// The HIP installation; `None` stands for the built-in headers.
    pub(crate) root: Option<PathBuf>,
}

impl Toolchain {
    /// The arguments with which clang itself finds this installation's headers and device
    /// libraries.
    pub(crate) fn clang_args(&self) -> Vec<String> {
        let (Some(root), Some(libraries)) = (&self.root, self.device_libraries()) else {
            return vec!["-nogpuinc".into(), "-nogpulib".into()];
        };
        vec![
            format!("--rocm-path={}", root.display()),
            format!("-isystem{}", root.join("include").display()),
            format!("--hip-device-lib-path={}", libraries.display()),
        ]
    }

    /// The directory of the installation's device libraries.
    pub(crate) fn device_libraries(&self) -> Option<PathBuf> {
        let ocml = walkdir::WalkDir::new(self.root.as_ref()?.join("lib"))
            .into_iter()
            .flatten()
            .find(|file| file.file_name() == "ocml.bc")
            .expect("the installation has device libraries");
        Some(ocml.path().parent()?.to_owned())
    }
}

pub(crate) fn clang22_hip7() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 22, HIP 7",
        compiler: program("clang-22")?,
        root: Some(unpacked("hip-7")?),
    })
}

pub(crate) fn clang22_hip64() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 22, HIP 6.4",
        compiler: program("clang-22")?,
        root: Some(unpacked("hip-6.4")?),
    })
}

pub(crate) fn clang22_builtin() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 22, built-in headers",
        compiler: program("clang-22")?,
        root: None,
    })
}

pub(crate) fn clang19_builtin() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 19, built-in headers",
        compiler: program("clang-19")?,
        root: None,
    })
}

/// Clang 19 is the release of LLVM that ROCm 6.4 has.
pub(crate) fn clang19_hip64() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 19, HIP 6.4",
        compiler: program("clang-19")?,
        root: Some(unpacked("hip-6.4-for-clang-19")?),
    })
}

pub(crate) fn clang23_hip7() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 23, HIP 7",
        compiler: clang(23)?,
        ..clang22_hip7()?
    })
}

pub(crate) fn clang24_hip7() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 24, HIP 7",
        compiler: clang(24)?,
        ..clang22_hip7()?
    })
}

pub(crate) fn clang24_builtin() -> Option<Toolchain> {
    Some(Toolchain {
        name: "clang 24, built-in headers",
        compiler: clang(24)?,
        root: None,
    })
}

/// The clang of this major version. Those after 22 are not installed, but unpacked.
pub(crate) fn clang(version: u32) -> Option<PathBuf> {
    if version <= 22 {
        return program(&format!("clang-{version}"));
    }
    unpacked(&format!("clang-{version}/lib/llvm-{version}/bin/clang"))
}

pub(crate) fn hipcc52() -> Option<Toolchain> {
    let compiler = present(
        "hipcc 5.2",
        PathBuf::from("/usr/lib/x86_64-linux-gnu/libamdhip64.so.5"),
    )
    .and_then(|_| present("hipcc 5.2", PathBuf::from("/usr/bin/hipcc")))?;
    Some(Toolchain {
        name: "hipcc 5.2",
        compiler,
        root: Some(PathBuf::from("/usr")),
    })
}

/// The directory with a real `libamdhip64.so` and `libamd_comgr.so`.
pub(crate) fn runtime() -> Option<PathBuf> {
    unpacked("runtime/lib")
}

/// A program that `cargo xtask setup` took from conda-forge, such as `sccache`.
pub(crate) fn launcher(name: &str) -> Option<PathBuf> {
    unpacked(&format!("launchers/bin/{name}"))
}

/// A program on `PATH`, such as `llvm-readelf-22`.
pub(crate) fn program(name: &str) -> Option<PathBuf> {
    which::which(name).ok().or_else(|| missing(name))
}

/// A file or a directory below the one that `cargo xtask setup` fills.
pub(crate) fn unpacked(name: &str) -> Option<PathBuf> {
    present(
        name,
        super::repository().join("target/toolchains").join(name),
    )
}

fn present(name: &str, path: PathBuf) -> Option<PathBuf> {
    if path.exists() {
        Some(path)
    } else {
        missing(name)
    }
}

/// Whether the machine has no AMD GPU, so that a test can make up its own. The driver's list comes
/// before any other, and cannot be replaced from outside.
pub(crate) fn machine_without_gpu() -> Option<()> {
    if std::path::Path::new("/sys/devices/virtual/kfd").exists() {
        return missing("machine without an AMD GPU");
    }
    Some(())
}

/// Names the running test as skipped for want of something, or fails it when `CI=true`.
pub(crate) fn missing<T>(name: &str) -> Option<T> {
    assert!(
        !std::env::var("CI").is_ok_and(|ci| ci == "true"),
        "no {name}, and CI skips no test; `cargo xtask setup` installs the toolchains"
    );
    let thread = std::thread::current();
    // Written to the stream itself, since the test harness hides what a passing test prints.
    let _ = writeln!(
        std::io::stderr(),
        "skipped {}: no {name}",
        thread.name().unwrap_or("a test")
    );
    None
}
