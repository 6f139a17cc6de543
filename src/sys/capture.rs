//! What a program prints, in bounded memory. It goes to a file, since a pipe can be held open by a
//! stray grandchild.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use super::fs::TempPath;
use crate::error::{Error, Result};

/// How much is kept of the start, and how much from the first error after that.
const START: u64 = 1 << 20;
const FROM_ERROR: u64 = 1 << 16;

/// What stands in place of the rest.
const CUT: &str = "\nwarning: the compiler printed more than 1 MiB, and the rest is not shown\n";

/// One output stream of one program.
pub(super) struct Capture(TempPath);

impl Capture {
    pub(super) fn new(directory: &Path) -> Self {
        Self(TempPath::file_in(directory, "txt"))
    }

    pub(super) fn open(&self) -> Result<File> {
        File::create(self.0.path()).map_err(|cause| Error::io("write", self.0.path(), &cause))
    }

    /// Sets a block aside, without which a program that fills the disk could not say so.
    pub(super) fn open_with_room(&self) -> Result<File> {
        let mut file = self.open()?;
        let reserved = file.write_all(&[0; 4096]).and_then(|()| file.rewind());
        reserved
            .map(|()| file)
            .map_err(|cause| Error::io("write", self.0.path(), &cause))
    }

    pub(super) fn text(&self) -> Result<String> {
        let bytes = File::open(self.0.path()).and_then(|file| excerpt(BufReader::new(file)));
        let bytes = bytes.map_err(|cause| Error::io("read", self.0.path(), &cause))?;
        Ok(String::from_utf8_lossy(&bytes)
            .trim_end_matches('\0')
            .to_owned())
    }
}

/// The start of the text, and the first error after it, which megabytes of warnings must not hide.
fn excerpt(mut text: impl BufRead) -> io::Result<Vec<u8>> {
    let (mut kept, mut line) = (Vec::new(), Vec::new());
    text.by_ref().take(START).read_to_end(&mut kept)?;
    text.by_ref()
        .take(FROM_ERROR)
        .read_until(b'\n', &mut kept)?;
    if !text.fill_buf()?.is_empty() {
        kept.extend_from_slice(CUT.as_bytes());
    }
    while text
        .by_ref()
        .take(FROM_ERROR)
        .read_until(b'\n', &mut line)?
        > 0
    {
        if String::from_utf8_lossy(&line).contains("error: ") {
            kept.push(b'\n');
            kept.append(&mut line);
            text.take(FROM_ERROR).read_to_end(&mut kept)?;
            break;
        }
        line.clear();
    }
    Ok(kept)
}
