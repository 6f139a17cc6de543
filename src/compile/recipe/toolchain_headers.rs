//! Which headers are the toolchain's own.
//!
//! Those are trusted: they are not searched for `.incbin`, the clock or a computed `__has_include`,
//! and only they may enter a PCH. A header that is missing here counts as the user's, which only
//! costs time.

use std::path::{Path, PathBuf};

/// A directory is the C library's if it has one of these. Debian keeps `bits` in a second
/// directory, for each machine.
const C_LIBRARY_MARKS: [&str; 2] = ["stdio.h", "bits/types.h"];

/// A directory with `cmath` is the C++ library's if it has one of these, of libstdc++, libc++ and
/// MSVC.
const CPP_LIBRARY_MARKS: [&str; 3] = ["bits/stl_algo.h", "__config", "yvals_core.h"];

/// The directories below a C library's own, in which it keeps more of its headers.
const C_LIBRARY_DIRECTORIES: [&str; 6] = ["asm", "asm-generic", "bits", "gnu", "linux", "sys"];

/// The headers of ISO C and POSIX, and those of glibc and musl that they or the C++ library
/// include, without `.h`.
const C_LIBRARY_HEADERS: &str = "\
    aio alloca assert byteswap complex cpio ctype dirent dlfcn elf endian err errno execinfo fcntl \
    features features-time64 fenv float fmtmsg fnmatch ftw getopt glob grp iconv inttypes iso646 \
    langinfo libgen libintl limits link locale malloc math memory monetary mqueue netdb nl_types \
    poll pthread pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdbit \
    stdbool stdc-predef stddef stdint stdio stdlib stdnoreturn string strings syscall syslog tar \
    termios tgmath threads time uchar ucontext ulimit unistd utime utmpx wchar wctype wordexp \
    xlocale";

/// Where the toolchain's own headers are. A library that is installed beside them, such as rocPRIM,
/// is not among them.
#[derive(Debug)]
pub(super) struct ToolchainHeaders {
    /// Directories in which everything is the toolchain's.
    trees: Vec<PathBuf>,
    /// Directories such as `/usr/include`, which the C library shares with others.
    of_c_library: Vec<PathBuf>,
}

impl ToolchainHeaders {
    /// Looks through the directories that the compiler searches by itself. `trees` are known to be
    /// the toolchain's.
    pub(super) fn find(default_directories: &[PathBuf], trees: Vec<PathBuf>) -> Self {
        let mut headers = Self {
            trees,
            of_c_library: Vec::new(),
        };
        for directory in default_directories {
            if is_of_cpp_library(directory) || is_of_microsofts_c_library(directory) {
                headers.trees.push(directory.clone());
            } else if has_any(directory, &C_LIBRARY_MARKS) {
                headers.of_c_library.push(directory.clone());
                headers
                    .trees
                    .extend(C_LIBRARY_DIRECTORIES.map(|name| directory.join(name)));
            }
        }
        headers
    }

    /// Every directory that holds some of these headers.
    pub(super) fn directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.trees.iter().chain(&self.of_c_library)
    }

    /// Whether this header is the toolchain's own.
    pub(super) fn contains(&self, path: &Path) -> bool {
        if self.trees.iter().any(|tree| path.starts_with(tree)) {
            return true;
        }
        self.of_c_library
            .iter()
            .any(|directory| path.parent() == Some(directory))
            && has_name_of_c_header(path)
    }
}

/// Whether the file is named like a header of the C library.
fn has_name_of_c_header(path: &Path) -> bool {
    let stem = path
        .file_name()
        .and_then(|name| name.to_str()?.strip_suffix(".h"));
    C_LIBRARY_HEADERS
        .split_ascii_whitespace()
        .any(|listed| Some(listed) == stem)
}

/// The C++ library keeps its directories below `include/c++`, except with MSVC and on a few
/// distributions.
fn is_of_cpp_library(directory: &Path) -> bool {
    directory
        .ancestors()
        .any(|path| path.ends_with("c++") && is_in_include_directory(path))
        || (directory.join("cmath").is_file() && has_any(directory, &CPP_LIBRARY_MARKS))
}

/// The Windows SDK has a directory that holds nothing but the C library.
fn is_of_microsofts_c_library(directory: &Path) -> bool {
    directory.ends_with("ucrt") && directory.join("corecrt.h").is_file()
}

/// Whether the path is `include/NAME` or `include/TRIPLE/NAME`.
fn is_in_include_directory(path: &Path) -> bool {
    path.ancestors()
        .skip(1)
        .take(2)
        .any(|directory| directory.ends_with("include"))
}

/// Whether the directory has one of these files.
fn has_any(directory: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| directory.join(file).is_file())
}
