//! The part of `plan`'s report that says which shortcuts each source may take.

use serde_json::{Value, json};

use super::ui::style::{BOLD, paint};
use super::ui::table::TextTable;
use super::ui::text::{SOURCES_SHOWN, shortened_list};
use crate::compile::SourceShortcuts;
use crate::lists::grouped_by;

pub(super) fn shortcuts_to_json(answers: &SourceShortcuts) -> Value {
    let mut report = json!({
        "group": answers.group,
        "source": answers.source,
        "code": answers.code,
    });
    for (shortcut, obstacle) in &answers.obstacles {
        report[shortcut] = json!({ "allowed": obstacle.is_none(), "why_not": obstacle });
    }
    report
}

/// A table for each set of sources that have the same answers.
pub(super) fn shortcuts_to_text(all: &[SourceShortcuts]) -> String {
    let sets = grouped_by(all, |&answers| {
        (&answers.group, answers.code, &answers.obstacles)
    });
    let mut lines = vec![paint(BOLD, "shortcuts")];
    for ((group, code, obstacles), set) in sets {
        let names = shortened_list(set.iter().map(|answers| &answers.source), SOURCES_SHOWN);
        lines.push(format!("  {code} code of {group}: {names}"));
        let mut table = TextTable::new(vec!["shortcut", "allowed"]).indented(4);
        for (shortcut, obstacle) in obstacles {
            let answer = match obstacle {
                Some(reason) => format!("no, since {reason}"),
                None => "yes".to_owned(),
            };
            table.add_row(vec![(*shortcut).to_owned(), answer]);
        }
        lines.push(table.to_string());
    }
    lines.join("\n")
}
