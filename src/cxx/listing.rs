//! Comparing two assembly listings, as `clang -S` writes them, symbol by symbol.
//!
//! Two linked code objects with the same instructions still differ in every address. A listing has
//! names in their place.

use std::collections::{BTreeMap, BTreeSet};

/// The starts of the symbols that describe the target or the compile, and are no part of the
/// program.
const OF_TOOLCHAIN: [&str; 2] = ["__oclc_", "__hip_cuid_"];

/// Directives that place a symbol or describe it to a debugger.
const WITHOUT_CONTENT: [&str; 4] = [".loc", ".file", ".cfi_", ".Ltmp"];

/// A function or a variable that is not the same in two listings.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    pub(crate) symbol: String,
    /// The first line that differs, in each listing. A listing that has ended there, or lacks the
    /// symbol, has none.
    pub(crate) lines: [Option<String>; 2],
}

/// The differences in instructions, kernel descriptors and data.
pub(crate) fn differences(first: &str, second: &str) -> Vec<Difference> {
    let listings = [symbols_of(first), symbols_of(second)];
    let names: BTreeSet<&str> = listings
        .iter()
        .flat_map(|symbols| symbols.keys().copied())
        .collect();
    let mut differences = Vec::new();
    for name in names {
        let [first, second] = listings
            .each_ref()
            .map(|symbols| symbols.get(name).map_or(&[][..], Vec::as_slice));
        if first != second {
            let index = first
                .iter()
                .zip(second)
                .take_while(|(one, other)| one == other)
                .count();
            let lines =
                [first, second].map(|lines| lines.get(index).map(|line| (*line).to_owned()));
            differences.push(Difference {
                symbol: name.to_owned(),
                lines,
            });
        }
    }
    differences
}

/// The lines of each symbol, from its label to its `.size`.
fn symbols_of(listing: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut symbols = BTreeMap::<&str, Vec<&str>>::new();
    let mut declared = None;
    let mut current = None;
    for line in listing.lines().map(without_comment) {
        if line.is_empty() || WITHOUT_CONTENT.iter().any(|start| line.starts_with(start)) {
            continue;
        }
        if let Some(name) = current {
            if operand_of(".size", line) == Some(name) {
                current = None;
            } else {
                symbols.entry(name).or_default().push(line);
            }
        } else if let Some(name) = operand_of(".type", line) {
            declared = Some(name);
        } else if declared.is_some() && line.strip_suffix(':') == declared {
            current = declared;
        }
    }
    symbols.retain(|name, _| !OF_TOOLCHAIN.iter().any(|start| name.starts_with(start)));
    symbols
}

/// The symbol that a line names, if the line has this directive.
fn operand_of<'a>(directive: &str, line: &'a str) -> Option<&'a str> {
    let (name, _) = line.strip_prefix(directive)?.split_once(',')?;
    Some(name.trim())
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    // A string may hold a semicolon of its own.
    if line.starts_with(".asci") {
        return line;
    }
    line.split(';').next().unwrap_or(line).trim_end()
}

#[cfg(test)]
mod tests {
    use super::{Difference, differences};

    fn listing(target: &str, value: u32, text: &str) -> String {
        format!(
            "\t.amdgcn_target \"{target}\"\n\t.type\tk,@function\nk: ; @k\n\t.loc 0 {value} \
             1\n\ts_mov_b32 s0, {value} ; {target}\n\t.size\tk, \
             .Lfunc_end0-k\n\t.type\t.str,@object\n.str:\n\t.asciz \"a;{text}\"\n\t.size\t.str, \
             4\n\t.type __oclc_ISA_version,@object\n__oclc_ISA_version:\n\t.long \
             {target}\n\t.size __oclc_ISA_version, 4\n"
        )
    }

    #[test]
    fn instructions_and_data_count_and_the_target_does_not() {
        assert_eq!(
            differences(
                &listing("gfx1030", 1, "b"),
                &listing("gfx10-3-generic", 1, "b")
            ),
            []
        );

        let lines = [
            Some("s_mov_b32 s0, 1".to_owned()),
            Some("s_mov_b32 s0, 2".to_owned()),
        ];
        let found = differences(&listing("gfx1030", 1, "b"), &listing("gfx1030", 2, "b"));
        assert_eq!(
            found,
            [Difference {
                symbol: "k".into(),
                lines
            }]
        );

        assert_eq!(
            differences(&listing("gfx1030", 1, "b"), &listing("gfx1030", 1, "c"))[0].symbol,
            ".str"
        );
        assert_eq!(differences(&listing("gfx1030", 1, "b"), "").len(), 2);
    }
}
