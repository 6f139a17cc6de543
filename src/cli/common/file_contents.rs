//! The bytes of an input file, held so that a large file costs little memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use memmap2::Mmap;

/// The most that is read from a pipe, which has to be held in memory and may have no end.
const STREAM_LIMIT: u64 = 1 << 30;

/// How often pages are released. At a few gigabytes a second, a scan touches some ten megabytes in
/// this time.
const RELEASE_INTERVAL: Duration = Duration::from_millis(2);

/// The bytes of a file.
pub(super) enum FileContents {
    Mapped(Mmap),
    /// The file cannot be mapped, as a pipe cannot, and so it was read.
    InMemory(Vec<u8>),
}

impl FileContents {
    pub(super) fn load(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            #[expect(unsafe_code)]
            // SAFETY: this process never writes to an input. As with any linker, no other process
            // may do so while the file is being read.
            if let Ok(map) = unsafe { Mmap::map(&file) } {
                return Ok(Self::Mapped(map));
            }
        }
        let mut bytes = Vec::new();
        file.take(STREAM_LIMIT + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > STREAM_LIMIT {
            return Err(io::Error::other(
                "a stream may have 1 GiB at most; save it to a file first",
            ));
        }
        Ok(Self::InMemory(bytes))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::InMemory(bytes) => bytes,
        }
    }

    /// Calls `read` with the bytes. Meanwhile a thread releases the pages that `read` has touched,
    /// which would otherwise all stay resident.
    ///
    /// Releasing them after each bundle would need no thread, but is not enough. Bundles may be
    /// embedded in any data, so one step of a scan may search hundreds of megabytes before it
    /// returns.
    pub(super) fn read_releasing_pages<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let Self::Mapped(map) = self else {
            return read(self.bytes());
        };
        thread::scope(|scope| {
            // The thread ends when the sender is dropped, at the end of this closure.
            let (_sender, receiver) = mpsc::channel();
            // If no thread can be started, the result is the same and only takes more memory.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                release_pages_until_disconnected(map, &receiver);
            });
            read(map)
        })
    }
}

fn release_pages_until_disconnected(map: &Mmap, receiver: &Receiver<()>) {
    while receiver.recv_timeout(RELEASE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        release_pages(map);
    }
}

/// Takes all pages of the mapping out of this process's resident memory. Only Unix can do so.
#[cfg_attr(not(unix), expect(unused_variables))]
fn release_pages(map: &Mmap) {
    #[cfg(unix)]
    #[expect(unsafe_code)]
    // SAFETY: the mapping is shared and read-only, so a page that is touched again comes back with
    // the same bytes.
    let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}
