//! Whether a macro has one meaning throughout a source, by the definitions that `-E -dD` prints.

use std::collections::{BTreeSet, HashMap};

use super::definitions::is_definition;
use super::tokens::{CodeLine, CodeLines, Place};

/// Why a macro has no one value.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Ambiguity {
    /// It, or a macro that it uses, has one definition at the first place and another at the second.
    Redefined { name: String, places: [Place; 2] },
    /// It is a list in brackets, of which C++ would take the last item.
    List,
}

/// The definitions of all macros in one source.
pub(crate) struct MacroHistory<'t> {
    by_name: HashMap<&'t str, Vec<Definition<'t>>>,
    /// Whether `pop_macro` may have brought a definition back, which the text does not show.
    has_pop_macro: bool,
}

/// One `#define`. Time is counted in lines of the user's own code.
struct Definition<'t> {
    /// All that follows the name.
    text: &'t str,
    line: CodeLine<'t>,
    from: usize,
    /// When it was removed or replaced, if it was.
    until: Option<usize>,
}

impl<'t> MacroHistory<'t> {
    /// Reads the preprocessor's output. `is_own` says whether a file is the user's.
    pub(crate) fn read(text: &'t str, is_own: impl Fn(&str) -> bool, has_pop_macro: bool) -> Self {
        let mut by_name = HashMap::<_, Vec<Definition<'_>>>::new();
        let mut own_files = HashMap::new();
        let mut now = 0;
        for line in CodeLines::new(text) {
            if !is_definition(line.code) {
                let own = own_files.entry(line.file);
                now += usize::from(*own.or_insert_with(|| is_own(&line.unescaped_place().file)));
                continue;
            }
            let (directive, rest) = line.code.split_once(' ').unwrap_or_default();
            let (name, text) = rest.split_at(rest.find([' ', '(']).unwrap_or(rest.len()));
            let definitions = by_name.entry(name).or_default();
            if let Some(last) = definitions.last_mut() {
                last.until = last.until.or(Some(now));
            }
            if directive == "#define" {
                definitions.push(Definition {
                    text,
                    line,
                    from: now,
                    until: None,
                });
            }
        }
        Self {
            by_name,
            has_pop_macro,
        }
    }

    /// Why the value that a macro has at the end may not be the one that the user's code saw.
    pub(crate) fn ambiguity_of(&self, name: &str) -> Option<Ambiguity> {
        let own = self.by_name.get(name)?;
        if is_list(own.last()?.text) {
            return Some(Ambiguity::List);
        }
        let start = own.first()?.from;
        let mut met = BTreeSet::from([name]);
        let mut unvisited = vec![name];
        while let Some(name) = unvisited.pop() {
            let Some((last, earlier)) = self.by_name.get(name).and_then(|all| all.split_last())
            else {
                continue;
            };
            let was_seen =
                |old: &Definition<'_>| self.has_pop_macro || old.until > Some(old.from.max(start));
            if let Some(other) = earlier
                .iter()
                .find(|old| old.text != last.text && was_seen(old))
            {
                return Some(Ambiguity::Redefined {
                    name: name.to_owned(),
                    places: [other, last].map(|it| it.line.unescaped_place()),
                });
            }
            let words = last.text.split(|c: char| !c.is_alphanumeric() && c != '_');
            unvisited.extend(words.filter(|word| met.insert(word)));
        }
        None
    }
}

/// Whether a definition is such as `(16, 8)`. With a `<`, the comma may be a template's, and with a
/// quote, it may be text.
fn is_list(text: &str) -> bool {
    let Some(rest) = text
        .strip_prefix(" (")
        .filter(|_| !text.contains(['<', '"', '\'']))
    else {
        return false;
    };
    let mut depth = 1;
    for c in rest.chars() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => return false,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 1 => return true,
            _ => {}
        }
    }
    false
}
