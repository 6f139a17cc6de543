//! `extract`: each image of a file as a file of its own.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::bundle::{Entry, EntryKind};
use crate::cli::common::input::{self, Input};
use crate::cli::failure::Failure;
use crate::cli::ui::bundles::kind_name;
use crate::cli::ui::output::Output;

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// A bundle, code object, object, archive, shared library or executable
    file: PathBuf,
    /// The directory to write into, made if it is missing
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let mut input = Input::open(&arguments.file, output);
    let mut files = Vec::new();
    let mut failure = None;
    input.each_bundle(|number, bundle| {
        let mut taken = HashSet::new();
        for (index, entry) in bundle
            .entries()
            .enumerate()
            .filter(|(_, entry)| entry.kind() != EntryKind::Host)
        {
            if failure.is_some() {
                break;
            }
            let mut stem = format!("{number}-{}", safe_name(&entry));
            if !taken.insert(stem.to_lowercase()) {
                stem = format!("{stem}.{index}");
            }
            let path = arguments.out_dir.join(format!("{stem}.{}", suffix(&entry)));
            if let Err(error) =
                fs::create_dir_all(&arguments.out_dir).and_then(|()| replace(&path, entry.bytes()))
            {
                failure = Some(Failure::failed(format_args!(
                    "cannot write {}: {error}",
                    path.display()
                )));
                break;
            }
            if !arguments.json {
                output.print(path.display());
            }
            files.push(json!({
                "path": path.to_string_lossy(),
                "bundle": number,
                "id": entry.id(),
                "kind": kind_name(entry.kind()),
                "size": entry.bytes().len(),
            }));
        }
        Ok(())
    });
    if arguments.json {
        output.json(json!({ "files": files, "errors": input.errors() }));
    }
    failure.map_or(Ok(()), Err)?;
    input::outcome(input.errors().is_empty())?;
    if files.is_empty() {
        return Err(Failure::failed(format_args!(
            "{} has no device code",
            arguments.file.display()
        )));
    }
    Ok(())
}

/// The target, or else the ID, cut down to characters that no file system reads as a path.
fn safe_name(entry: &Entry<'_>) -> String {
    let name = entry
        .target()
        .map_or_else(|| entry.id().to_owned(), ToString::to_string);
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '+');
    name.chars()
        .take(100)
        .map(|letter| if is_safe(letter) { letter } else { '_' })
        .collect()
}

fn suffix(entry: &Entry<'_>) -> &'static str {
    match entry.kind() {
        EntryKind::CodeObject => "hsaco",
        EntryKind::Unlinked if entry.bytes().starts_with(b"BC") => "bc",
        EntryKind::Unlinked => "o",
        EntryKind::SpirV => "spv",
        EntryKind::Host | EntryKind::Other => "bin",
    }
}

/// Writes a new file in the place of any old one, which may be a link to elsewhere or the mapped
/// input itself.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => File::create_new(path)?.write_all(bytes),
    }
}
