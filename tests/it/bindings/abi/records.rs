//! Random C++ structs and unions, with code that fills and hashes the values in each.

use std::fmt::Write;

use crate::support::random::Random;

/// Every seed begins with these, each of which was once wrong in Rust. `@` is the record's name.
const KNOWN: [(&str, &[&str]); 7] = [
    (
        "struct @ { _Atomic(int) hits; int limit; };",
        &["hits", "limit"],
    ),
    ("struct @ { float f; int : 8; double d; };", &["f", "d"]),
    ("union @ { float f; int : 8; };", &["f"]),
    ("struct @ { double d; float f; short : 3; };", &["d", "f"]),
    (
        "struct __attribute__((packed)) @ : Aligned { char c; int i; char rest[11]; };",
        &["base", "c", "i"],
    ),
    ("struct @ { char c; _Atomic(Three) three; };", &["c"]),
    (
        "struct @ { _Atomic(Aligned) one; _Atomic(Three) two[2]; };",
        &[],
    ),
];

/// Members that hold a value. Most are plain, so that many records are passed in registers.
const PLAIN: [&str; 12] = [
    "char @",
    "short @",
    "int @",
    "long @",
    "float @",
    "float @",
    "float @",
    "double @",
    "double @",
    "void* @",
    "float @[2]",
    "char @[3]",
];
const ODD: [&str; 7] = [
    "_Atomic(int) @",
    "_Atomic(float) @",
    "_Complex float @",
    "alignas(8) char @",
    "__int128 @",
    "_Float16 @",
    "int @ __attribute__((packed))",
];

/// Members that hold none.
const HOLLOW: [&str; 8] = [
    "int : 8",
    "int : 0",
    "long : 24",
    "char : 3",
    "float @[0]",
    "Empty @",
    "[[no_unique_address]] Empty @",
    "_Atomic(Three) @",
];

const START: &str = "\
#include <stddef.h>
struct Empty {};
struct Three { char c[3]; };
struct alignas(16) Aligned { int base; };
static void set(void* p, size_t size, int seed) { for (size_t i = 0; i < size; ++i) ((char*)p)[i] = 1 + (seed * 7 + i) % 60; }
static size_t mix(size_t h, void* p, size_t size) { for (size_t i = 0; i < size; ++i) h = (h * 31 + ((char*)p)[i]) % 1000003; return h; }
";

/// One struct or union.
pub(super) struct Record {
    pub(super) name: String,
    /// Whether it, or anything that it holds, is packed.
    pub(super) is_packed: bool,
    /// Clang cannot copy an `_Atomic` struct.
    pub(super) is_copyable: bool,
    is_union: bool,
    /// The way to each of its values, as it follows `record.`.
    leaves: Vec<String>,
}

/// The C++ of this many records with their functions `fill` and `hash`.
pub(super) fn generate(random: &mut Random, count: usize) -> (String, Vec<Record>) {
    let mut source = START.to_owned();
    let mut records: Vec<Record> = Vec::new();
    for number in 0..count {
        let mut record = Record {
            name: format!("R{number}"),
            is_packed: false,
            is_copyable: true,
            is_union: false,
            leaves: Vec::new(),
        };
        let definition = if let Some((text, leaves)) = KNOWN.get(number) {
            record.leaves = leaves.iter().map(ToString::to_string).collect();
            record.is_union = text.starts_with("union");
            text.replace('@', &record.name)
        } else {
            record.define(random, &records)
        };
        record.is_copyable &= !definition.contains("_Atomic(Three)");
        writeln!(source, "{definition}\n{}", record.functions()).unwrap();
        records.push(record);
    }
    (source, records)
}

impl Record {
    /// Gives it random members, which may be of `earlier` records, and returns its definition.
    fn define(&mut self, random: &mut Random, earlier: &[Self]) -> String {
        self.is_union = random.one_in(8);
        let mut base = String::new();
        let other = &earlier[random.below(earlier.len())];
        if !self.is_union && random.one_in(6) {
            base += random.pick(&[": Empty", ": Aligned"]);
            if !other.is_union && random.one_in(2) {
                base = format!(": {}", other.name);
                self.hold(other, "");
            }
        }
        let mut members = String::new();
        for position in 0..=random.below(3) {
            members += &self.add_member(random, position, earlier);
            members += "; ";
        }
        if self.is_union {
            // Only one member of a union has a value.
            self.leaves.truncate(1);
        }

        let keyword = if self.is_union { "union" } else { "struct" };
        let (before, attribute, after) = match random.below(16) {
            0 => ("", "__attribute__((packed))", ""),
            1 => ("#pragma pack(push, 1)\n", "", "\n#pragma pack(pop)"),
            2 => ("#pragma pack(push, 4)\n", "", "\n#pragma pack(pop)"),
            3 => ("", "__attribute__((aligned(16)))", ""),
            _ => ("", "", ""),
        };
        let text = format!(
            "{before}{keyword} {attribute} {} {base} {{ {members}}};{after}",
            self.name
        );
        self.is_packed |= text.contains("pack");
        text
    }

    fn add_member(&mut self, random: &mut Random, position: usize, earlier: &[Self]) -> String {
        let name = format!("m{position}_of_{}", self.name);
        let declaration = match random.below(12) {
            0 => return random.pick(&HOLLOW).replace('@', &name),
            1 => {
                let other = &earlier[random.below(earlier.len())];
                self.hold(other, &format!("{name}."));
                return format!("{} {name}", other.name);
            }
            2 => random.pick(&ODD),
            _ => random.pick(&PLAIN),
        };
        self.leaves.push(name.clone());
        declaration.replace('@', &name)
    }

    /// Takes in the values of a record that it holds at this path.
    fn hold(&mut self, other: &Self, path: &str) {
        self.is_packed |= other.is_packed;
        self.is_copyable &= other.is_copyable;
        self.leaves
            .extend(other.leaves.iter().map(|leaf| format!("{path}{leaf}")));
    }

    fn functions(&self) -> String {
        let (mut sets, mut mixes) = (String::new(), String::new());
        for (seed, leaf) in self.leaves.iter().enumerate() {
            write!(sets, "set(&r.{leaf}, sizeof r.{leaf}, {seed}); ").unwrap();
            write!(mixes, "h = mix(h, &r.{leaf}, sizeof r.{leaf}); ").unwrap();
        }
        let name = &self.name;
        format!(
            "static void fill({name}& r) {{ {sets}}}\nstatic size_t hash({name}& r) {{ size_t h = 1; {mixes}return h; }}"
        )
    }
}
