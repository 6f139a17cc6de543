//! `extract`: each image of a file as a file of its own.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::common::input::InputFile;
use super::error::CommandError;
use super::ui::bundles::kind_name;
use super::ui::console::Console;
use crate::bundle::{Bundle, Entry, EntryKind};
use crate::path_text::PathText;

/// How many characters of an entry's ID go into a file name.
const NAME_LIMIT: usize = 100;

#[derive(Debug, clap::Args)]
pub(super) struct ExtractArguments {
    /// A bundle, code object, object, archive, shared library or executable
    file: PathBuf,
    /// The directory to write into, made if it is missing
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &ExtractArguments, console: &Console) -> Result<(), CommandError> {
    let mut input = InputFile::open(&arguments.file, console);
    let mut written = Vec::new();
    let mut write_result = Ok(());
    input.for_each_bundle(|number, bundle| {
        // After a failed write nothing more is written, but the scan goes on to report any damage.
        if write_result.is_ok() {
            write_result = extract_bundle(number, bundle, arguments, &mut written, console);
        }
        Ok(())
    });
    if arguments.json {
        console.print_json(json!({ "files": written, "errors": input.errors() }));
    }
    write_result?;
    if !input.errors().is_empty() {
        return Err(CommandError::bad_input_already_printed());
    }
    if written.is_empty() {
        let file = arguments.file.native();
        return Err(CommandError::failed(format!("{file} has no device code")));
    }
    Ok(())
}

/// Writes a file for each entry with device code, and adds its JSON description to `written`.
fn extract_bundle(
    number: usize,
    bundle: &Bundle<'_>,
    arguments: &ExtractArguments,
    written: &mut Vec<Value>,
    console: &Console,
) -> Result<(), CommandError> {
    // The stems are compared in lower case, since a file system may ignore case.
    let mut used_stems = HashSet::new();
    for (index, entry) in bundle.entries().enumerate() {
        if entry.kind() == EntryKind::Host {
            continue;
        }
        let mut stem = format!("{number}-{}", safe_name(&entry));
        if !used_stems.insert(stem.to_lowercase()) {
            stem = format!("{stem}.{index}");
        }
        let path = arguments
            .out_dir
            .join(format!("{stem}.{}", extension(&entry)));
        if let Err(error) = replace_file(&arguments.out_dir, &path, entry.bytes()) {
            let path = path.native();
            return Err(CommandError::failed(format!(
                "cannot write {path}: {error}"
            )));
        }
        if !arguments.json {
            console.print(path.native());
        }
        written.push(json!({
            "path": path.to_string_lossy(),
            "bundle": number,
            "id": entry.id(),
            "kind": kind_name(entry.kind()),
            "size": entry.bytes().len(),
        }));
    }
    Ok(())
}

/// The target, or else the ID, with `_` for each character that a file system might read as part
/// of a path.
fn safe_name(entry: &Entry<'_>) -> String {
    let name = match entry.target() {
        Some(target) => target.to_string(),
        None => entry.id().to_owned(),
    };
    name.chars().take(NAME_LIMIT).map(safe_character).collect()
}

fn safe_character(character: char) -> char {
    if character.is_ascii_alphanumeric() || matches!(character, '-' | '+') {
        character
    } else {
        '_'
    }
}

fn extension(entry: &Entry<'_>) -> &'static str {
    match entry.kind() {
        EntryKind::CodeObject => "hsaco",
        EntryKind::Unlinked if entry.bytes().starts_with(b"BC") => "bc",
        EntryKind::Unlinked => "o",
        EntryKind::SpirV => "spv",
        EntryKind::Host | EntryKind::Other => "bin",
    }
}

/// Writes a new file at `path`, and first makes its `directory` if that is missing.
///
/// An old file is removed and not overwritten, since it may be a link to elsewhere or the mapped
/// input itself.
fn replace_file(directory: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    if let Err(error) = fs::remove_file(path)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(error);
    }
    File::create_new(path)?.write_all(bytes)
}
