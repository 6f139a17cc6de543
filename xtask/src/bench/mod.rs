//! `cargo xtask bench`: times `cargo-hip-build` and its peers on the same cores and compiler, and
//! prints the ratios.

mod cold;
mod dependencies;
mod machine;
mod ours;
mod peers;
mod project;
mod rebuild;
mod report;
mod scale;
mod sccache;
mod timing;

use std::fmt::Write;

use self::machine::{Machine, Options};
use self::project::{Kind, Project};
use self::report::Report;
use crate::Result;

/// A row's name, what it measures, and the function that does. Rows always run in this order.
type Row = (&'static str, &'static str, fn(&mut Bench) -> Result);

const ROWS: [Row; 14] = [
    (
        "small",
        "a cold build of the small kernels, and its bytes, against Ninja",
        cold::small,
    ),
    (
        "unchanged",
        "a build with nothing changed",
        rebuild::unchanged,
    ),
    ("edit", "a build with one source edited", rebuild::edit),
    ("chip", "a build with one chip added", rebuild::chip),
    (
        "checkout",
        "a second checkout with a shared cache",
        rebuild::checkout,
    ),
    (
        "single",
        "one kernel for one chip, against clang",
        cold::single,
    ),
    (
        "heavy",
        "a cold build of the template-heavy kernels, against Ninja",
        cold::heavy,
    ),
    (
        "library",
        "a cold build of the small kernels as a library, against Ninja",
        cold::library,
    ),
    ("sccache", "a cold build through sccache", sccache::cold),
    (
        "scale",
        "time and memory for ten times the kernels",
        scale::kernels,
    ),
    (
        "verify",
        "time and memory of `verify` on libraries of 100 MB and 1 GB",
        scale::verify,
    ),
    (
        "serial",
        "a cold build of the small kernels, against a serial script",
        cold::serial,
    ),
    (
        "plain",
        "a cold build of the small kernels without precompiled headers",
        cold::plain,
    ),
    (
        "dependencies",
        "CPU time to compile hip-build and its default dependencies",
        dependencies::compile,
    ),
];

/// What the rows share.
struct Bench {
    machine: Machine,
    report: Report,
    baseline: Option<(Project, ours::Build)>,
}

impl Bench {
    /// The small kernels and our cold build of them, which is made once however many rows compare
    /// with it.
    fn baseline(&mut self) -> Result<(Project, ours::Build)> {
        if let Some(baseline) = &self.baseline {
            return Ok(baseline.clone());
        }
        let project = self.small_kernels("small", Kind::Modules)?;
        let build = ours::build(&mut ours::command(&self.machine, &project))?;
        Ok(self.baseline.insert((project, build)).clone())
    }

    /// A fresh project of the small kernels.
    fn small_kernels(&self, name: &str, kind: Kind) -> Result<Project> {
        Project::create(
            self.machine.directory(name),
            kind,
            &self.machine.kernels("small")?,
        )
    }
}

pub(crate) fn run(arguments: &[&str]) -> Result {
    if arguments
        .iter()
        .any(|word| matches!(*word, "-h" | "--help"))
    {
        print!("{}", help());
        return Ok(());
    }
    let (options, names) =
        Options::parse(arguments).map_err(|error| format!("{error}\n\n{}", help()))?;
    if let Some(name) = names
        .iter()
        .find(|name| ROWS.iter().all(|row| row.0 != **name))
    {
        return Err(format!("there is no row or option `{name}`\n\n{}", help()).into());
    }
    let mut bench = Bench {
        machine: Machine::prepare(options)?,
        report: Report::default(),
        baseline: None,
    };
    println!("{}\n", bench.machine.describe()?);
    peers::warm_up(&bench.machine)?;
    for (name, _, measure) in ROWS
        .iter()
        .filter(|row| names.is_empty() || names.contains(&row.0))
    {
        bench.report.start(name);
        // One broken row must not cost the rest of a long run.
        if let Err(error) = measure(&mut bench) {
            bench.report.fail(&error);
        }
    }
    bench.report.finish()
}

fn help() -> String {
    let mut text = String::from(
        "\
Usage: cargo xtask bench [OPTIONS] [ROW]...

Options:
  --hip NAME   The HIP installation in target/toolchains [default: hip-7]
  --jobs N     Jobs for us and for Ninja [default: one for each core]
  --kernels N  Only the first N kernels of each set: for trying the benchmark, not for quoting it

Rows [default: all, which takes tens of minutes]:
",
    );
    for (name, purpose, _) in ROWS {
        let _ = writeln!(text, "  {name:<12}  {purpose}");
    }
    text
}
