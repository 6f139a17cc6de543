//! A file named on the command line, and the bundles in it.

use std::path::Path;

use object::FileKind;
use object::read::archive::ArchiveFile;

use super::file_contents::FileContents;
use super::kpack_files::KpackFiles;
use crate::bundle::{self, Bundle, BundleError, KpackArchive};
use crate::cli::ui::console::Console;
use crate::path_text::PathText;

/// A file, and what went wrong in reading it.
pub(crate) struct InputFile<'a> {
    path: &'a Path,
    contents: FileContents,
    console: &'a Console,
    /// These have been printed already.
    errors: Vec<String>,
}

impl<'a> InputFile<'a> {
    /// Opens the file. One that cannot be opened has an error and no bundles, so that a command
    /// goes on to its other files.
    pub(crate) fn open(path: &'a Path, console: &'a Console) -> Self {
        let mut input = Self {
            path,
            contents: FileContents::InMemory(Vec::new()),
            console,
            errors: Vec::new(),
        };
        match FileContents::load(path) {
            Ok(contents) => input.contents = contents,
            Err(error) => input.report_error(format!("cannot read it: {error}")),
        }
        input
    }

    /// Calls `visit` with each bundle and its number, counted from 1. Errors are printed and kept.
    pub(crate) fn for_each_bundle(
        &mut self,
        mut visit: impl FnMut(usize, &Bundle<'_>) -> Result<(), BundleError>,
    ) {
        self.for_each_bundle_in_bytes(|number, bundle, _| visit(number, bundle));
    }

    /// The same, and `visit` also gets the bytes of the whole file.
    pub(crate) fn for_each_bundle_in_bytes(
        &mut self,
        mut visit: impl FnMut(usize, &Bundle<'_>, &[u8]) -> Result<(), BundleError>,
    ) {
        let mut errors = Vec::new();
        let mut number = 0;
        self.contents.read_releasing_pages(|bytes| {
            for found in bundle::scan(bytes) {
                number += 1;
                match found {
                    Ok(bundle) => {
                        if let Err(error) = visit(number, &bundle, bytes) {
                            let offset = bundle.offset();
                            errors.push(format!("bundle {number} at {offset:#x}: {error}"));
                        }
                    }
                    Err(error) => errors.push(error.to_string()),
                }
            }
        });
        match KpackFiles::of_file(self.path, self.contents.bytes()) {
            Ok(archives) => {
                for key in &archives.keys {
                    number += 1;
                    let visited = archives
                        .bundle(key)
                        .and_then(|bundle| visit(number, &bundle, self.contents.bytes()));
                    if let Err(error) = visited {
                        errors.push(format!("in the kpack entry {key}: {error}"));
                    }
                    errors.extend(archives.dead_ends(key));
                }
            }
            Err(error) => errors.push(error),
        }
        if number == 0 && self.errors.is_empty() && !has_known_format(self.contents.bytes()) {
            let error = "it is not a bundle, a code object, an archive, or an ELF or PE/COFF file";
            errors.push(error.to_owned());
        }
        for error in errors {
            self.report_error(error);
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.contents.bytes()
    }

    pub(crate) fn errors(&self) -> &[String] {
        &self.errors
    }

    /// Whether this is code for Windows, or an archive of such code.
    pub(crate) fn is_for_windows(&self) -> bool {
        let bytes = self.contents.bytes();
        is_windows_code(bytes) || first_archive_member(bytes).is_some_and(is_windows_code)
    }

    /// Prints an error and keeps it.
    fn report_error(&mut self, error: String) {
        self.console
            .error(format_args!("{}: {error}", self.path.native()));
        self.errors.push(error);
    }
}

/// Whether this is an object, an archive, a library or an executable.
fn has_known_format(bytes: &[u8]) -> bool {
    FileKind::parse(bytes).is_ok() || bundle::is_archive(bytes) || KpackArchive::is_one(bytes)
}

fn is_windows_code(bytes: &[u8]) -> bool {
    FileKind::parse(bytes).is_ok_and(bundle::is_windows_code)
}

/// The contents of the first member, if `bytes` is an archive that has one.
fn first_archive_member(bytes: &[u8]) -> Option<&[u8]> {
    let archive = ArchiveFile::parse(bytes).ok()?;
    let member = archive.members().next()?.ok()?;
    member.data(bytes).ok()
}
