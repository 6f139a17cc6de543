//! Which headers are the toolchain's own.
//!
//! Those are trusted: they are not searched for `.incbin`, the clock or a computed `__has_include`, and only they may
//! enter a PCH. A header that is missing here counts as the user's, which only costs time.

use std::path::{Path, PathBuf};

/// A folder is the C library's if it has one of these. Debian keeps `bits` in a second folder, for each machine.
const C_LIBRARY_MARKS: [&str; 2] = ["stdio.h", "bits/types.h"];

/// A folder with `cmath` is the C++ library's if it has one of these, of libstdc++, libc++ and MSVC.
const CPP_LIBRARY_MARKS: [&str; 3] = ["bits/stl_algo.h", "__config", "yvals_core.h"];

/// The folders below a C library's own, in which it keeps more of its headers.
const C_LIBRARY_FOLDERS: [&str; 6] = ["asm", "asm-generic", "bits", "gnu", "linux", "sys"];

/// The headers of ISO C and POSIX, and those of glibc and musl that they or the C++ library include, without `.h`.
const C_LIBRARY_HEADERS: &str = "aio alloca assert byteswap complex cpio ctype dirent dlfcn elf endian err errno \
    execinfo fcntl features features-time64 fenv float fmtmsg fnmatch ftw getopt glob grp iconv inttypes iso646 \
    langinfo libgen libintl limits link locale malloc math memory monetary mqueue netdb nl_types poll pthread pwd \
    regex sched search semaphore setjmp signal spawn stdalign stdarg stdbit stdbool stdc-predef stddef stdint stdio \
    stdlib stdnoreturn string strings syscall syslog tar termios tgmath threads time uchar ucontext ulimit unistd \
    utime utmpx wchar wctype wordexp xlocale";

/// Where the toolchain's own headers are. A library that is installed beside them, such as rocPRIM, is not among them.
#[derive(Debug)]
pub(super) struct ToolchainHeaders {
    /// Folders in which everything is the toolchain's.
    trees: Vec<PathBuf>,
    /// Folders such as `/usr/include`, which the C library shares with others.
    of_c_library: Vec<PathBuf>,
}

impl ToolchainHeaders {
    /// Looks through the folders that the compiler searches by itself. `trees` are known to be the toolchain's.
    pub(super) fn find(default_folders: &[PathBuf], trees: Vec<PathBuf>) -> Self {
        let mut headers = Self { trees, of_c_library: Vec::new() };
        for folder in default_folders {
            if is_of_cpp_library(folder) || is_of_microsofts_c_library(folder) {
                headers.trees.push(folder.clone());
            } else if has_any(folder, &C_LIBRARY_MARKS) {
                headers.of_c_library.push(folder.clone());
                headers.trees.extend(C_LIBRARY_FOLDERS.map(|name| folder.join(name)));
            }
        }
        headers
    }

    pub(super) fn contains(&self, path: &Path) -> bool {
        if self.trees.iter().any(|tree| path.starts_with(tree)) {
            return true;
        }
        self.of_c_library.iter().any(|folder| path.parent() == Some(folder)) && has_name_of_c_header(path)
    }
}

fn has_name_of_c_header(path: &Path) -> bool {
    let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".h"));
    C_LIBRARY_HEADERS.split_ascii_whitespace().any(|listed| Some(listed) == stem)
}

/// The C++ library keeps its folders below `include/c++`, except with MSVC and on a few distributions.
fn is_of_cpp_library(folder: &Path) -> bool {
    folder.ancestors().any(|path| path.ends_with("c++") && is_in_include_folder(path))
        || (folder.join("cmath").is_file() && has_any(folder, &CPP_LIBRARY_MARKS))
}

/// The Windows SDK has a folder that holds nothing but the C library.
fn is_of_microsofts_c_library(folder: &Path) -> bool {
    folder.ends_with("ucrt") && folder.join("corecrt.h").is_file()
}

/// Whether the path is `include/NAME` or `include/TRIPLE/NAME`.
fn is_in_include_folder(path: &Path) -> bool {
    path.ancestors().skip(1).take(2).any(|folder| folder.ends_with("include"))
}

fn has_any(folder: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| folder.join(file).is_file())
}
