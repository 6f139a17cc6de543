//! The three kinds of memory that a lane can address.

use super::wave::Wave;
use crate::Result;
use crate::memory::Memory;

/// Where the 4 GiB start that mean LDS in a flat address.
pub(crate) const LDS_APERTURE: u64 = 1 << 48;

/// Where the 4 GiB start that mean a lane's scratch memory in a flat address.
pub(crate) const SCRATCH_APERTURE: u64 = 2 << 48;

/// The last word of the buffer descriptor that a wave gets for its scratch memory.
pub(super) const SCRATCH_DESCRIPTOR_MARK: u32 = 0x5c7a_7c40;

#[derive(Clone, Copy)]
pub(super) enum Address {
    Global(u64),
    Lds(u32),
    Scratch { lane: usize, offset: u32 },
}

impl Address {
    pub(super) fn from_flat(address: u64, lane: usize) -> Self {
        let offset = address as u32;
        match address - u64::from(offset) {
            LDS_APERTURE => Self::Lds(offset),
            SCRATCH_APERTURE => Self::Scratch { lane, offset },
            _ => Self::Global(address),
        }
    }
}

/// The memory that the waves of a block share. Scratch memory belongs to each wave.
pub(super) struct Spaces<'a> {
    pub(super) global: &'a Memory,
    lds: Vec<u8>,
}

impl<'a> Spaces<'a> {
    pub(super) fn new(global: &'a Memory, lds_size: usize) -> Self {
        // With a pattern, reading what was never written shows in the result.
        let lds = vec![0xa5; lds_size];
        Self { global, lds }
    }

    /// Reads up to 128 bits.
    pub(super) fn read(&mut self, wave: &mut Wave, address: Address, width: u32) -> Result<u128> {
        let size = width as usize / 8;
        Ok(match address {
            Address::Global(address) => from_bytes(&self.global.read(address, size)?),
            Address::Lds(offset) => from_bytes(within(&mut self.lds, offset, size)?),
            Address::Scratch { lane, offset } => {
                from_bytes(within(&mut wave.scratch[lane], offset, size)?)
            }
        })
    }

    /// Writes the low `width` bits of `value`.
    pub(super) fn write(
        &mut self,
        wave: &mut Wave,
        address: Address,
        width: u32,
        value: u128,
    ) -> Result {
        let bytes = &value.to_le_bytes()[..width as usize / 8];
        let (space, offset) = match address {
            Address::Global(address) => return self.global.write(address, bytes),
            Address::Lds(offset) => (&mut self.lds, offset),
            Address::Scratch { lane, offset } => (&mut wave.scratch[lane], offset),
        };
        within(space, offset, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }
}

fn within(space: &mut [u8], offset: u32, size: usize) -> Result<&mut [u8]> {
    let (start, limit) = (offset as usize, space.len());
    space
        .get_mut(start..start + size)
        .ok_or_else(|| format!("the LDS or scratch address {start:#x} is beyond {limit:#x}").into())
}

/// The number in up to 16 little-endian bytes.
pub(super) fn from_bytes(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(padded)
}
