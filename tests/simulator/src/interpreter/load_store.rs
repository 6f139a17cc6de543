//! The `global_`, `flat_`, `scratch_` and `buffer_` operations.

use super::atomic::Atomic;
use super::instruction::{NOT_MODELLED, Operation, Segment};
use super::number::Type;
use super::operand::{Operand, Part};
use super::space::{Address, SCRATCH_DESCRIPTOR_MARK, Spaces};
use super::wave::{Wave, Write};
use crate::Result;

pub(super) fn execute(
    segment: Segment,
    operation: &Operation,
    wave: &mut Wave,
    spaces: &mut Spaces<'_>,
) -> Result<Vec<Write>> {
    let roles = Roles::of(segment, operation);
    let mut writes = Vec::new();
    for lane in wave.active_lanes() {
        let address = address_of(segment, &roles.address, operation, wave, lane)?;
        let result = match roles.data {
            None => {
                let of_type = loaded_type(operation)?;
                of_type.integer(spaces.read(wave, address, of_type.width())?) as u128
            }
            Some(data) if operation.verb.starts_with("store") => {
                let value = wave.bits(data, lane);
                spaces.write(wave, address, loaded_type(operation)?.width(), value)?;
                continue;
            }
            Some(data) => {
                Atomic::of(operation).apply(address, wave.bits(data, lane), wave, spaces)?
            }
        };
        if let Some(destination) = roles.destination {
            writes.push(Write::new(destination, lane, result));
        }
    }
    Ok(writes)
}

/// What each operand of a memory operation is for.
struct Roles {
    destination: Option<Operand>,
    data: Option<Operand>,
    address: Vec<Operand>,
}

impl Roles {
    fn of(segment: Segment, operation: &Operation) -> Self {
        let mut address = operation.operands.clone();
        let is_load = operation.verb.starts_with("load");
        let address_operands = match segment {
            Segment::Flat => 1,
            Segment::Global | Segment::Scratch => 2,
            Segment::Buffer => 3,
        };
        // An atomic has a destination only if it returns the old value.
        let returns_old_value = address.len() == address_operands + 2;
        let destination = (is_load || returns_old_value).then(|| address.remove(0));
        let data_index = usize::from(segment != Segment::Buffer);
        let data = (!is_load).then(|| address.remove(data_index));
        Self {
            destination: destination.map(|operand| with_half(operand, operation)),
            data: data.map(|operand| with_half(operand, operation)),
            address,
        }
    }
}

/// Narrows a register to the half that a `d16` operation loads or stores.
pub(super) fn with_half(mut register: Operand, operation: &Operation) -> Operand {
    if operation.verb.contains("d16") {
        register.part = Some(Part::half(operation.verb.contains("d16_hi").into()));
    }
    register
}

/// The type that a load or a store moves. Before gfx11 it is a word such as `ubyte` or `dwordx4`.
pub(super) fn loaded_type(operation: &Operation) -> Result<Type> {
    if operation.has_type {
        return Ok(operation.source_type);
    }
    let word = operation.verb.split('_').nth(1).unwrap_or_default();
    Ok(match word {
        "byte" | "ubyte" => Type::Unsigned(8),
        "sbyte" => Type::Signed(8),
        "short" | "ushort" => Type::Unsigned(16),
        "sshort" => Type::Signed(16),
        "dword" => Type::Unsigned(32),
        _ => {
            let count = word.strip_prefix("dwordx").ok_or(NOT_MODELLED)?;
            Type::Unsigned(32 * count.parse::<u32>()?)
        }
    })
}

fn address_of(
    segment: Segment,
    operands: &[Operand],
    operation: &Operation,
    wave: &Wave,
    lane: usize,
) -> Result<Address> {
    let mut address = wave.bits(operands[0], lane) as i128 + operation.modifiers.offset;
    match segment {
        Segment::Flat => return Ok(Address::from_flat(address as u64, lane)),
        Segment::Global => {
            let base = wave.bits(operands[1], lane) as i128;
            return Ok(Address::Global((base + address) as u64));
        }
        Segment::Scratch => address += wave.bits(operands[1], lane) as i128,
        Segment::Buffer => {
            if wave.bits(operands[1], lane) >> 96 != SCRATCH_DESCRIPTOR_MARK.into() {
                return Err("buffers other than scratch memory are not modelled".into());
            }
            // The scalar offset counts the bytes of all lanes.
            address += wave.bits(operands[2], lane) as i128 / wave.size as i128;
        }
    }
    let offset = address as u32;
    Ok(Address::Scratch { lane, offset })
}
