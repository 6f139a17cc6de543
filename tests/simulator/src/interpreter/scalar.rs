//! The `s_` operations, which run once for a whole wave.

use super::alu::{self, Sources};
use super::instruction::{NOT_MODELLED, Operation};
use super::load_store::loaded_type;
use super::number::{Type, U32};
use super::operand::{EXEC, Operand, Place, VCC};
use super::space::from_bytes;
use super::wave::Wave;
use crate::Result;
use crate::memory::Memory;

/// The operations that set the condition code to whether their result is not 0.
const TESTS_RESULT: [&str; 16] = [
    "and", "or", "xor", "nor", "xnor", "not", "andn2", "and_not1", "orn2", "or_not1", "lshl",
    "lshr", "ashr", "bfe", "bcnt1", "abs",
];

pub(super) fn execute(operation: &Operation, wave: &mut Wave, memory: &Memory) -> Result {
    let verb = operation.verb.as_str();
    let operands = &operation.operands;
    if let Some(condition) = verb.strip_prefix("cbranch_") {
        if is_branch_taken(condition, wave)? {
            branch(operands[0], wave);
        }
        return Ok(());
    }
    if verb.starts_with("load") {
        return load(operation, wave, memory);
    }
    if let Some(condition) = verb.strip_prefix("cmp_") {
        wave.scc = alu::compare(condition, operation.source_type, &sources(wave, operands))?;
        return Ok(());
    }
    if let Some(condition) = verb.strip_prefix("cmpk_") {
        let operands = [operands[0], short_constant(operation, wave)];
        wave.scc = alu::compare(condition, operation.source_type, &sources(wave, &operands))?;
        return Ok(());
    }
    if let Some(logic) = verb.strip_suffix("_saveexec") {
        return save_exec(logic, operation, wave);
    }
    if let Some(halves) = verb.strip_prefix("pack_") {
        pack(halves, operands, wave);
        return Ok(());
    }
    match verb {
        "branch" => branch(operands[0], wave),
        "getpc" => wave.write(operands[0], 0, wave.pc.into()),
        "setpc" => wave.pc = wave.bits(operands[0], 0) as u64,
        "swappc" => {
            let target = wave.bits(operands[1], 0) as u64;
            wave.write(operands[0], 0, wave.pc.into());
            wave.pc = target;
        }
        "cselect" => {
            let chosen = if wave.scc { operands[1] } else { operands[2] };
            wave.write(
                operands[0],
                0,
                wave.source(chosen, 0, operation.source_type),
            );
        }
        "bitcmp0" | "bitcmp1" => {
            let index = wave.bits(operands[1], 0) % u128::from(operation.source_type.width());
            let is_set = wave.bits(operands[0], 0) >> index & 1 == 1;
            wave.scc = is_set == (verb == "bitcmp1");
        }
        "bitset0" | "bitset1" => {
            let index = wave.bits(operands[1], 0) % u128::from(operation.source_type.width());
            let cleared = wave.bits(operands[0], 0) & !(1 << index);
            wave.write(
                operands[0],
                0,
                cleared | u128::from(verb == "bitset1") << index,
            );
        }
        "movk" => wave.write(
            operands[0],
            0,
            wave.bits(short_constant(operation, wave), 0),
        ),
        "addk" | "addk_co" | "mulk" => {
            let operands = [operands[0], short_constant(operation, wave)];
            arithmetic(&verb[..3], operation, &operands, wave)?;
        }
        _ => arithmetic(verb, operation, &alu::source_operands(operation), wave)?,
    }
    Ok(())
}

fn sources<'a>(wave: &'a Wave, operands: &'a [Operand]) -> Sources<'a> {
    Sources {
        wave,
        operands,
        lane: 0,
    }
}

/// The constant of an operation whose name has a `k`. It has 16 bits.
fn short_constant(operation: &Operation, wave: &Wave) -> Operand {
    let of_type = match operation.source_type {
        Type::Signed(_) => Type::Signed(16),
        _ => Type::Unsigned(16),
    };
    let bits = wave.bits(operation.operands[1], 0);
    Operand::at(Place::Integer(of_type.integer(bits)))
}

fn is_branch_taken(condition: &str, wave: &Wave) -> Result<bool> {
    let vcc = wave.bits(wave.lane_mask(VCC), 0);
    let exec = wave.bits(wave.lane_mask(EXEC), 0);
    Ok(match condition {
        "scc0" => !wave.scc,
        "scc1" => wave.scc,
        "vccz" => vcc == 0,
        "vccnz" => vcc != 0,
        "execz" => exec == 0,
        "execnz" => exec != 0,
        _ => return Err(NOT_MODELLED.into()),
    })
}

/// Joins one half of each source. `halves` says which: `hl` is the high half of the first source,
/// and above it the low half of the second.
fn pack(halves: &str, operands: &[Operand], wave: &mut Wave) {
    let mut packed = 0;
    for (index, half) in halves.chars().enumerate() {
        let word = wave.source(operands[1 + index], 0, U32);
        let shift = if half == 'h' { 16 } else { 0 };
        packed |= (word >> shift & 0xffff) << (16 * index);
    }
    wave.write(operands[0], 0, packed);
}

/// Jumps by a number of words, counted from the next instruction.
fn branch(distance: Operand, wave: &mut Wave) {
    let words = Type::Signed(16).integer(wave.bits(distance, 0));
    wave.pc = wave.pc.wrapping_add_signed(4 * words as i64);
}

fn load(operation: &Operation, wave: &mut Wave, memory: &Memory) -> Result {
    let [destination, base, offset] = operation.operands[..] else {
        return Err(NOT_MODELLED.into());
    };
    let Place::Scalar { first, count } = destination.place else {
        return Err(NOT_MODELLED.into());
    };
    let offset = wave.bits(offset, 0) as i128 + operation.modifiers.offset;
    let address = (wave.bits(base, 0) as i128 + offset) as u64;
    let of_type = loaded_type(operation)?;
    if of_type.width() < 32 {
        let bytes = memory.read(address, of_type.width() as usize / 8)?;
        wave.write(destination, 0, of_type.integer(from_bytes(&bytes)) as u128);
        return Ok(());
    }
    // The hardware ignores the low bits of a word's address.
    let bytes = memory.read(address & !3, 4 * count)?;
    for (index, word) in bytes.chunks(4).enumerate() {
        wave.scalars[first + index] = from_bytes(word) as u32;
    }
    Ok(())
}

/// Saves the mask of active lanes, and combines the source with it to make the new one.
fn save_exec(logic: &str, operation: &Operation, wave: &mut Wave) -> Result {
    let of_type = operation.source_type;
    let exec = Operand::scalar(EXEC, of_type.width() as usize / 32);
    let operands = [operation.operands[1], exec];
    let new = alu::logic_result(logic, of_type, &sources(wave, &operands)).ok_or(NOT_MODELLED)?;
    let new = of_type.integer_bits(new);
    wave.write(operation.operands[0], 0, wave.bits(exec, 0));
    wave.write(exec, 0, new);
    wave.scc = new != 0;
    Ok(())
}

/// Computes a result, and the condition code if the operation sets it.
fn arithmetic(verb: &str, operation: &Operation, operands: &[Operand], wave: &mut Wave) -> Result {
    let of_type = operation.source_type;
    let sources = sources(wave, operands);
    let (a, b) = (sources.integer(0, of_type), sources.integer(1, of_type));
    if let Some(sum) = exact_sum(verb, a, b, wave.scc)
        && !of_type.is_float()
    {
        wave.write(operation.operands[0], 0, U32.integer_bits(sum));
        wave.scc = of_type.saturate(sum) != sum;
        return Ok(());
    }
    let result = alu::compute(verb, operation, &sources)?;
    wave.write(operation.operands[0], 0, result);
    match verb {
        _ if of_type.is_float() => {}
        "min" => wave.scc = a < b,
        "max" => wave.scc = a >= b,
        _ if TESTS_RESULT.contains(&verb) => wave.scc = result != 0,
        _ => {}
    }
    Ok(())
}

/// The result of an addition or subtraction that reports a carry or an overflow, before it wraps.
fn exact_sum(verb: &str, a: i128, b: i128, carry: bool) -> Option<i128> {
    Some(match verb {
        "add" | "add_co" => a + b,
        "sub" | "sub_co" => a - b,
        "addc" | "add_co_ci" => a + b + i128::from(carry),
        "subb" | "sub_co_ci" => a - b - i128::from(carry),
        "lshl1_add" => (a << 1) + b,
        "lshl2_add" => (a << 2) + b,
        "lshl3_add" => (a << 3) + b,
        "lshl4_add" => (a << 4) + b,
        _ => return None,
    })
}
