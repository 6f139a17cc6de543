//! A queue of AQL packets, which is how a program gives work to a GPU.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::Result;
use crate::gpu::Gpu;
use crate::memory::Memory;

const PACKET_SIZE: u64 = 64;

// A packet's first byte is its type.
const VENDOR_SPECIFIC: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;

/// The third byte of AMD's packet that waits for a signal to have some value.
const BARRIER_VALUE: u8 = 2;

/// Where a packet has the signal that reports its completion.
const COMPLETION_SIGNAL: u64 = 56;

// These are the offsets of a signal's fields.
const SIGNAL_VALUE: u64 = 8;
const SIGNAL_START_TIME: u64 = 32;
const SIGNAL_END_TIME: u64 = 40;

/// A ring of packets in the program's memory.
pub(super) struct Queue {
    pub(super) gpu: Gpu,
    pub(super) ring: u64,
    pub(super) ring_size: u64,
    /// The address of the count of packets that are done.
    pub(super) read_index: u64,
}

pub(super) struct Packet {
    pub(super) address: u64,
    kind: u8,
}

impl Packet {
    pub(super) fn is_dispatch(&self) -> bool {
        self.kind == DISPATCH
    }
}

impl Queue {
    /// The next packet, if there is one and it waits for nothing.
    pub(super) fn ready_packet(&self, memory: &Memory) -> Result<Option<Packet>> {
        let index = memory.read_u64(self.read_index)?;
        let address = self.ring + index * PACKET_SIZE % self.ring_size;
        let [kind, _, vendor_format, _] = memory.read_u32(address)?.to_le_bytes();
        let is_ready = match kind {
            INVALID => false,
            BARRIER_AND => are_dependencies_done(address, memory)?,
            VENDOR_SPECIFIC if vendor_format == BARRIER_VALUE => is_value_reached(address, memory)?,
            _ => true,
        };
        Ok(is_ready.then_some(Packet { address, kind }))
    }

    /// Frees the packet's slot, and then tells the program that it is done.
    pub(super) fn complete(&self, packet: &Packet, memory: &Memory) -> Result {
        let signal = memory.read_u64(packet.address + COMPLETION_SIGNAL)?;
        memory.write(packet.address, &[INVALID, 0])?;
        memory.write_u64(self.read_index, memory.read_u64(self.read_index)? + 1)?;
        if signal == 0 {
            return Ok(());
        }
        memory.write_u64(signal + SIGNAL_START_TIME, clock()?)?;
        memory.write_u64(signal + SIGNAL_END_TIME, clock()?)?;
        let value = memory.read_u64(signal + SIGNAL_VALUE)?;
        memory.write_u64(signal + SIGNAL_VALUE, value.wrapping_sub(1))
    }
}

/// The time of the GPU and of the system, in nanoseconds.
pub(super) fn clock() -> Result<u64> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?;
    Ok(now.as_nanos().try_into()?)
}

/// Whether each of the five signals that a barrier can name is absent or has reached 0.
fn are_dependencies_done(packet: u64, memory: &Memory) -> Result<bool> {
    for slot in 1..=5 {
        let signal = memory.read_u64(packet + 8 * slot)?;
        if signal != 0 && memory.read_u64(signal + SIGNAL_VALUE)? != 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_value_reached(packet: u64, memory: &Memory) -> Result<bool> {
    let signal = memory.read_u64(packet + 8)?;
    if signal == 0 {
        return Ok(true);
    }
    let wanted = memory.read_u64(packet + 16)?.cast_signed();
    let mask = memory.read_u64(packet + 24)?;
    let condition = memory.read_u32(packet + 32)?;
    let value = (memory.read_u64(signal + SIGNAL_VALUE)? & mask).cast_signed();
    Ok(match condition {
        0 => value == wanted,
        1 => value != wanted,
        2 => value < wanted,
        _ => value >= wanted,
    })
}
