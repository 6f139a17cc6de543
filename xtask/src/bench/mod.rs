//! `cargo xtask bench`: times `cargo-hip-build` and its peers on the same cores and compiler, and
//! prints the ratios.
//!
//! The peers are the usual ways to build kernels without this crate: Ninja, and a script that runs
//! clang. Each row of the benchmark is one scenario, and prints its figures and their goals.

mod cargo;
mod cold;
mod context;
mod dependencies;
mod machine;
mod options;
mod ours;
mod peers;
mod project;
mod rebuild;
mod report;
mod scale;
mod sccache;
mod stored;
mod tensors;
mod timing;
mod typed;
mod user_crate;

use std::fmt::Write;

use self::context::Bench;
use self::machine::Machine;
use self::options::Options;
use crate::Result;

/// The start of the help. The list of rows follows it.
const USAGE: &str = "\
Usage: cargo xtask bench [OPTIONS] [ROW]...

Options:
  --hip NAME   The HIP installation in target/toolchains [default: hip-7]
  --jobs N     Jobs for us and for Ninja [default: one for each core]
  --kernels N  Only the first N kernels of each set: for trying the benchmark, not for quoting it

Rows [default: all, which takes tens of minutes]:
";

/// One scenario of the benchmark.
struct Row {
    name: &'static str,
    /// What it measures, for the help.
    description: &'static str,
    measure: fn(&mut Bench) -> Result,
}

/// The rows always run in this order, whatever their order on the command line.
const ROWS: [Row; 23] = [
    Row {
        name: "tensors",
        description: "a library like real ones, cold and after two edits of its headers, against Ninja",
        measure: tensors::builds,
    },
    Row {
        name: "headers",
        description: "the same with the toolchain's headers first, cold and with no setting",
        measure: tensors::headers_first,
    },
    Row {
        name: "audit",
        description: "an audit of a quarter of that library, against Ninja",
        measure: tensors::audit,
    },
    Row {
        name: "small",
        description: "a cold build of the small kernels, and its bytes, against Ninja",
        measure: cold::small,
    },
    Row {
        name: "generics",
        description: "the same, against Ninja with our generic targets",
        measure: cold::generics,
    },
    Row {
        name: "unchanged",
        description: "a build with nothing changed",
        measure: rebuild::unchanged,
    },
    Row {
        name: "edit",
        description: "a build with one source edited",
        measure: rebuild::edit,
    },
    Row {
        name: "chip",
        description: "a build with one chip added",
        measure: rebuild::chip,
    },
    Row {
        name: "checkout",
        description: "a second checkout with a shared cache",
        measure: rebuild::checkout,
    },
    Row {
        name: "single",
        description: "one kernel for one chip, against clang",
        measure: cold::single,
    },
    Row {
        name: "heavy",
        description: "the template-heavy kernels, cold and after a harmless edit, against Ninja",
        measure: cold::heavy,
    },
    Row {
        name: "library",
        description: "a cold build of the small kernels as a library, against Ninja",
        measure: cold::library,
    },
    Row {
        name: "bindings",
        description: "a cold build of the small kernels with bindings, against one without",
        measure: cold::bindings,
    },
    Row {
        name: "set",
        description: "the generated Rust for 500 instances in a set, and its `cargo check`",
        measure: typed::set,
    },
    Row {
        name: "launch",
        description: "a repeated launch through hip-launch, against a bare one, in the simulator",
        measure: typed::launch,
    },
    Row {
        name: "sccache",
        description: "a cold build through sccache",
        measure: sccache::cold,
    },
    Row {
        name: "scale",
        description: "time and memory for ten times the kernels",
        measure: scale::kernels,
    },
    Row {
        name: "verify",
        description: "time and memory of `verify` on libraries of 100 MB and 1 GB",
        measure: scale::verify,
    },
    Row {
        name: "stored",
        description: "the record, time and memory of `prebuild` for 200 and 2,000 sources",
        measure: stored::sources,
    },
    Row {
        name: "serial",
        description: "a cold build of the small kernels, against a serial script",
        measure: cold::serial,
    },
    Row {
        name: "plain",
        description: "a cold build of the small kernels without precompiled headers",
        measure: cold::plain,
    },
    Row {
        name: "cargo",
        description: "`cargo build`, clippy and a release build, against a serial build script",
        measure: cargo::steps,
    },
    Row {
        name: "dependencies",
        description: "CPU time to compile hip-build and its default dependencies",
        measure: dependencies::compile,
    },
];

/// Runs the rows that the arguments name, or all of them. Fails if any misses a goal.
pub(crate) fn run(arguments: &[&str]) -> Result {
    if arguments.contains(&"-h") || arguments.contains(&"--help") {
        print!("{}", help());
        return Ok(());
    }
    let options = Options::parse(arguments).map_err(|error| format!("{error}\n\n{}", help()))?;
    let rows = select_rows(&options.rows)?;

    let mut bench = Bench::new(Machine::prepare(&options)?);
    println!("{}\n", bench.machine.describe()?);
    peers::warm_up(&bench.machine)?;
    for row in rows {
        bench.report.start_row(row.name);
        // One broken row must not cost the rest of a long run.
        if let Err(error) = (row.measure)(&mut bench) {
            bench.report.fail(&error);
        }
    }
    bench.report.finish()
}

/// The rows with these names, or all rows if there are no names.
fn select_rows(names: &[&str]) -> Result<Vec<&'static Row>> {
    for name in names {
        if !ROWS.iter().any(|row| row.name == *name) {
            return Err(format!("there is no row or option `{name}`\n\n{}", help()).into());
        }
    }
    let selected = ROWS
        .iter()
        .filter(|row| names.is_empty() || names.contains(&row.name));
    Ok(selected.collect())
}

fn help() -> String {
    let mut text = USAGE.to_owned();
    for row in &ROWS {
        let _ = writeln!(text, "  {:<12}  {}", row.name, row.description);
    }
    text
}
