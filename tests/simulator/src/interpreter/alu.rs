//! The arithmetic that scalar and vector operations share: a result from a few sources.

use std::cmp::Ordering;

use super::instruction::{NOT_MODELLED, Operation};
use super::number::{I32, Type, U32, low_bits};
use super::operand::Operand;
use super::wave::Wave;
use crate::Result;

/// The sources of an operation, as one lane sees them.
pub(super) struct Sources<'a> {
    pub(super) wave: &'a Wave,
    pub(super) operands: &'a [Operand],
    pub(super) lane: usize,
}

impl Sources<'_> {
    /// A source's bits. One that the operation does not have is 0.
    fn bits(&self, index: usize, of_type: Type) -> u128 {
        match self.operands.get(index) {
            Some(&operand) => self.wave.source(operand, self.lane, of_type),
            None => 0,
        }
    }

    pub(super) fn integer(&self, index: usize, of_type: Type) -> i128 {
        of_type.integer(self.bits(index, of_type))
    }

    pub(super) fn float(&self, index: usize, of_type: Type) -> f64 {
        of_type.float(self.bits(index, of_type))
    }
}

/// The operands that an operation reads. `fmac` also reads its destination, as the addend.
pub(super) fn source_operands(operation: &Operation) -> Vec<Operand> {
    let mut operands = operation.operands[1..].to_vec();
    if operation.verb == "fmac" {
        operands.push(operation.operands[0]);
    }
    operands
}

/// The bits of the result of `verb` with the types and modifiers of `operation`.
pub(super) fn compute(verb: &str, operation: &Operation, sources: &Sources<'_>) -> Result<u128> {
    let (result_type, source_type) = (operation.result_type, operation.source_type);
    if verb == "cvt" {
        return Ok(convert(result_type, source_type, sources));
    }
    if source_type.is_float() {
        let value = float_result(verb, source_type, sources).ok_or(NOT_MODELLED)?;
        return Ok(result_type.float_bits(value));
    }
    let mut value = arithmetic_result(verb, operation, sources)
        .or_else(|| logic_result(verb, source_type, sources))
        .or_else(|| shift_result(verb, source_type, sources))
        .or_else(|| bit_field_result(verb, source_type, sources))
        .ok_or(NOT_MODELLED)?;
    if operation.modifiers.clamp {
        value = result_type.saturate(value);
    }
    Ok(result_type.integer_bits(value))
}

/// Whether the first two sources meet a condition such as `lt`, or `nge` for "not `ge`".
pub(super) fn compare(condition: &str, of_type: Type, sources: &Sources<'_>) -> Result<bool> {
    if condition == "class" {
        let class = float_class(sources.bits(0, of_type), of_type);
        return Ok(sources.integer(1, U32) >> class & 1 == 1);
    }
    let order = if of_type.is_float() {
        let (a, b) = (sources.float(0, of_type), sources.float(1, of_type));
        a.partial_cmp(&b)
    } else {
        let (a, b) = (sources.integer(0, of_type), sources.integer(1, of_type));
        Some(a.cmp(&b))
    };
    holds(condition, order).ok_or_else(|| NOT_MODELLED.into())
}

/// `order` is `None` if a source is not a number.
fn holds(condition: &str, order: Option<Ordering>) -> Option<bool> {
    let test = match condition {
        "o" => return Some(order.is_some()),
        "u" => return Some(order.is_none()),
        "eq" => Ordering::is_eq,
        "ne" | "lg" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        _ => return Some(!holds(condition.strip_prefix('n')?, order)?),
    };
    Some(order.is_some_and(test))
}

/// The bit that stands for a float in a class mask. Bit 1 is a quiet NaN, and bits 2 to 9 run from
/// minus to plus infinity.
fn float_class(bits: u128, of_type: Type) -> u32 {
    use std::num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let value = of_type.float(bits);
    let category = match of_type.width() {
        32 => (value as f32).classify(),
        _ => value.classify(),
    };
    let magnitude = match category {
        Nan => return 1,
        Zero => 0,
        Subnormal => 1,
        Normal => 2,
        Infinite => 3,
    };
    if bits >> (of_type.width() - 1) == 1 {
        5 - magnitude
    } else {
        6 + magnitude
    }
}

fn convert(to: Type, from: Type, sources: &Sources<'_>) -> u128 {
    let value = if from.is_float() {
        sources.float(0, from)
    } else {
        sources.integer(0, from) as f64
    };
    if to.is_float() {
        to.float_bits(value)
    } else {
        to.integer_bits(to.saturate(value as i128))
    }
}

/// Floats are computed as doubles. Rounding that to a `float` is exact for all but `fma`.
fn float_result(verb: &str, of_type: Type, sources: &Sources<'_>) -> Option<f64> {
    let [a, b, c] = [0, 1, 2].map(|index| sources.float(index, of_type));
    Some(match verb {
        "add" => a + b,
        "sub" => a - b,
        "subrev" => b - a,
        "mul" => a * b,
        "fma" | "fmac" | "fmamk" | "fmaak" | "div_fmas" => match of_type.width() {
            32 => (a as f32).mul_add(b as f32, c as f32).into(),
            _ => a.mul_add(b, c),
        },
        // Our `div_scale` never scales, so this last step of a division does all of it.
        "div_fixup" => c / b,
        "min" | "min_num" => a.min(b),
        "max" | "max_num" => a.max(b),
        "rcp" | "rcp_iflag" => a.recip(),
        "sqrt" => a.sqrt(),
        "rsq" => a.sqrt().recip(),
        "exp" => a.exp2(),
        "log" => a.log2(),
        "trunc" => a.trunc(),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "rndne" => a.round_ties_even(),
        "ldexp" => {
            // One factor could overflow where the result does not.
            let exponent = sources.integer(1, I32).clamp(-2000, 2000) as i32;
            a * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2)
        }
        _ => return None,
    })
}

fn arithmetic_result(verb: &str, operation: &Operation, sources: &Sources<'_>) -> Option<i128> {
    let [a, b, c] = [0, 1, 2].map(|index| sources.integer(index, operation.source_type));
    Some(match verb {
        "mov" | "sext" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => a,
        "abs" => a.abs(),
        "add" | "add_nc" => a + b,
        "add3" => a + b + c,
        "sub" | "sub_nc" => a - b,
        "subrev" | "subrev_nc" => b - a,
        "mul" | "mul_lo" => a.wrapping_mul(b),
        "mul_hi" => (a * b) >> 32,
        "mad" | "mad_legacy" => a * b + sources.integer(2, operation.result_type),
        "xad" => (a ^ b) + c,
        "min" => a.min(b),
        "max" => a.max(b),
        "min3" => a.min(b).min(c),
        "max3" => a.max(b).max(c),
        "med3" => a.min(b).max(a.max(b).min(c)),
        _ => return None,
    })
}

pub(super) fn logic_result(verb: &str, of_type: Type, sources: &Sources<'_>) -> Option<i128> {
    let [a, b, c] = [0, 1, 2].map(|index| sources.integer(index, of_type));
    Some(match verb {
        "not" => !a,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "nor" => !(a | b),
        "xnor" => !(a ^ b),
        "andn2" | "and_not1" => a & !b,
        "orn2" | "or_not1" => a | !b,
        "or3" => a | b | c,
        "xor3" => a ^ b ^ c,
        "and_or" => a & b | c,
        "bfi" => a & b | !a & c,
        _ => return None,
    })
}

fn shift_result(verb: &str, of_type: Type, sources: &Sources<'_>) -> Option<i128> {
    let [a, b, c] = [0, 1, 2].map(|index| sources.integer(index, of_type));
    // Only the low bits of a distance count.
    let mask = i128::from(of_type.width() - 1);
    Some(match verb {
        "lshl" => a << (b & mask),
        "lshlrev" => b << (a & mask),
        "lshr" | "ashr" => a >> (b & mask),
        "lshrrev" | "ashrrev" => b >> (a & mask),
        "lshl_add" => (a << (b & mask)).wrapping_add(c),
        "lshl_or" => a << (b & mask) | c,
        "add_lshl" => (a + b) << (c & mask),
        "alignbit" => (a << 32 | b) >> (c & mask),
        _ => return None,
    })
}

fn bit_field_result(verb: &str, of_type: Type, sources: &Sources<'_>) -> Option<i128> {
    let [a, b, c] = [0, 1, 2].map(|index| sources.integer(index, of_type));
    let unused_bits = 128 - of_type.width();
    let is_unsigned = matches!(of_type, Type::Unsigned(_));
    Some(match verb {
        "bcnt1" | "bcnt" => i128::from(a.count_ones()) + b,
        "ff1" | "ctz" | "ffbl" | "flbit" | "clz" | "ffbh" if a == 0 => -1,
        "ff1" | "ctz" | "ffbl" => a.trailing_zeros().into(),
        "flbit" | "clz" | "ffbh" if is_unsigned => (a.leading_zeros() - unused_bits).into(),
        // On a signed number these count the bits that repeat its sign.
        "cls" | "ffbh" if a == 0 || a == -1 => -1,
        "cls" | "ffbh" => (a.max(!a).leading_zeros() - unused_bits).into(),
        "brev" | "bfrev" => ((a as u128).reverse_bits() >> unused_bits) as i128,
        // The scalar form has the field's place and width in one source.
        "bfe" if sources.operands.len() == 2 => extract(
            a,
            b & i128::from(of_type.width() - 1),
            b >> 16 & 127,
            of_type,
        ),
        "bfe" => extract(a, b & 31, c & 31, of_type),
        "perm" => permute_bytes(a << 32 | b, c)?,
        _ => return None,
    })
}

fn extract(value: i128, shift: i128, width: i128, of_type: Type) -> i128 {
    let field = (value >> shift) as u128;
    match of_type {
        Type::Signed(_) if width > 0 => Type::Signed(width as u32).integer(field),
        _ => (field & low_bits(width as u32)) as i128,
    }
}

/// Each byte of `selectors` names one of the eight `bytes`, or with 12 a zero.
fn permute_bytes(bytes: i128, selectors: i128) -> Option<i128> {
    let mut result = 0;
    for index in 0..4 {
        let byte = match selectors >> (8 * index) & 0xff {
            selector @ 0..8 => bytes >> (8 * selector) & 0xff,
            12 => 0,
            _ => return None,
        };
        result |= byte << (8 * index);
    }
    Some(result)
}
