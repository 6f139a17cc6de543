//! The memory of a child process. A pretend GPU has the same addresses as its program.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::Result;

/// Reads and writes another process's memory. Numbers are little-endian.
pub(crate) struct Memory(File);

impl Memory {
    /// Opens the memory of a child that has started its program.
    pub(crate) fn of_process(id: u32) -> Result<Self> {
        let path = format!("/proc/{id}/mem");
        match File::options().read(true).write(true).open(&path) {
            Ok(file) => Ok(Self(file)),
            Err(error) => Err(format!("cannot open {path}: {error}").into()),
        }
    }

    pub(crate) fn read(&self, address: u64, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        match self.0.read_exact_at(&mut bytes, address) {
            Ok(()) => Ok(bytes),
            Err(_) => Err(format!("cannot read {size} bytes at {address:#x}").into()),
        }
    }

    pub(crate) fn write(&self, address: u64, bytes: &[u8]) -> Result {
        match self.0.write_all_at(bytes, address) {
            Ok(()) => Ok(()),
            Err(_) => Err(format!("cannot write {} bytes at {address:#x}", bytes.len()).into()),
        }
    }

    pub(crate) fn read_u16(&self, address: u64) -> Result<u16> {
        Ok(u16::from_le_bytes(self.read(address, 2)?[..].try_into()?))
    }

    pub(crate) fn read_u32(&self, address: u64) -> Result<u32> {
        Ok(u32::from_le_bytes(self.read(address, 4)?[..].try_into()?))
    }

    pub(crate) fn read_u64(&self, address: u64) -> Result<u64> {
        Ok(u64::from_le_bytes(self.read(address, 8)?[..].try_into()?))
    }

    pub(crate) fn write_u32(&self, address: u64, value: u32) -> Result {
        self.write(address, &value.to_le_bytes())
    }

    pub(crate) fn write_u64(&self, address: u64, value: u64) -> Result {
        self.write(address, &value.to_le_bytes())
    }
}

/// The text before the first zero byte.
pub(crate) fn c_string(bytes: &[u8]) -> Result<String> {
    let text = std::ffi::CStr::from_bytes_until_nul(bytes)?;
    Ok(text.to_str()?.to_owned())
}
