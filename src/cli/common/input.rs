//! A file named on the command line, mapped so that its size costs no memory.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use memmap2::Mmap;
use object::FileKind;
use object::read::archive::ArchiveFile;

use crate::bundle::{self, Bundle, BundleError};
use crate::cli::failure::Failure;
use crate::cli::ui::output::Output;

/// A stream has to be held in memory, and may have no end.
const STREAM_LIMIT: u64 = 1 << 30;

/// At a few gigabytes a second, a scan touches some ten megabytes in this time.
const RELEASE_INTERVAL: Duration = Duration::from_millis(2);

enum Contents {
    Mapped(Mmap),
    Read(Vec<u8>),
}

impl Contents {
    /// Runs `read`, and meanwhile hands back the pages that it has touched, which would otherwise
    /// all stay resident.
    ///
    /// This goes by time and not by bundle, since a search through other data touches pages too.
    fn releasing(&self, read: impl FnOnce()) {
        let (reading, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            if let Self::Mapped(map) = self {
                // Without this thread the result is the same.
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    while ended.recv_timeout(RELEASE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                        release(map);
                    }
                });
            }
            read();
            drop(reading);
        });
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn release(map: &Mmap) {
    #[cfg(unix)]
    #[expect(unsafe_code)]
    // SAFETY: the mapping is shared and read-only, so a page that is touched again comes back with
    // the same bytes.
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

/// A file, and what went wrong in reading it.
pub(crate) struct Input<'a> {
    path: &'a Path,
    contents: Contents,
    output: &'a Output,
    errors: Vec<String>,
}

impl<'a> Input<'a> {
    /// A file that cannot be opened has an error and no bundles, so that the other files are still
    /// read.
    pub(crate) fn open(path: &'a Path, output: &'a Output) -> Self {
        let mut input = Self {
            path,
            contents: Contents::Read(Vec::new()),
            output,
            errors: Vec::new(),
        };
        match load(path) {
            Ok(contents) => input.contents = contents,
            Err(error) => input.fail(format_args!("cannot read it: {error}")),
        }
        input
    }

    /// Calls `visit` with each bundle and its number, counted from 1. Errors are printed and kept.
    pub(crate) fn each_bundle(
        &mut self,
        mut visit: impl FnMut(usize, &Bundle<'_>) -> Result<(), BundleError>,
    ) {
        let mut errors = Vec::new();
        let mut number = 0;
        self.contents.releasing(|| {
            for found in bundle::scan(self.bytes()) {
                number += 1;
                errors.extend(match found {
                    Ok(bundle) => visit(number, &bundle)
                        .err()
                        .map(|error| format!("bundle {number} at {:#x}: {error}", bundle.offset())),
                    Err(error) => Some(error.to_string()),
                });
            }
        });
        // An archive with no member is too short for `FileKind`.
        let is_known =
            FileKind::parse(self.bytes()).is_ok() || self.bytes() == object::archive::MAGIC;
        if number == 0 && self.errors.is_empty() && !is_known {
            errors.push(
                "it is not a bundle, a code object, an archive, or an ELF or PE/COFF file"
                    .to_owned(),
            );
        }
        for error in errors {
            self.fail(error);
        }
    }

    pub(crate) fn errors(&self) -> &[String] {
        &self.errors
    }

    /// Whether this is, or is an archive of, code for Windows.
    pub(crate) fn is_for_windows(&self) -> bool {
        let file = self.bytes();
        let is_windows = |bytes| FileKind::parse(bytes).is_ok_and(bundle::is_windows_code);
        let first_member = || {
            ArchiveFile::parse(file)
                .ok()?
                .members()
                .next()?
                .ok()?
                .data(file)
                .ok()
        };
        is_windows(file) || first_member().is_some_and(is_windows)
    }

    fn bytes(&self) -> &[u8] {
        match &self.contents {
            Contents::Mapped(map) => map,
            Contents::Read(bytes) => bytes,
        }
    }

    fn fail(&mut self, error: impl Display) {
        self.output
            .error(format_args!("{}: {error}", self.path.display()));
        self.errors.push(error.to_string());
    }
}

/// Ends a command with status 2 if any file had an error.
pub(crate) fn outcome(all_readable: bool) -> Result<(), Failure> {
    if all_readable {
        Ok(())
    } else {
        Err(Failure::input_reported())
    }
}

fn load(path: &Path) -> io::Result<Contents> {
    let file = File::open(path)?;
    if file.metadata()?.is_file() {
        #[expect(unsafe_code)]
        // SAFETY: this process never writes to an input. As with any linker, no other may while it
        // is being read.
        if let Ok(map) = unsafe { Mmap::map(&file) } {
            return Ok(Contents::Mapped(map));
        }
    }
    let mut bytes = Vec::new();
    if file.take(STREAM_LIMIT + 1).read_to_end(&mut bytes)? as u64 > STREAM_LIMIT {
        return Err(io::Error::other(
            "a stream may have 1 GiB at most; save it to a file first",
        ));
    }
    Ok(Contents::Read(bytes))
}
