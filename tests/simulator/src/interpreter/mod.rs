//! An interpreter for kernels of gfx9 to gfx12, with waves of 32 or 64 lanes.
//!
//! LLVM's disassembler decodes an instruction for the GPU's chip, and these modules give its text a
//! meaning. Blocks run one after another, and the waves of a block take turns at barriers.

#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "registers are bits, and the instructions cut and reinterpret them as `as` does"
)]

mod alu;
mod atomic;
mod decoder;
mod dispatch;
mod instruction;
mod lds;
mod load_store;
mod number;
mod operand;
mod scalar;
mod space;
mod vector;
mod wave;

use std::sync::Arc;

use self::decoder::Decoder;
use self::dispatch::Dispatch;
use self::instruction::{Action, Operation, Unit};
use self::space::Spaces;
pub(crate) use self::space::{LDS_APERTURE, SCRATCH_APERTURE};
use self::wave::{Wave, Write};
use crate::Result;
use crate::gpu::Gpu;
use crate::memory::Memory;

/// A wave that runs this many instructions without a barrier is taken to be in an endless loop.
const INSTRUCTION_LIMIT: u32 = 5_000_000;

/// Runs kernels.
#[derive(Default)]
pub(crate) struct Interpreter {
    /// It is started by the first dispatch, since many programs make none.
    decoder: Option<Decoder>,
}

/// Why a wave has stopped.
#[derive(PartialEq)]
enum Stop {
    AtBarrier,
    AtEnd,
}

impl Interpreter {
    /// Runs the kernel of the dispatch packet at `packet` to its end.
    pub(crate) fn dispatch(&mut self, gpu: &Gpu, packet: u64, memory: &Memory) -> Result {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            empty => empty.insert(Decoder::start()?),
        };
        let dispatch = Dispatch::read(gpu, packet, memory)?;
        decoder.begin_kernel(&gpu.chip, dispatch.wave_size())?;
        for block in dispatch.blocks() {
            run_block(dispatch.waves_of(block), dispatch.lds_size, memory, decoder)
                .map_err(|error| format!("{}: {error}", gpu.chip))?;
        }
        Ok(())
    }
}

fn run_block(
    mut waves: Vec<Wave>,
    lds_size: usize,
    memory: &Memory,
    decoder: &mut Decoder,
) -> Result {
    let mut spaces = Spaces::new(memory, lds_size);
    while !waves.is_empty() {
        let mut waiting = Vec::new();
        for mut wave in waves {
            if run_wave(&mut wave, &mut spaces, decoder)? == Stop::AtBarrier {
                waiting.push(wave);
            }
        }
        waves = waiting;
    }
    Ok(())
}

fn run_wave(wave: &mut Wave, spaces: &mut Spaces<'_>, decoder: &mut Decoder) -> Result<Stop> {
    for _ in 0..INSTRUCTION_LIMIT {
        let instruction = Arc::clone(decoder.instruction_at(wave.pc, spaces.global)?);
        wave.pc += instruction.size;
        match &instruction.action {
            Action::Nothing => {}
            Action::Barrier => return Ok(Stop::AtBarrier),
            Action::End => return Ok(Stop::AtEnd),
            Action::Operations(operations) => execute(operations, wave, spaces)
                .map_err(|error| format!("`{}`: {error}", instruction.text))?,
        }
    }
    Err(format!("a wave ran {INSTRUCTION_LIMIT} instructions with no barrier").into())
}

/// Runs the operations of one instruction. A dual instruction has two, which read the registers as
/// they were before it, so the writes are made last.
fn execute(operations: &[Operation], wave: &mut Wave, spaces: &mut Spaces<'_>) -> Result {
    let mut writes: Vec<Write> = Vec::new();
    for operation in operations {
        match operation.unit {
            Unit::Scalar => scalar::execute(operation, wave, spaces.global)?,
            Unit::Vector => writes.extend(vector::execute(operation, wave)?),
            Unit::Lds => writes.extend(lds::execute(operation, wave, spaces)?),
            Unit::Memory(segment) => {
                writes.extend(load_store::execute(segment, operation, wave, spaces)?);
            }
        }
    }
    for write in writes {
        wave.write(write.operand, write.lane, write.value);
    }
    Ok(())
}
