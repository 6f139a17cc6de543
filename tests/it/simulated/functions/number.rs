//! The C++ types of operands, their values, and the samples that the cases run on.

#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "these are C++'s conversions"
)]

/// An arithmetic type of C++.
#[derive(Clone, Copy)]
pub(super) struct Type {
    pub(super) name: &'static str,
    kind: Kind,
    pub(super) width: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

pub(super) const CHAR: Type = Type::new("char", Kind::Signed, 8);
pub(super) const UCHAR: Type = Type::new("unsigned char", Kind::Unsigned, 8);
pub(super) const SHORT: Type = Type::new("short", Kind::Signed, 16);
pub(super) const USHORT: Type = Type::new("unsigned short", Kind::Unsigned, 16);
pub(super) const INT: Type = Type::new("int", Kind::Signed, 32);
pub(super) const UINT: Type = Type::new("unsigned", Kind::Unsigned, 32);
pub(super) const LONG: Type = Type::new("long", Kind::Signed, 64);
pub(super) const ULONG: Type = Type::new("unsigned long", Kind::Unsigned, 64);
pub(super) const LONGLONG: Type = Type::new("long long", Kind::Signed, 64);
pub(super) const ULONGLONG: Type = Type::new("unsigned long long", Kind::Unsigned, 64);
pub(super) const FLOAT: Type = Type::new("float", Kind::Float, 32);
pub(super) const DOUBLE: Type = Type::new("double", Kind::Float, 64);

/// A value of any such type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
    /// The exact value of a `float` function that may be off by this share of it.
    Roughly(f64, f64),
}

impl Type {
    const fn new(name: &'static str, kind: Kind, width: u32) -> Self {
        Self { name, kind, width }
    }

    /// The value whose representation is the low bits of `bits`.
    pub(super) fn read(self, bits: u64) -> Number {
        let unused = 64 - self.width;
        match (self.kind, self.width) {
            (Kind::Signed, _) => Number::Integer(((bits << unused).cast_signed() >> unused).into()),
            (Kind::Unsigned, _) => Number::Integer((bits << unused >> unused).into()),
            (Kind::Float, 32) => Number::Float(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Number::Float(f64::from_bits(bits)),
        }
    }

    /// The representation of a value, after it is wrapped or rounded to this type.
    pub(super) fn bits_of(self, value: Number) -> u64 {
        match (self.kind, self.width) {
            (Kind::Float, 32) => (value.float() as f32).to_bits().into(),
            (Kind::Float, _) => value.float().to_bits(),
            _ => value.integer() as u64 & u64::MAX >> (64 - self.width),
        }
    }

    pub(super) fn convert(self, value: Number) -> Number {
        self.read(self.bits_of(value))
    }

    /// The bits of a sample. The first few are edge cases, and the rest look random.
    pub(super) fn sample(self, index: usize) -> u64 {
        let scrambled = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let value = if self.kind == Kind::Float {
            let (infinity, subnormal) = (f64::INFINITY, 1e-40);
            let edges = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 1e30];
            let special = [subnormal, infinity, -infinity, f64::NAN];
            let edge = edges.iter().chain(&special).nth(index).copied();
            Number::Float(edge.unwrap_or(scrambled as f64 / 2e17 - 30.0))
        } else {
            let sign_bit = 1 << (self.width - 1);
            let edges = [0, 1, -1, 2, 9, sign_bit, sign_bit - 1];
            // The shift gives numbers of every length.
            let other = scrambled.cast_signed() >> (index % 64);
            Number::Integer(edges.get(index).copied().unwrap_or(other.into()))
        };
        self.bits_of(value)
    }
}

impl Number {
    pub(super) fn integer(self) -> i128 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) | Self::Roughly(value, _) => value as i128,
        }
    }

    pub(super) fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) | Self::Roughly(value, _) => value,
        }
    }

    /// Whether a kernel's result is this number. It is a `double` or an integer of 64 bits.
    #[expect(clippy::float_cmp, reason = "most functions are exact")]
    pub(super) fn is_result(self, bits: u64) -> bool {
        let result = f64::from_bits(bits);
        match self {
            Self::Integer(value) => value as u64 == bits,
            Self::Float(value) => value == result || (value.is_nan() && result.is_nan()),
            Self::Roughly(value, share) => {
                FLOAT.convert(self).is_result(bits) || ((result - value) / value).abs() <= share
            }
        }
    }
}
