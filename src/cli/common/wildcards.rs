//! Wildcards in the names of input files. The shells of Windows leave those to each program.

use std::path::{Path, PathBuf};

/// The files that the arguments name, with the matches of each pattern in its place.
pub(crate) fn expand(arguments: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for argument in arguments {
        let matches = matches_of(argument);
        if matches.is_empty() {
            // If it is no file either, the command says so under the name that the user gave.
            files.push(argument.clone());
        }
        files.extend(matches);
    }
    files
}

/// The files that match a pattern, sorted. The name of an existing file is never a pattern.
fn matches_of(argument: &Path) -> Vec<PathBuf> {
    if !argument.exists()
        && let Some(pattern) = argument.to_str()
        && pattern.contains(['*', '?'])
        && let Ok(paths) = glob::glob(pattern)
    {
        return paths.flatten().collect();
    }
    Vec::new()
}
