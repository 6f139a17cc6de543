//! `cargo xtask codegen [CLANG…]`: refreshes the columns of the target table that a compiler can
//! confirm.

mod measure;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use hip_build::target::{Target, WaveSize};

use self::measure::Facts;
use crate::{Result, repository};

/// Asks the given compilers, or else each `clang-N` on `PATH` from the newest down. The first to
/// know a chip decides.
pub(crate) fn run(args: &[&str]) -> Result {
    let compilers: Vec<PathBuf> = match args {
        [] => (19..40)
            .rev()
            .filter_map(|major| which::which(format!("clang-{major}")).ok())
            .collect(),
        _ => args.iter().map(PathBuf::from).collect(),
    };
    if compilers.is_empty() {
        return Err(
            "found no clang-19 or later on PATH: run `cargo xtask setup`, or `cargo xtask codegen \
             CLANG`"
                .into(),
        );
    }
    let mut asked = BTreeMap::new();
    for clang in &compilers {
        for target in measure::processors(clang)? {
            asked.entry(target).or_insert(clang);
        }
    }

    let path = repository().join("src/target/table.rs");
    let mut table = fs::read_to_string(&path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let mut new_rows = Vec::new();
    for (target, clang) in &asked {
        let facts = Facts::measure(clang, target)?;
        if target.info().map(Facts::of).as_ref() == Some(&facts) {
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
    println!("checked {} processors in {}", asked.len(), path.display());
    if new_rows.is_empty() {
        return Ok(());
    }
    Err(format!(
        "a compiler cannot tell a new chip's generation or generic; add these rows with both \
         filled in:\n{}",
        new_rows.join("\n")
    )
    .into())
}

fn isa_call(target: &Target, facts: &Facts) -> String {
    let waves = match facts.wave_sizes[..] {
        [WaveSize::Wave32] => "W32",
        [WaveSize::Wave64] => "W64",
        [WaveSize::Wave32, _] => "W32_64",
        _ => "&[WaveSize::Wave64, WaveSize::Wave32]",
    };
    let settings = [
        facts.sramecc.then_some("Sramecc"),
        facts.xnack.then_some("Xnack"),
    ];
    let settings = settings
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ");
    format!(
        "isa(\"{target}\", {:#04x}, {waves}, &[{settings}], &{:?})",
        facts.mach, facts.features
    )
}

/// The table with the target's `isa(…)` call replaced, if it has one.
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
