//! A kernel launch, and the registers with which each of its waves starts.
//!
//! The layouts are those of "Kernel Descriptor" and "Initial Kernel Execution State" in LLVM's
//! AMDGPU guide, and of HSA's kernel dispatch packet.

use super::operand::{EXEC, FIRST_TRAP_REGISTER, Operand};
use super::space::SCRATCH_DESCRIPTOR_MARK;
use super::wave::Wave;
use crate::Result;
use crate::gpu::Gpu;
use crate::memory::Memory;

/// A place or a size along the axes x, y and z.
type Axes = [u32; 3];

/// The bit of a kernel's properties that asks for waves of 32 lanes.
const WAVE32: u16 = 1 << 10;

pub(super) struct Dispatch<'a> {
    gpu: &'a Gpu,
    block_size: Axes,
    /// The size of the grid in threads, which need not be a whole number of blocks.
    grid_size: Axes,
    scratch_size: u32,
    pub(super) lds_size: usize,
    packet: u64,
    arguments: u64,
    entry: u64,
    /// The descriptor's `compute_pgm_rsrc2`.
    resources: u32,
    /// The descriptor's `kernel_code_properties`.
    properties: u16,
}

impl<'a> Dispatch<'a> {
    pub(super) fn read(gpu: &'a Gpu, packet: u64, memory: &Memory) -> Result<Self> {
        let (mut block_size, mut grid_size) = ([0; 3], [0; 3]);
        for axis in 0..3 {
            block_size[axis] = memory.read_u16(packet + 4 + 2 * axis as u64)?.into();
            grid_size[axis] = memory.read_u32(packet + 12 + 4 * axis as u64)?;
        }
        let descriptor = memory.read_u64(packet + 32)?;
        Ok(Self {
            gpu,
            block_size,
            grid_size,
            scratch_size: memory.read_u32(packet + 24)?,
            lds_size: memory.read_u32(packet + 28)? as usize,
            packet,
            arguments: memory.read_u64(packet + 40)?,
            entry: descriptor.wrapping_add(memory.read_u64(descriptor + 16)?),
            resources: memory.read_u32(descriptor + 52)?,
            properties: memory.read_u16(descriptor + 56)?,
        })
    }

    pub(super) fn wave_size(&self) -> usize {
        if self.properties & WAVE32 == 0 {
            64
        } else {
            32
        }
    }

    pub(super) fn blocks(&self) -> Vec<Axes> {
        places_within([0, 1, 2].map(|axis| self.grid_size[axis].div_ceil(self.block_size[axis])))
    }

    /// The waves of a block, ready to run.
    pub(super) fn waves_of(&self, block: Axes) -> Vec<Wave> {
        let mut size = self.block_size;
        for axis in 0..3 {
            size[axis] = size[axis].min(self.grid_size[axis] - block[axis] * size[axis]);
        }
        let mut waves = Vec::new();
        for (index, threads) in (0..).zip(places_within(size).chunks(self.wave_size())) {
            let scratch_size = self.scratch_size as usize;
            let mut wave = Wave::new(self.gpu.major, self.wave_size(), self.entry, scratch_size);
            wave.write(wave.lane_mask(EXEC), 0, (1 << threads.len()) - 1);
            self.set_user_registers(&mut wave);
            self.set_block_ids(&mut wave, block, index);
            self.set_thread_ids(&mut wave, threads);
            waves.push(wave);
        }
        waves
    }

    /// Fills the first scalar registers with what the low bits of the properties ask for.
    fn set_user_registers(&self, wave: &mut Wave) {
        let (queue, dispatch_id, flat_scratch) = (0, 0, 0);
        let values_and_sizes: [(u128, usize); 7] = [
            (u128::from(SCRATCH_DESCRIPTOR_MARK) << 96, 4),
            (self.packet.into(), 2),
            (queue, 2),
            (self.arguments.into(), 2),
            (dispatch_id, 2),
            (flat_scratch, 2),
            (self.scratch_size.into(), 1),
        ];
        let mut next = 0;
        for (bit, (value, size)) in values_and_sizes.into_iter().enumerate() {
            if self.properties >> bit & 1 == 1 {
                wave.write(Operand::scalar(next, size), 0, value);
                next += size;
            }
        }
    }

    fn set_block_ids(&self, wave: &mut Wave, [x, y, z]: Axes, wave_index: u32) {
        if self.gpu.major >= 12 {
            for (register, value) in [(7, y | z << 16), (8, wave_index << 25), (9, x)] {
                wave.scalars[FIRST_TRAP_REGISTER + register] = value;
            }
            return;
        }
        // Each follows the user's registers if its bit is set.
        let (block_info, scratch_offset) = (0, 0);
        let mut next = (self.resources >> 1 & 31) as usize;
        for (bit, value) in [
            (7, x),
            (8, y),
            (9, z),
            (10, block_info),
            (0, scratch_offset),
        ] {
            if self.resources >> bit & 1 == 1 {
                wave.scalars[next] = value;
                next += 1;
            }
        }
    }

    fn set_thread_ids(&self, wave: &mut Wave, threads: &[Axes]) {
        let axes_in_use = (self.resources >> 11 & 3) as usize + 1;
        for (lane, thread) in threads.iter().enumerate() {
            wave.vectors[0][lane] = 0;
            for (axis, &id) in thread.iter().enumerate().take(axes_in_use) {
                if self.gpu.packs_thread_ids() {
                    wave.vectors[0][lane] |= id << (10 * axis);
                } else {
                    wave.vectors[axis][lane] = id;
                }
            }
        }
    }
}

/// Every place in a box of this size, with x changing fastest.
fn places_within([width, height, depth]: Axes) -> Vec<Axes> {
    let mut places = Vec::new();
    for z in 0..depth {
        for y in 0..height {
            places.extend((0..width).map(|x| [x, y, z]));
        }
    }
    places
}
