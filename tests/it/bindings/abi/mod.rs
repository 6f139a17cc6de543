//! Random structs have clang's layout in Rust, and are passed as clang passes them or not at all.
//!
//! `ABI_SEED` is the first seed, and `ABI_SEEDS` their number:
//!
//! ```text
//! ABI_SEEDS=50 cargo test --all-features --test it bindings::abi
//! ```

mod records;

use std::fmt::Write;
use std::process::Command;

use self::records::Record;
use super::generated;
use crate::support::cargo::Outcome;
use crate::support::project::Project;
use crate::support::random::{Random, number_in};
use crate::support::rustc;
use crate::support::toolchains::{self, Toolchain};

const RECORDS_PER_SEED: usize = 150;

/// The C++ of each record `T`. The further arguments are parameters that use up some registers.
const FUNCTIONS: &str = r#"
#define FUNCTIONS(T, ...) \
  extern "C" void fill_##T(T* p, size_t* layout) { fill(*p); layout[0] = sizeof(T); layout[1] = alignof(T); } \
  extern "C" size_t hash_##T(T* p) { return hash(*p); } \
  extern "C" size_t take_##T(__VA_ARGS__ T value, int last, float other) { return hash(value) + last + size_t(other); }
#define MAKE(T) extern "C" T make_##T() { T value; fill(value); return value; }
"#;

/// The Rust that checks one record, given the calls that pass it by value.
const CHECK: &str = r"
use ops::*;
macro_rules! check {
    ($ty:ident, $fill:ident, $hash:ident, $is_packed:expr, |$value:ident, $expected:ident| $calls:block) => { unsafe {
        let mut $value: $ty = std::mem::zeroed();
        let mut layout = [0; 2];
        $fill(&mut $value, layout.as_mut_ptr());
        let $expected = $hash(&mut $value);
        assert_eq!(size_of::<$ty>(), layout[0], stringify!($ty));
        // Packing that no offset shows gives a larger alignment, as the manual says.
        assert!(align_of::<$ty>() == layout[1] || ($is_packed && align_of::<$ty>() > layout[1]), stringify!($ty));
        $calls
    } };
}
";

/// Some integers and floats before a record, as C++ declares them and as Rust gives them.
fn arguments_before(random: &mut Random) -> (String, String) {
    let (integers, floats) = (
        random.pick(&[0, 0, 0, 4, 5, 6]),
        random.pick(&[0, 0, 0, 7, 8]),
    );
    (
        "long, ".repeat(integers) + &"double, ".repeat(floats),
        "1, ".repeat(integers) + &"1.0, ".repeat(floats),
    )
}

/// The check of one record, with each call that has a binding in `rust`.
fn check_of(record: &Record, before: &str, rust: &str) -> String {
    let Record {
        name, is_packed, ..
    } = record;
    let mut calls = String::new();
    if rust.contains(&format!("fn take_{name}(")) {
        write!(
            calls,
            "assert_eq!(take_{name}({before}value, 3, 4.0), expected + 7, \"{name}\");"
        )
        .unwrap();
    }
    if rust.contains(&format!("fn make_{name}(")) {
        write!(
            calls,
            "assert_eq!(hash_{name}(&mut make_{name}()), expected, \"{name}\");"
        )
        .unwrap();
    }
    format!(
        "check!({name}, fill_{name}, hash_{name}, {is_packed}, |value, expected| {{ {calls} }});\n"
    )
}

fn check_seed(toolchain: &Toolchain, seed: u64) {
    let runtime = need!(toolchains::runtime());
    let mut random = Random::new(seed);
    let (mut source, records) = records::generate(&mut random, RECORDS_PER_SEED);
    source += FUNCTIONS;
    let mut arguments = Vec::new();
    for Record {
        name, is_copyable, ..
    } in &records
    {
        let (declared, given) = arguments_before(&mut random);
        writeln!(source, "FUNCTIONS({name}, {declared})").unwrap();
        if *is_copyable {
            writeln!(source, "MAKE({name})").unwrap();
        }
        arguments.push(given);
    }
    let project = Project::new(toolchain);
    let library =
        "libraries.ops = { sources = 'ops.cu', bindings = true, opt-level = 0, flags = '-w' }";
    project.manifest(&format!("targets = 'gfx90a'\n{library}"));
    project.write("ops.cu", &source).build(&[]).says(0, &[]);

    let rust = generated(&project);
    let passed = rust.matches("fn take_").count();
    assert!(
        (30..records.len() - 30).contains(&passed),
        "{passed} are passed by value"
    );
    let checks = records.iter().zip(&arguments);
    let checks: String = checks
        .map(|(record, before)| check_of(record, before, &rust))
        .collect();
    let out = format!("-L{}", project.beside("out").display());
    let search = format!("-L{}", runtime.display());
    let link = [&out, &search, "-Awarnings", "-lstatic=ops", "-lamdhip64"];
    // The harness shows this if the test fails.
    println!("seed {seed}\n{source}");
    let program = rustc::compile(&project, &format!("{CHECK}fn main() {{\n{checks}}}"), &link);
    Outcome::ok(Command::new(program).env("LD_LIBRARY_PATH", &runtime));
}

fn check_seeds(toolchain: &Toolchain) {
    let first = number_in("ABI_SEED").unwrap_or(0);
    for seed in first..first + number_in("ABI_SEEDS").unwrap_or(1) {
        check_seed(toolchain, seed);
    }
}

#[test]
fn records_agree_with_clang_22() {
    check_seeds(&need!(toolchains::clang22_hip64()));
}

#[test]
fn records_agree_with_clang_24() {
    check_seeds(&need!(toolchains::clang24_hip7()));
}
