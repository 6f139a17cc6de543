//! An operand, as LLVM's disassembler writes it.

use super::space::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::Result;

// Special registers have their places among the scalar ones.
const FLAT_SCRATCH: usize = 102;
pub(super) const VCC: usize = 106;
pub(super) const FIRST_TRAP_REGISTER: usize = 108;
const M0: usize = 124;
pub(super) const EXEC: usize = 126;

/// The accumulation registers, `a0` and so on, follow the vector ones.
const FIRST_ACCUMULATOR: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub(super) place: Place,
    /// The part of a register that is meant, if it is not the whole.
    pub(super) part: Option<Part>,
    /// Whether `part` is extended with its sign.
    pub(super) is_signed: bool,
    /// These two act on a float's sign bit, in this order.
    pub(super) is_absolute: bool,
    pub(super) is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Scalar {
        first: usize,
        count: usize,
    },
    Vector {
        first: usize,
        count: usize,
    },
    /// A constant. Writing to it, as to `null`, does nothing.
    Integer(i128),
    Float(f64),
}

/// Some bits of a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub(super) shift: u32,
    pub(super) width: u32,
}

impl Part {
    pub(super) fn half(index: u32) -> Self {
        Self {
            shift: 16 * index,
            width: 16,
        }
    }

    /// Reads an SDWA selection. `DWORD` selects no part.
    pub(super) fn parse(selection: &str) -> Result<Option<Self>> {
        match selection.split_once('_') {
            Some(("WORD", index)) => Ok(Some(Self::half(index.parse()?))),
            Some(("BYTE", index)) => Ok(Some(Self {
                shift: 8 * index.parse::<u32>()?,
                width: 8,
            })),
            _ => Ok(None),
        }
    }
}

impl Operand {
    pub(super) fn at(place: Place) -> Self {
        Self {
            place,
            part: None,
            is_signed: false,
            is_absolute: false,
            is_negated: false,
        }
    }

    pub(super) fn scalar(first: usize, count: usize) -> Self {
        Self::at(Place::Scalar { first, count })
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        if let Some(inner) = argument_of("lit", text) {
            return Self::parse(inner);
        }
        if let Some(constant) = parse_constant(text) {
            return Ok(Self::at(constant));
        }
        let mut operand;
        if let Some(inner) = text.strip_prefix('-').or(argument_of("neg", text)) {
            operand = Self::parse(inner)?;
            operand.is_negated = true;
        } else if text.starts_with('|') {
            operand = Self::parse(text.trim_matches('|'))?;
            operand.is_absolute = true;
        } else if let Some(inner) = argument_of("sext", text) {
            operand = Self::parse(inner)?;
            operand.is_signed = true;
        } else if let Some((register, half)) = text.split_once('.') {
            operand = Self::parse(register)?;
            operand.part = Some(Part::half((half == "h").into()));
        } else {
            let place = parse_named(text).or_else(|| parse_registers(text));
            operand = Self::at(place.ok_or(format!("the operand {text} is not modelled"))?);
        }
        Ok(operand)
    }
}

/// The text between the brackets of `function(…)`.
fn argument_of<'a>(function: &str, text: &'a str) -> Option<&'a str> {
    let rest = text.strip_prefix(function)?;
    rest.strip_prefix('(')?.strip_suffix(')')
}

pub(super) fn parse_integer(text: &str) -> Option<i128> {
    if let Some(magnitude) = text.strip_prefix('-') {
        return Some(-parse_integer(magnitude)?);
    }
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn parse_constant(text: &str) -> Option<Place> {
    match parse_integer(text) {
        Some(integer) => Some(Place::Integer(integer)),
        None => text.parse().ok().map(Place::Float),
    }
}

fn parse_named(name: &str) -> Option<Place> {
    let (first, count) = match name {
        "null" | "off" => return Some(Place::Integer(0)),
        "src_shared_base" => return Some(Place::Integer(LDS_APERTURE.into())),
        "src_private_base" => return Some(Place::Integer(SCRATCH_APERTURE.into())),
        "vcc" => (VCC, 2),
        "vcc_lo" => (VCC, 1),
        "vcc_hi" => (VCC + 1, 1),
        "exec" => (EXEC, 2),
        "exec_lo" => (EXEC, 1),
        "exec_hi" => (EXEC + 1, 1),
        "flat_scratch_lo" => (FLAT_SCRATCH, 1),
        "flat_scratch_hi" => (FLAT_SCRATCH + 1, 1),
        "m0" => (M0, 1),
        _ => return None,
    };
    Some(Place::Scalar { first, count })
}

/// Reads one register such as `v3`, or several such as `s[4:7]`.
fn parse_registers(text: &str) -> Option<Place> {
    let (file, numbers) = text.split_at(text.find(|it: char| !it.is_ascii_lowercase())?);
    let numbers = numbers.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let first: usize = first.parse().ok()?;
    let count = last.parse::<usize>().ok()? + 1 - first;
    match file {
        "s" => Some(Place::Scalar { first, count }),
        "v" => Some(Place::Vector { first, count }),
        "ttmp" => Some(Place::Scalar {
            first: FIRST_TRAP_REGISTER + first,
            count,
        }),
        "a" => Some(Place::Vector {
            first: FIRST_ACCUMULATOR + first,
            count,
        }),
        _ => None,
    }
}
