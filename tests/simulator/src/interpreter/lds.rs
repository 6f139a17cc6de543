//! The `ds_` operations, on the memory that a block shares.

use super::atomic::Atomic;
use super::instruction::{NOT_MODELLED, Operation};
use super::load_store::with_half;
use super::number::Type;
use super::operand::Operand;
use super::space::{Address, Spaces};
use super::wave::{Wave, Write};
use crate::Result;

pub(super) fn execute(
    operation: &Operation,
    wave: &mut Wave,
    spaces: &mut Spaces<'_>,
) -> Result<Vec<Write>> {
    let verb = operation.verb.as_str();
    if verb == "bpermute" {
        return Ok(permute(operation, wave));
    }
    let mut writes = Vec::new();
    for lane in wave.active_lanes() {
        if verb.starts_with("read") || verb.starts_with("load") {
            writes.push(load(operation, wave, spaces, lane)?);
        } else if verb.starts_with("write") || verb.split('_').next() == Some("store") {
            store(operation, wave, spaces, lane)?;
        } else {
            writes.extend(update(operation, wave, spaces, lane)?);
        }
    }
    Ok(writes)
}

/// Gives each lane the value of the lane that it names, or 0 if that lane is idle.
///
/// On gfx10 and gfx11, each half of a wave of 64 is permuted by itself. That is in AMD's pseudocode
/// for RDNA 3, and LLVM's `supportsWaveWideBPermute` agrees.
fn permute(operation: &Operation, wave: &Wave) -> Vec<Write> {
    let span = if matches!(wave.generation, 10 | 11) {
        32
    } else {
        wave.size
    };
    let operands = &operation.operands;
    let active_lanes = wave.active_lanes();
    let mut writes = Vec::new();
    for &lane in &active_lanes {
        let address = wave.bits(operands[1], lane) as usize + operation.modifiers.offset as usize;
        let source = lane - lane % span + address / 4 % span;
        let is_active = active_lanes.contains(&source);
        let value = if is_active {
            wave.bits(operands[2], source)
        } else {
            0
        };
        writes.push(Write::new(operands[0], lane, value));
    }
    writes
}

fn load(
    operation: &Operation,
    wave: &mut Wave,
    spaces: &mut Spaces<'_>,
    lane: usize,
) -> Result<Write> {
    let of_type = element_type(operation)?;
    let mut value = 0;
    for (index, address) in (0..).zip(addresses(operation, operation.operands[1], wave, lane)) {
        let element = of_type.integer(spaces.read(wave, address, of_type.width())?);
        value |= (element as u128) << (index * of_type.width());
    }
    Ok(Write::new(
        with_half(operation.operands[0], operation),
        lane,
        value,
    ))
}

fn store(operation: &Operation, wave: &mut Wave, spaces: &mut Spaces<'_>, lane: usize) -> Result {
    let width = element_type(operation)?.width();
    let addresses = addresses(operation, operation.operands[0], wave, lane);
    for (address, &data) in addresses.into_iter().zip(&operation.operands[1..]) {
        let value = wave.bits(with_half(data, operation), lane);
        spaces.write(wave, address, width, value)?;
    }
    Ok(())
}

fn element_type(operation: &Operation) -> Result<Type> {
    if !operation.has_type {
        return Err(NOT_MODELLED.into());
    }
    Ok(operation.source_type)
}

/// Runs an atomic operation. It writes a register only if its name has `rtn`.
fn update(
    operation: &Operation,
    wave: &mut Wave,
    spaces: &mut Spaces<'_>,
    lane: usize,
) -> Result<Option<Write>> {
    let mut operands = operation.operands.clone();
    let destination = operation.verb.ends_with("_rtn").then(|| operands.remove(0));
    let atomic = Atomic::of(operation);
    let width = atomic.of_type.width();
    let data = match operands[1..] {
        [data] => wave.bits(data, lane),
        // Before gfx11, a compare-and-swap has the expected value first.
        [expected, new] if wave.generation < 11 => {
            wave.bits(expected, lane) << width | wave.bits(new, lane)
        }
        [new, expected] => wave.bits(expected, lane) << width | wave.bits(new, lane),
        _ => return Err(NOT_MODELLED.into()),
    };
    let address = addresses(operation, operands[0], wave, lane)[0];
    let old = atomic.apply(address, data, wave, spaces)?;
    Ok(destination.map(|register| Write::new(register, lane, old)))
}

/// The address of an operation, or the two of one such as `ds_read2_b32`.
fn addresses(operation: &Operation, base: Operand, wave: &Wave, lane: usize) -> Vec<Address> {
    let modifiers = &operation.modifiers;
    let mut offsets = vec![modifiers.offset];
    if operation.verb.contains('2') {
        // These offsets count elements, or rows of 64 elements.
        let elements = if operation.verb.ends_with("64") {
            64
        } else {
            1
        };
        let step = i128::from(elements * operation.source_type.width() / 8);
        offsets = vec![modifiers.offsets[0] * step, modifiers.offsets[1] * step];
    }
    let base = wave.bits(base, lane) as i128;
    let addresses = offsets.into_iter();
    addresses
        .map(|offset| Address::Lds((base + offset) as u32))
        .collect()
}
