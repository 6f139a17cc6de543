//! The stand-in for the amdgpu kernel driver, which serves one program from a thread of its parent.

mod ioctl;
mod queue;
mod topology;

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tempfile::TempDir;

use self::ioctl::DriverState;
use crate::Result;
use crate::gpu::Gpu;
use crate::interpreter::Interpreter;
use crate::memory::Memory;

/// A program tells a GPU of new packets by a write to memory, which we cannot see. So the queues
/// are checked this often.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// What becomes of a kernel launch.
#[derive(Clone, Copy)]
pub(crate) enum Dispatches {
    Interpret,
    Skip,
}

/// The files that a program's interposer reads, and the thread that answers it.
pub(crate) struct Driver {
    directory: TempDir,
    gpus: Vec<Gpu>,
    dispatches: Dispatches,
    listener: UnixListener,
    code_objects: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
    thread: Option<JoinHandle<Result>>,
}

impl Driver {
    pub(crate) fn new(gpus: &[Gpu], dispatches: Dispatches) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        topology::write(&directory.path().join("topology"), gpus)?;
        Ok(Self {
            listener: UnixListener::bind(socket_in(directory.path()))?,
            directory,
            gpus: gpus.to_vec(),
            dispatches,
            code_objects: mpsc::channel(),
            thread: None,
        })
    }

    /// The value of `SIMULATOR_DIR` for the program.
    pub(crate) fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// Starts to serve the program, which is a child of this process.
    pub(crate) fn serve(&mut self, process_id: u32) -> Result {
        let listener = self.listener.try_clone()?;
        let mut connection = Connection {
            memory: Memory::of_process(process_id)?,
            state: DriverState::new(self.gpus.clone()),
            interpreter: Interpreter::default(),
            dispatches: self.dispatches,
            code_objects: self.code_objects.0.clone(),
        };
        self.thread = Some(thread::spawn(move || {
            let (socket, _) = listener.accept()?;
            connection.serve(&socket)
        }));
        Ok(())
    }

    /// The code object that HIP gave to `ROCr` last, if it has given one since the last call.
    pub(crate) fn last_code_object(&self) -> Option<Vec<u8>> {
        self.code_objects.1.try_iter().last()
    }

    /// Waits for the thread once the program has ended, and returns the error that stopped it.
    pub(crate) fn finish(&mut self) -> Result {
        let Some(thread) = self.thread.take() else {
            return Ok(());
        };
        // If the program never used a GPU, the thread still waits for a connection.
        drop(UnixStream::connect(socket_in(self.directory())));
        thread.join().map_err(|_| "the driver's thread panicked")?
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // Whoever needed to know of an error has asked already.
        let _ = self.finish();
    }
}

fn socket_in(directory: &Path) -> PathBuf {
    directory.join("socket")
}

/// `struct request` of `interpose.c`.
enum Request {
    Ioctl { number: u64, argument: u64 },
    CodeObject { address: u64, size: usize },
}

impl Request {
    const SIZE: usize = 24;

    fn parse(bytes: &[u8; Self::SIZE]) -> Result<Self> {
        let kind = u64::from_le_bytes(bytes[..8].try_into()?);
        let address = u64::from_le_bytes(bytes[8..16].try_into()?);
        let number = u64::from_le_bytes(bytes[16..].try_into()?);
        if kind == 0 {
            let argument = address;
            return Ok(Self::Ioctl { number, argument });
        }
        let size = usize::try_from(number)?;
        Ok(Self::CodeObject { address, size })
    }
}

/// All that the driver's thread works with.
struct Connection {
    memory: Memory,
    state: DriverState,
    interpreter: Interpreter,
    dispatches: Dispatches,
    code_objects: Sender<Vec<u8>>,
}

impl Connection {
    /// Answers requests and runs packets until the program ends.
    fn serve(&mut self, mut socket: &UnixStream) -> Result {
        socket.set_read_timeout(Some(POLL_INTERVAL))?;
        loop {
            let mut bytes = [0; Request::SIZE];
            let result = match socket.read_exact(&mut bytes) {
                Ok(()) => self.answer(&Request::parse(&bytes)?, socket),
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.run_queues(),
                Err(_) => return Ok(()),
            };
            // A program's memory goes a moment before its socket does, and that is no fault.
            if result.is_err() && has_closed(socket) {
                return Ok(());
            }
            result?;
        }
    }

    fn answer(&mut self, request: &Request, mut socket: &UnixStream) -> Result {
        match *request {
            Request::Ioctl { number, argument } => {
                self.state.ioctl(number, argument, &self.memory)?;
            }
            Request::CodeObject { address, size } => {
                self.code_objects.send(self.memory.read(address, size)?)?;
            }
        }
        Ok(socket.write_all(&[0])?)
    }

    fn run_queues(&mut self) -> Result {
        for queue in self.state.queues.values() {
            while let Some(packet) = queue.ready_packet(&self.memory)? {
                if packet.is_dispatch() && matches!(self.dispatches, Dispatches::Interpret) {
                    self.interpreter
                        .dispatch(&queue.gpu, packet.address, &self.memory)?;
                }
                queue.complete(&packet, &self.memory)?;
            }
        }
        Ok(())
    }
}

/// Whether the program closes its socket within a short time.
fn has_closed(mut socket: &UnixStream) -> bool {
    let _ = socket.set_read_timeout(Some(Duration::from_millis(500)));
    match socket.read_to_end(&mut Vec::new()) {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}
