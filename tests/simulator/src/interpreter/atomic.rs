//! Atomic updates of memory. Lanes run one after another, so each is a read and a write.

use super::instruction::{NOT_MODELLED, Operation};
use super::number::Type;
use super::space::{Address, Spaces};
use super::wave::Wave;
use crate::Result;

/// What an atomic operation does, apart from where.
pub(super) struct Atomic<'a> {
    verb: &'a str,
    pub(super) of_type: Type,
}

impl<'a> Atomic<'a> {
    /// Reads the names of gfx9, such as `atomic_smin_x2`, and of gfx11, such as `atomic_min_i64`.
    pub(super) fn of(operation: &'a Operation) -> Self {
        let name = operation.verb.trim_start_matches("atomic_");
        let verb = name.trim_end_matches("_rtn").trim_end_matches("_x2");
        let width = if name.ends_with("_x2") { 64 } else { 32 };
        let (verb, of_type) = match verb {
            _ if operation.has_type => (verb, operation.source_type),
            "smin" | "smax" => (&verb[1..], Type::Signed(width)),
            "umin" | "umax" => (&verb[1..], Type::Unsigned(width)),
            _ => (verb, Type::Unsigned(width)),
        };
        Self { verb, of_type }
    }

    /// Updates memory and returns its old value. For a compare-and-swap, `data` holds the new value
    /// and above it the expected one.
    pub(super) fn apply(
        &self,
        address: Address,
        data: u128,
        wave: &mut Wave,
        spaces: &mut Spaces<'_>,
    ) -> Result<u128> {
        let width = self.of_type.width();
        let old = spaces.read(wave, address, width)?;
        let new = self.new_value(old, data).ok_or(NOT_MODELLED)?;
        spaces.write(wave, address, width, new)?;
        Ok(old)
    }

    fn new_value(&self, old_bits: u128, data_bits: u128) -> Option<u128> {
        let of_type = self.of_type;
        if of_type.is_float() {
            let sum = of_type.float(old_bits) + of_type.float(data_bits);
            return (self.verb == "add").then_some(of_type.float_bits(sum));
        }
        let (old, data) = (of_type.integer(old_bits), of_type.integer(data_bits));
        let new = match self.verb {
            "add" => old + data,
            "sub" => old - data,
            "min" => old.min(data),
            "max" => old.max(data),
            "and" => old & data,
            "or" => old | data,
            "xor" => old ^ data,
            "swap" | "wrxchg" | "storexchg" => data,
            "cmpswap" | "cmpst" | "cmpstore" if old_bits == data_bits >> of_type.width() => data,
            "cmpswap" | "cmpst" | "cmpstore" => old,
            "inc" if old >= data => 0,
            "inc" => old + 1,
            "dec" if old == 0 || old > data => data,
            "dec" => old - 1,
            _ => return None,
        };
        Some(of_type.integer_bits(new))
    }
}
