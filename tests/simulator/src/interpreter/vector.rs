//! The `v_` operations, which run in each active lane.

use super::alu::{self, Sources};
use super::instruction::{NOT_MODELLED, Operation};
use super::number::{Type, U32, low_bits};
use super::operand::{EXEC, Operand, Part, Place, VCC};
use super::wave::{Wave, Write};
use crate::Result;

pub(super) fn execute(operation: &Operation, wave: &Wave) -> Result<Vec<Write>> {
    let verb = operation.verb.as_str();
    if verb.starts_with("cmp") {
        return compare(operation, wave);
    }
    if operation.has_carry() {
        return with_carry(operation, wave);
    }
    if let Some(write) = once_for_the_wave(operation, wave)? {
        return Ok(vec![write]);
    }
    let operands = alu::source_operands(operation);
    let mut writes = Vec::new();
    for lane in wave.active_lanes() {
        let sources = Sources {
            wave,
            operands: &operands,
            lane,
        };
        let value = result_in_lane(operation, &sources)?;
        writes.push(write_result(operation, wave, lane, value));
    }
    if verb == "div_scale" {
        // This says that no lane was scaled.
        writes.push(Write::new(operation.operands[1], 0, 0));
    }
    Ok(writes)
}

fn result_in_lane(operation: &Operation, sources: &Sources<'_>) -> Result<u128> {
    let Sources {
        wave,
        operands,
        lane,
    } = *sources;
    let verb = operation.verb.as_str();
    Ok(match verb {
        "cndmask" => {
            // A dual instruction does not name its mask.
            let mask = operands.get(2).copied().unwrap_or(wave.lane_mask(VCC));
            let chosen = operands[(wave.bits(mask, 0) >> lane & 1) as usize];
            wave.source(chosen, lane, operation.source_type)
        }
        "mbcnt_lo" | "mbcnt_hi" => {
            let shift = if verb == "mbcnt_hi" { 32 } else { 0 };
            let earlier_lanes = low_bits(lane as u32) >> shift;
            let count = (wave.source(operands[0], lane, U32) & earlier_lanes).count_ones();
            u128::from(count) + wave.source(operands[1], lane, U32)
        }
        // What an idle lane gives is not defined, so a kernel must not depend on it.
        "permlane64" if !wave.active_lanes().contains(&((lane ^ 32) % wave.size)) => 0xdead_beef,
        "permlane64" => wave.bits(operands[0], (lane ^ 32) % wave.size),
        "div_scale" => wave.source(operands[1], lane, operation.source_type),
        _ if verb.starts_with("cvt_f32_ubyte") => {
            let index: u32 = verb["cvt_f32_ubyte".len()..].parse()?;
            let byte = (wave.bits(operands[0], lane) >> (8 * index)) as u8;
            Type::Float(32).float_bits(byte.into())
        }
        _ if verb.starts_with("pk_") => packed_result(operation, sources)?,
        _ => alu::compute(verb, operation, sources)?,
    })
}

/// Decides what becomes of the rest of a register whose new value is narrower than it.
fn write_result(operation: &Operation, wave: &Wave, lane: usize, value: u128) -> Write {
    let mut destination = operation.operands[0];
    if operation.modifiers.pads_result {
        let Some(part) = destination.part.take() else {
            return Write::new(destination, lane, value);
        };
        return Write::new(
            destination,
            lane,
            (value & low_bits(part.width)) << part.shift,
        );
    }
    let is_half = operation.result_type.width() == 16 && !operation.verb.starts_with("pk_");
    if is_half && wave.generation >= 10 && destination.part.is_none() {
        destination.part = Some(Part::half(0));
    }
    Write::new(destination, lane, value)
}

/// Runs an operation that ignores which lanes are active, if this is one.
fn once_for_the_wave(operation: &Operation, wave: &Wave) -> Result<Option<Write>> {
    let operands = &operation.operands;
    let (lane, value) = match operation.verb.as_str() {
        "readlane" => {
            let source_lane = wave.bits(operands[2], 0) as usize % wave.size;
            (0, wave.bits(operands[1], source_lane))
        }
        "writelane" => {
            let lane = wave.bits(operands[2], 0) as usize % wave.size;
            (lane, wave.bits(operands[1], 0))
        }
        "readfirstlane" => {
            let source_lane = wave.active_lanes().first().copied().unwrap_or(0);
            (0, wave.bits(operands[1], source_lane))
        }
        // On gfx12, `v_s_rcp_f32` and its like work on scalar registers.
        verb if verb.starts_with("s_") => {
            let sources = Sources {
                wave,
                operands: &operands[1..],
                lane: 0,
            };
            (0, alu::compute(&verb[2..], operation, &sources)?)
        }
        _ => return Ok(None),
    };
    Ok(Some(Write::new(operands[0], lane, value)))
}

/// Gives a mask of the active lanes whose sources meet the condition. `cmpx` makes it the new mask
/// of active lanes, and from gfx10 on has no other destination.
fn compare(operation: &Operation, wave: &Wave) -> Result<Vec<Write>> {
    let (kind, condition) = operation.verb.split_once('_').ok_or(NOT_MODELLED)?;
    let (destination, operands) = operation.operands.split_at(operation.operands.len() - 2);
    let mut mask = 0;
    for lane in wave.active_lanes() {
        let sources = Sources {
            wave,
            operands,
            lane,
        };
        mask |= u128::from(alu::compare(condition, operation.source_type, &sources)?) << lane;
    }
    let mut destinations = destination.to_vec();
    if kind == "cmpx" {
        destinations.push(wave.lane_mask(EXEC));
    }
    let writes = destinations.into_iter();
    Ok(writes.map(|operand| Write::new(operand, 0, mask)).collect())
}

/// Runs an operation whose second operand receives a mask of the lanes that carried or borrowed.
fn with_carry(operation: &Operation, wave: &Wave) -> Result<Vec<Write>> {
    let operands = &operation.operands[2..];
    let mut writes = Vec::new();
    let mut carries = 0;
    for lane in wave.active_lanes() {
        let sources = Sources {
            wave,
            operands,
            lane,
        };
        let [a, b] = [0, 1].map(|index| sources.integer(index, operation.source_type));
        let carry_in = sources.integer(2, Type::Unsigned(64)) >> lane & 1;
        let exact = match operation.verb.as_str() {
            "add_co" | "addc_co" | "add_co_ci" => a + b + carry_in,
            "sub_co" | "subb_co" | "sub_co_ci" => a - b - carry_in,
            "subrev_co" | "subbrev_co" | "subrev_co_ci" => b - a - carry_in,
            "mad" | "mad_co" => a * b + sources.integer(2, operation.result_type),
            _ => return Err(NOT_MODELLED.into()),
        };
        let saturated = operation.result_type.saturate(exact);
        carries |= u128::from(saturated != exact) << lane;
        let value = if operation.modifiers.clamp {
            saturated
        } else {
            exact
        };
        writes.push(write_result(operation, wave, lane, value as u128));
    }
    writes.push(Write::new(operation.operands[1], 0, carries));
    Ok(writes)
}

/// Runs a `v_pk_` operation, whose sources and result each hold two numbers.
fn packed_result(operation: &Operation, sources: &Sources<'_>) -> Result<u128> {
    let verb = &operation.verb["pk_".len()..];
    let width = operation.source_type.width();
    let mut result = 0;
    for half in 0..2 {
        let mut operands = Vec::new();
        for index in 0..sources.operands.len() {
            // A move makes each half of its result from another source, and selects with `op_sel`.
            operands.push(match verb {
                "mov" => packed_source(operation, sources, half, 0),
                _ => packed_source(operation, sources, index, half),
            });
        }
        let halves = Sources {
            operands: &operands,
            ..*sources
        };
        result |= alu::compute(verb, operation, &halves)? << (width * half as u32);
    }
    Ok(result)
}

/// The number that a source gives to the low or high `half` of a packed result, as a constant.
fn packed_source(
    operation: &Operation,
    sources: &Sources<'_>,
    index: usize,
    half: usize,
) -> Operand {
    let modifiers = &operation.modifiers;
    let reads_high_half = match &modifiers.half_selections[half] {
        Some(selections) => selections[index],
        None => half == 1,
    };
    let width = operation.source_type.width();
    let shift = if reads_high_half { width } else { 0 };
    let bits = sources.wave.bits(sources.operands[index], sources.lane) >> shift & low_bits(width);
    let mut operand = Operand::at(Place::Integer(bits as i128));
    operand.is_negated = modifiers.half_negations[half]
        .as_ref()
        .is_some_and(|negations| negations[index]);
    operand
}
