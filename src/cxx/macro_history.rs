//! Whether a macro has one meaning throughout a source, by the definitions that `-E -dD` prints.

use std::collections::{BTreeSet, HashMap};

use super::definitions::is_definition;
use super::tokens::{CodeLine, CodeLines, Place};

/// A macro that has one meaning at the first place, and another from the second on.
#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) name: String,
    pub(crate) places: [Place; 2],
}

/// The definitions of all macros in one source.
pub(crate) struct MacroHistory<'t> {
    by_name: HashMap<&'t str, Vec<Definition<'t>>>,
    /// The lines of the user's own code, by which time is counted.
    own_lines: Vec<CodeLine<'t>>,
    /// Whether `pop_macro` may have brought a definition back, which the text does not show.
    has_pop_macro: bool,
}

/// One `#define`.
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
        let mut own_lines = Vec::new();
        for line in CodeLines::new(text) {
            if !is_definition(line.code) {
                let own = own_files.entry(line.file);
                if *own.or_insert_with(|| is_own(&line.unescaped_place().file)) {
                    own_lines.push(line);
                }
                continue;
            }
            let now = own_lines.len();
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
            own_lines,
            has_pop_macro,
        }
    }

    /// The first change of a macro, or of one that it uses, by which some of the user's code may have
    /// seen another value than the last.
    pub(crate) fn change_of(&self, name: &str) -> Option<Change> {
        let start = self.by_name.get(name)?.first()?.from;
        let mut met = BTreeSet::from([name]);
        let mut unvisited = vec![name];
        while let Some(name) = unvisited.pop() {
            let definitions = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
            let Some(last) = definitions.last() else {
                continue;
            };
            if let Some(line) = self.other_meaning(name, definitions, start) {
                return Some(Change {
                    name: name.to_owned(),
                    places: [line, last.line].map(|line| line.unescaped_place()),
                });
            }
            unvisited.extend(names_used_by(last.text).filter(|word| met.insert(word)));
        }
        None
    }

    /// Where a name has another meaning than that of its last definition, from the time `start` on.
    fn other_meaning(
        &self,
        name: &str,
        definitions: &[Definition<'t>],
        start: usize,
    ) -> Option<CodeLine<'t>> {
        let (first, last) = (definitions.first()?, definitions.last()?);
        let was_seen =
            |old: &Definition<'_>| self.has_pop_macro || old.until > Some(old.from.max(start));
        if let Some(other) = definitions
            .iter()
            .find(|old| old.text != last.text && was_seen(old))
        {
            return Some(other.line);
        }
        // Before it was a macro, it may have been the name of a constant.
        let before = self.own_lines.get(start..first.from)?.iter();
        before
            .copied()
            .find(|line| words_in(line.code).any(|word| word == name))
    }
}

/// The words of a definition, without the macro's own parameters.
fn names_used_by(text: &str) -> impl Iterator<Item = &str> {
    let with_parameters = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let (parameters, body) = with_parameters.unwrap_or(("", text));
    words_in(body).filter(move |word| !words_in(parameters).any(|parameter| parameter == *word))
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Whether an expansion is a list in brackets, such as `(16, 8)`, of which C++ would take the last item.
pub(crate) fn is_list(expansion: &str) -> bool {
    // A comma within quotes is text. LLVM writes a double quote with a backslash.
    if expansion.contains(['\\', '\'']) {
        return false;
    }
    let without_shifts = expansion
        .replace("<<", "")
        .replace("<=", "")
        .replace(">=", "");
    let inner = without_shifts.trim_start_matches(['(', ' ']);
    let has_templates = inner.contains('<') && inner.contains('>');
    let mut depth = 0;
    for c in inner.chars() {
        match c {
            '(' | '[' | '{' => depth += 1,
            '<' if has_templates => depth += 1,
            ')' | ']' | '}' => depth = (depth - 1).max(0),
            '>' if has_templates => depth = (depth - 1).max(0),
            ',' if depth == 0 => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_list;

    #[test]
    fn only_a_comma_outside_all_calls_and_templates_makes_a_list() {
        for text in [
            "(16, 8)",
            "((16), 8)",
            "(16 << 1, 8)",
            "(16 >> 1, 8)",
            "(a < b, 8)",
            "(f(1, 2), 8)",
        ] {
            assert!(is_list(text), "{text}");
        }
        for text in [
            "16",
            "(max(1, 2))",
            "(Max<1, Min<2, 3>>::value)",
            "(P{1, 2})",
            "(',')",
            r"(\22a,b\22)",
        ] {
            assert!(!is_list(text), "{text}");
        }
    }
}
