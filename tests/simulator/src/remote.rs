//! Calling C functions in a child process, which runs `bin/call_server.rs`.
//!
//! HIP and the disassembler each bring an LLVM of their own, which cannot share a process. A crash
//! of the runtime, which some tests expect, also ends only the child.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};

use crate::Result;
use crate::memory::{Memory, c_string};

/// The program to give to [`Remote::start`].
pub(crate) const CALL_SERVER: &str = concat!(env!("OUT_DIR"), "/call-server");

const RTLD_NOW_AND_GLOBAL: u64 = 0x102;
const PAGE_SIZE: u64 = 4096;

/// A running call server. It is killed when this is dropped.
pub(crate) struct Remote {
    child: Child,
    socket: BufReader<UnixStream>,
    pub(crate) memory: Memory,
}

impl Remote {
    /// Starts a command that runs [`CALL_SERVER`].
    pub(crate) fn start(mut command: Command) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = command.stdin(OwnedFd::from(theirs)).spawn()?;
        Ok(Self {
            memory: Memory::of_process(child.id())?,
            socket: BufReader::new(ours),
            child,
        })
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.child.id()
    }

    /// Loads a shared library, so that its functions can be called.
    pub(crate) fn load_library(&mut self, name: &str) -> Result {
        let address = self.store_text(name)?;
        if self.call("dlopen", &[address, RTLD_NOW_AND_GLOBAL])? != 0 {
            return Ok(());
        }
        let message = self.call("dlerror", &[])?;
        Err(self.text_at(message)?.into())
    }

    /// Calls a function. Of a result that is narrower than 64 bits, the upper bits mean nothing.
    pub(crate) fn call(&mut self, function: &str, arguments: &[u64]) -> Result<u64> {
        let mut request = function.to_owned();
        for argument in arguments {
            write!(request, " {argument}")?;
        }
        request.push('\n');
        self.socket.get_mut().write_all(request.as_bytes())?;

        let mut answer = String::new();
        if self.socket.read_line(&mut answer)? == 0 {
            return Err(format!("{function} ended the process: {}", self.child.wait()?).into());
        }
        Ok(answer.trim_end().parse()?)
    }

    /// Copies bytes to the start of a page in the child, where they stay, and returns the address.
    pub(crate) fn store(&mut self, bytes: &[u8]) -> Result<u64> {
        // HIP reads the first page of a bundle whole, however short the bundle is.
        let size = (bytes.len() as u64 + 1).next_multiple_of(PAGE_SIZE);
        let address = self.call("aligned_alloc", &[PAGE_SIZE, size])?;
        self.memory.write(address, bytes)?;
        Ok(address)
    }

    /// Stores a C string, and returns its address.
    pub(crate) fn store_text(&mut self, text: &str) -> Result<u64> {
        self.store(format!("{text}\0").as_bytes())
    }

    /// Reads a C string.
    pub(crate) fn text_at(&mut self, address: u64) -> Result<String> {
        let length = usize::try_from(self.call("strlen", &[address])?)?;
        c_string(&self.memory.read(address, length + 1)?)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        // Either call fails only if the child is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
