//! The three forms of a table of relocations in an ELF object.

use super::fields::{Fields, index_within};
use super::parts::Relocation;

/// The type of a table whose addends stand in the bytes that are filled.
pub(super) const TYPE_REL: u64 = 9;
/// The type of a table with addends.
pub(super) const TYPE_RELA: u64 = 4;
/// The type of LLVM's compact table, which `-Wa,--crel` asks for.
pub(super) const TYPE_CREL: u64 = 0x4000_0014;

/// The relocations in a table of this type, for a file whose addresses have `word` bytes.
pub(super) fn read(
    kind: u64,
    table: Fields<'_>,
    word: usize,
    symbol_count: usize,
) -> Option<Vec<Relocation>> {
    if kind == TYPE_CREL {
        return read_compact(table.bytes, symbol_count);
    }
    let has_addend = kind == TYPE_RELA;
    let bits_of_kind = if word == 8 { 32 } else { 8 };
    let mut relocations = Vec::new();
    for record in table.records(if has_addend { 3 * word } else { 2 * word }) {
        let info = record.number(word, word);
        relocations.push(Relocation {
            offset: record.number(0, word),
            symbol: symbol_index(info >> bits_of_kind, symbol_count),
            kind: info & ((1 << bits_of_kind) - 1),
            addend: if has_addend {
                record.signed_number(2 * word, word)
            } else {
                0
            },
        });
    }
    Some(relocations)
}

/// The index of a symbol in our list, which lacks the empty first one of the file's table.
fn symbol_index(in_table: u64, symbol_count: usize) -> Option<usize> {
    index_within(in_table.checked_sub(1)?, symbol_count)
}

/// Reads a compact table. Each entry has the step from the previous offset, then flags for the
/// other fields that change, and then a step for each of those.
fn read_compact(mut bytes: &[u8], symbol_count: usize) -> Option<Vec<Relocation>> {
    let (header, _) = take_number(&mut bytes)?;
    let (count, has_addends, offset_shift) = (header >> 3, header & 4 != 0, header & 3);
    let flag_count = if has_addends { 3 } else { 2 };

    let mut relocations = Vec::new();
    let mut offset = 0_u64;
    let mut fields = [0_i64; 3];
    for _ in 0..count {
        let (first, _) = take_number(&mut bytes)?;
        offset = offset.wrapping_add(first >> flag_count);
        for (bit, field) in fields[..flag_count].iter_mut().enumerate() {
            if first >> bit & 1 != 0 {
                *field = field.wrapping_add(take_signed_number(&mut bytes)?);
            }
        }
        let [symbol, kind, addend] = fields;
        relocations.push(Relocation {
            offset: offset << offset_shift,
            symbol: symbol_index(symbol.cast_unsigned(), symbol_count),
            kind: kind.cast_unsigned(),
            addend,
        });
    }
    Some(relocations)
}

/// Takes a LEB128 number from the start of `bytes`, and returns it with the number of its bits.
fn take_number(bytes: &mut &[u8]) -> Option<(u64, u32)> {
    let (mut number, mut bits) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f).checked_shl(bits)?;
        bits += 7;
        if byte & 0x80 == 0 {
            return Some((number, bits));
        }
    }
}

fn take_signed_number(bytes: &mut &[u8]) -> Option<i64> {
    let (number, bits) = take_number(bytes)?;
    let unused_bits = 64_u32.saturating_sub(bits);
    Some((number << unused_bits).cast_signed() >> unused_bits)
}
