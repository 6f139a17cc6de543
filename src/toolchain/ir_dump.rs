//! Having a compile write its unoptimised LLVM IR on its way.

use std::path::{Path, PathBuf};

use crate::sys::fs;

/// The arguments for clang's front end with which it writes the IR into a new `directory`, as that
/// is before the first pass of the optimiser.
///
/// The order in which values are used can decide the machine code, so the IR must show it. LLVM has
/// the option for that from release 22.
pub(crate) fn arguments(directory: &Path) -> Vec<String> {
    let mut arguments = Vec::new();
    for option in [
        "-print-before-pass-number=1",
        "-print-module-scope",
        "-preserve-ll-uselistorder",
        &format!("-ir-dump-directory={}", fs::text(directory)),
    ] {
        arguments.extend(["-mllvm".to_owned(), option.to_owned()]);
    }
    arguments
}

/// The file that such a compile wrote. There is none if it wrote several, as it does when the user
/// asks LLVM for other dumps too.
pub(crate) fn file_in(directory: &Path) -> Option<PathBuf> {
    let entries: Vec<_> = std::fs::read_dir(directory).ok()?.flatten().collect();
    let [only] = &entries[..] else {
        return None;
    };
    Some(only.path())
}
