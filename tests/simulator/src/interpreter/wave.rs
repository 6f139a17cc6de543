//! The registers of one wave.

use super::number::{Type, low_bits};
use super::operand::{EXEC, Operand, Place};

/// What a register holds until it is written, so that reading it too early shows in the result.
const UNWRITTEN: u32 = 0xdead_beef;

/// The largest integer that an instruction holds by itself. A larger one is a literal after it.
const LARGEST_INLINE_INTEGER: i128 = 64;

pub(super) struct Wave {
    /// The chip's major version, such as 11 for gfx1100.
    pub(super) generation: u32,
    /// The number of lanes.
    pub(super) size: usize,
    pub(super) pc: u64,
    /// The scalar condition code.
    pub(super) scc: bool,
    pub(super) scalars: [u32; 128],
    /// Each register's value in each lane.
    pub(super) vectors: Vec<[u32; 64]>,
    /// Each lane's private memory.
    pub(super) scratch: Vec<Vec<u8>>,
}

/// A change to a register that is yet to be made.
pub(super) struct Write {
    pub(super) operand: Operand,
    pub(super) lane: usize,
    pub(super) value: u128,
}

impl Write {
    pub(super) fn new(operand: Operand, lane: usize, value: u128) -> Self {
        Self {
            operand,
            lane,
            value,
        }
    }
}

impl Wave {
    pub(super) fn new(generation: u32, size: usize, pc: u64, scratch_size: usize) -> Self {
        Self {
            generation,
            size,
            pc,
            scc: false,
            scalars: [UNWRITTEN; 128],
            vectors: vec![[UNWRITTEN; 64]; 512],
            scratch: vec![vec![0xa5; scratch_size]; size],
        }
    }

    /// The one or two scalar registers from `first` on that hold a bit for each lane.
    pub(super) fn lane_mask(&self, first: usize) -> Operand {
        Operand::scalar(first, self.size / 32)
    }

    pub(super) fn active_lanes(&self) -> Vec<usize> {
        let exec = self.bits(self.lane_mask(EXEC), 0);
        let lanes = 0..self.size;
        lanes.filter(|lane| exec >> lane & 1 == 1).collect()
    }

    /// The bits of up to four registers, or of a constant. Only vector registers depend on `lane`.
    pub(super) fn bits(&self, operand: Operand, lane: usize) -> u128 {
        let mut bits = 0;
        match operand.place {
            Place::Integer(value) => bits = value as u128,
            Place::Float(value) => bits = Type::Float(32).float_bits(value),
            Place::Scalar { first, count } => {
                for index in 0..count {
                    bits |= u128::from(self.scalars[first + index]) << (32 * index);
                }
            }
            Place::Vector { first, count } => {
                for index in 0..count {
                    bits |= u128::from(self.vectors[first + index][lane]) << (32 * index);
                }
            }
        }
        match operand.part {
            Some(part) if operand.is_signed => {
                Type::Signed(part.width).integer(bits >> part.shift) as u128
            }
            Some(part) => bits >> part.shift & low_bits(part.width),
            None => bits,
        }
    }

    /// The bits of a source of this type, with its modifiers applied.
    pub(super) fn source(&self, operand: Operand, lane: usize, of_type: Type) -> u128 {
        let mut bits = match operand.place {
            Place::Float(value) if of_type.width() == 64 => value.to_bits().into(),
            // A literal has 32 bits, which for a double are the upper ones.
            Place::Integer(literal) if of_type == Type::Float(64) && is_literal(literal) => {
                (literal as u128) << 32
            }
            _ => self.bits(operand, lane),
        };
        let sign = 1 << (of_type.width() - 1);
        if operand.is_absolute {
            bits &= !sign;
        }
        if operand.is_negated {
            bits ^= sign;
        }
        bits & low_bits(of_type.width())
    }

    /// Writes registers. If the operand is a part of one, the rest of it stays.
    pub(super) fn write(&mut self, operand: Operand, lane: usize, mut value: u128) {
        if let Some(part) = operand.part {
            let old = self.bits(Operand::at(operand.place), lane);
            let mask = low_bits(part.width) << part.shift;
            value = old & !mask | value << part.shift & mask;
        }
        match operand.place {
            Place::Scalar { first, count } => {
                for index in 0..count {
                    self.scalars[first + index] = (value >> (32 * index)) as u32;
                }
            }
            Place::Vector { first, count } => {
                for index in 0..count {
                    self.vectors[first + index][lane] = (value >> (32 * index)) as u32;
                }
            }
            Place::Integer(_) | Place::Float(_) => {}
        }
    }
}

fn is_literal(constant: i128) -> bool {
    constant > LARGEST_INLINE_INTEGER && constant <= u32::MAX.into()
}
