//! `cargo xtask codegen [CLANG…]`: refreshes the columns of the target table that a compiler can
//! confirm.

mod measure;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hip_build::target::{Target, WaveSize};

use self::measure::Facts;
use crate::{Result, repository};

/// Rewrites each row of the table that differs from what a compiler says. A processor that has no
/// row is an error, since a person has to fill in the rest of it.
pub(crate) fn run(arguments: &[&str]) -> Result {
    let compilers = compilers(arguments)?;
    let compiler_for_target = first_compiler_for_each_target(&compilers)?;

    let path = repository().join("src/target/table.rs");
    let mut table = fs::read_to_string(&path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let mut new_rows = Vec::new();
    for (target, clang) in &compiler_for_target {
        let facts = Facts::measure(clang, target)?;
        if let Some(row) = target.info()
            && Facts::of(row) == facts
        {
            continue;
        }
        let call = isa_call(target, &facts);
        match replace_call(&table, target, &call) {
            Some(updated) => {
                println!("updated {call}");
                table = updated;
            }
            None => new_rows.push(format!("    {call}.of(GENERATION),")),
        }
    }
    fs::write(&path, table).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    let count = compiler_for_target.len();
    println!("checked {count} processors in {}", path.display());

    if !new_rows.is_empty() {
        let rows = new_rows.join("\n");
        let message = format!(
            "a compiler cannot tell a new chip's generation or generic; add these rows with both \
             filled in:\n{rows}"
        );
        return Err(message.into());
    }
    Ok(())
}

/// The compilers that the arguments name, or else each `clang-N` on `PATH`, the newest first.
fn compilers(arguments: &[&str]) -> Result<Vec<PathBuf>> {
    if !arguments.is_empty() {
        return Ok(arguments.iter().map(PathBuf::from).collect());
    }
    let mut compilers = Vec::new();
    for major in (19..40).rev() {
        if let Ok(clang) = which::which(format!("clang-{major}")) {
            compilers.push(clang);
        }
    }
    if compilers.is_empty() {
        let message = "found no clang-19 or later on PATH: run `cargo xtask setup`, or `cargo \
                       xtask codegen CLANG`";
        return Err(message.into());
    }
    Ok(compilers)
}

/// Maps each processor that any of the compilers knows to the first compiler that knows it.
fn first_compiler_for_each_target(compilers: &[PathBuf]) -> Result<BTreeMap<Target, &Path>> {
    let mut compiler_for_target = BTreeMap::new();
    for clang in compilers {
        for target in measure::processors(clang)? {
            compiler_for_target.entry(target).or_insert(clang.as_path());
        }
    }
    Ok(compiler_for_target)
}

/// Writes the `isa(…)` call with which a row of the table starts.
fn isa_call(target: &Target, facts: &Facts) -> String {
    let waves = match facts.wave_sizes[..] {
        [WaveSize::Wave32] => "W32",
        [WaveSize::Wave64] => "W64",
        [WaveSize::Wave32, _] => "W32_64",
        _ => "&[WaveSize::Wave64, WaveSize::Wave32]",
    };
    let mut settings = Vec::new();
    if facts.sramecc {
        settings.push("Sramecc");
    }
    if facts.xnack {
        settings.push("Xnack");
    }
    let settings = settings.join(", ");
    format!(
        "isa(\"{target}\", {:#04x}, {waves}, &[{settings}], &{:?})",
        facts.mach, facts.features
    )
}

/// The table with the target's `isa(…)` call replaced, or `None` if the target has no row.
fn replace_call(table: &str, target: &Target, call: &str) -> Option<String> {
    let (before, rest) = table.split_once(&format!("isa(\"{target}\","))?;
    let (_, after) = rest.split_once(')')?;
    Some(format!("{before}{call}{after}"))
}

#[cfg(test)]
mod tests {
    use hip_build::target::Processor;

    use super::{Facts, isa_call, replace_call};

    const TABLE: &str = include_str!("../../src/target/table.rs");

    #[test]
    fn each_row_is_written_as_it_stands() {
        for row in Processor::all() {
            let call = isa_call(&row.into(), &Facts::of(row));
            assert_eq!(
                replace_call(TABLE, &row.into(), &call).as_deref(),
                Some(TABLE),
                "{call}"
            );
        }
    }

    #[test]
    fn a_change_touches_only_its_row() {
        let row = Processor::find("gfx1250").unwrap();
        let call = isa_call(
            &row.into(),
            &Facts {
                mach: 1,
                ..Facts::of(row)
            },
        );
        assert_eq!(
            replace_call(TABLE, &row.into(), &call),
            Some(TABLE.replace("\"gfx1250\", 0x49", "\"gfx1250\", 0x01"))
        );
    }
}
