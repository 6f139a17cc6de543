//! Hashes this crate's own source into `HIPBUILD_SOURCE_HASH`, which is part of every cache key.
//!
//! The version number would not do: it does not change between two commits, so someone would have
//! to raise it by hand with each fix.

use std::error::Error;
use std::path::Path;

use walkdir::WalkDir;

/// The directories whose files decide what a build does.
const DIRECTORIES: [&str; 2] = ["src", "templates"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = blake3::Hasher::new();
    for directory in DIRECTORIES {
        println!("cargo::rerun-if-changed={directory}");
        let entries = WalkDir::new(directory)
            .follow_links(true)
            .sort_by_file_name();
        for entry in entries {
            let entry = entry?;
            if entry.file_type().is_file() {
                add_file(entry.path(), &mut hasher)?;
            }
        }
    }
    let hash = hasher.finalize();
    println!("cargo::rustc-env=HIPBUILD_SOURCE_HASH={hash}");
    Ok(())
}

/// Adds a file's path and its content. Each is hashed by itself first, so that it is always clear
/// where one ends and the next starts.
fn add_file(path: &Path, hasher: &mut blake3::Hasher) -> std::io::Result<()> {
    let path_hash = blake3::hash(path.as_os_str().as_encoded_bytes());
    let content_hash = blake3::hash(&std::fs::read(path)?);
    hasher.update(path_hash.as_bytes());
    hasher.update(content_hash.as_bytes());
    Ok(())
}
