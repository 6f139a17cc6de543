//! Hashes this crate's own source into `HIPBUILD_SOURCE_HASH`, which is part of every cache key.
//!
//! A version number would have to be raised by hand with each fix, and does not change between two
//! commits.

use std::error::Error;
use std::path::Path;

/// All that decides what a build does.
const DIRECTORIES: [&str; 2] = ["src", "templates"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = blake3::Hasher::new();
    for directory in DIRECTORIES {
        println!("cargo::rerun-if-changed={directory}");
        for entry in walkdir::WalkDir::new(directory)
            .follow_links(true)
            .sort_by_file_name()
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                add_file(entry.path(), &mut hasher)?;
            }
        }
    }
    println!(
        "cargo::rustc-env=HIPBUILD_SOURCE_HASH={}",
        hasher.finalize()
    );
    Ok(())
}

fn add_file(path: &Path, hasher: &mut blake3::Hasher) -> std::io::Result<()> {
    hasher.update(blake3::hash(path.as_os_str().as_encoded_bytes()).as_bytes());
    hasher.update(blake3::hash(&std::fs::read(path)?).as_bytes());
    Ok(())
}
