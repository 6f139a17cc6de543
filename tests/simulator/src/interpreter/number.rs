//! The types in an instruction's name, and what bits mean as a number of such a type.

/// A type such as `u32` or `f64`, with its width in bits. `b32` counts as unsigned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Type {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
}

pub(super) const U32: Type = Type::Unsigned(32);
pub(super) const I32: Type = Type::Signed(32);

impl Type {
    /// Reads a word of an instruction's name. Floats of 16 bits and fewer are not modelled.
    pub(super) fn parse(word: &str) -> Option<Self> {
        let (letter, width) = word.split_at_checked(1)?;
        match (letter, width.parse().ok()?) {
            ("u" | "b", width) => Some(Self::Unsigned(width)),
            ("i", width) => Some(Self::Signed(width)),
            ("f", width @ (32 | 64)) => Some(Self::Float(width)),
            _ => None,
        }
    }

    pub(super) fn width(self) -> u32 {
        let (Self::Unsigned(width) | Self::Signed(width) | Self::Float(width)) = self;
        width
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// The integer in the low bits.
    pub(super) fn integer(self, bits: u128) -> i128 {
        let unused = 128 - self.width();
        match self {
            Self::Signed(_) => (bits << unused) as i128 >> unused,
            _ => (bits << unused >> unused) as i128,
        }
    }

    /// The float in the low bits.
    pub(super) fn float(self, bits: u128) -> f64 {
        match self.width() {
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// The bits of an integer that wraps around to fit this type.
    pub(super) fn integer_bits(self, value: i128) -> u128 {
        value as u128 & low_bits(self.width())
    }

    /// The bits of the nearest float of this width.
    pub(super) fn float_bits(self, value: f64) -> u128 {
        match self.width() {
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        }
    }

    /// The nearest integer that this type can hold.
    pub(super) fn saturate(self, value: i128) -> i128 {
        match self {
            Self::Signed(width) => value.clamp(-1 << (width - 1), (1 << (width - 1)) - 1),
            _ => value.clamp(0, (1 << self.width()) - 1),
        }
    }
}

/// A mask of the lowest `count` bits.
pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}
