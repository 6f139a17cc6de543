//! The part of LLVM IR, as text, that decides the machine code.

use std::collections::VecDeque;

use super::raw_text::find_all;

/// The first line after those that name the source and the dump.
const FIRST_LINE: &str = "\ntarget datalayout = ";

/// What stands before the node that tells where in the source a call or inline assembly is.
const POSITION: &str = "!srcloc ";

/// Whether IR has inline assembly, or anything else of which only a later stage can warn by its
/// position in the source.
pub(crate) fn has_positions(text: &[u8]) -> bool {
    !find_all(text, POSITION).is_empty()
}

/// A module in a form that is equal only for equal modules, unless the text is not one.
///
/// The form does not name the module's file. Its metadata nodes are numbered in the order of their
/// first use, since clang 24 numbers them differently in a dump and in its output.
///
/// It has no positions of inline assembly either, but only shows which are equal. They are offsets
/// into all text before it, so any edit of a header changes them, and they serve only for messages.
pub(crate) fn canonical(text: &[u8]) -> Option<Vec<u8>> {
    // A path has at most a few thousand bytes, so the whole text need not be searched.
    let head = &text[..text.len().min(1 << 16)];
    let module = &text[*find_all(head, FIRST_LINE).first()?..];
    let (code, nodes) = split_off_nodes(module)?;

    let mut writer = Renumbering {
        nodes,
        count: 0,
        waiting: VecDeque::new(),
        output: Vec::with_capacity(module.len()),
    };
    writer.copy(code)?;
    while let Some((number, definition)) = writer.waiting.pop_front() {
        writer.output.extend(number.to_le_bytes());
        writer.copy(definition)?;
    }
    Some(writer.output)
}

/// A numbered metadata node.
#[derive(Clone, Copy, Default)]
struct Node<'a> {
    /// Its line, from the end of its number on.
    definition: Option<&'a [u8]>,
    new_number: Option<usize>,
    /// Whether its definition is part of the output.
    is_needed: bool,
}

/// Splits a module before its numbered nodes, which are its last lines. Each is at its number.
fn split_off_nodes(module: &[u8]) -> Option<(&[u8], Vec<Node<'_>>)> {
    let mut nodes = Vec::new();
    let mut code = module.trim_ascii_end();
    while let Some(line_end) = code.iter().rposition(|byte| *byte == b'\n')
        && let Some(line) = code[line_end + 1..].strip_prefix(b"!")
        && let Some((number, definition)) = split_number(line)
    {
        // No real number comes near this, and a wrong one must not take all memory.
        if number > module.len() {
            return None;
        }
        nodes.resize(nodes.len().max(number + 1), Node::default());
        nodes[number].definition = Some(definition);
        code = code[..line_end].trim_ascii_end();
    }
    Some((code, nodes))
}

/// The number with which a text starts, and the rest.
fn split_number(text: &[u8]) -> Option<(usize, &[u8])> {
    let mut length = 0;
    while length < text.len() && text[length].is_ascii_digit() {
        length += 1;
    }
    let (digits, rest) = text.split_at(length);
    Some((std::str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

struct Renumbering<'a> {
    nodes: Vec<Node<'a>>,
    /// How many nodes have a new number.
    count: usize,
    /// The new numbers and the definitions of the nodes that are needed and not yet written.
    waiting: VecDeque<(usize, &'a [u8])>,
    output: Vec<u8>,
}

impl Renumbering<'_> {
    /// Writes a text with the new number of each node that it names.
    fn copy(&mut self, text: &[u8]) -> Option<()> {
        // LLVM writes a quote within a string as `\22`, so quotes come in pairs.
        let quotes = find_all(text, "\"");
        let mut quotes_before = 0;
        let mut copied_up_to = 0;
        for mark in find_all(text, "!") {
            while quotes_before < quotes.len() && quotes[quotes_before] < mark {
                quotes_before += 1;
            }
            if quotes_before % 2 == 0
                && let Some((number, rest)) = split_number(&text[mark + 1..])
            {
                let is_position = text[..mark].ends_with(POSITION.as_bytes());
                let new_number = self.use_node(number, is_position)?;
                self.output.extend_from_slice(&text[copied_up_to..=mark]);
                self.output.extend_from_slice(&new_number.to_le_bytes());
                copied_up_to = text.len() - rest.len();
            }
        }
        self.output.extend_from_slice(&text[copied_up_to..]);
        self.output.push(b'\n');
        Some(())
    }

    /// The new number of a node. There is none for one that is not defined.
    fn use_node(&mut self, number: usize, is_position: bool) -> Option<usize> {
        let node = self.nodes.get_mut(number)?;
        if node.new_number.is_none() {
            node.new_number = Some(self.count);
            self.count += 1;
        }
        // LLVM keeps equal nodes once, so a position is needed if it is also an alignment or a size.
        if !node.is_needed && !is_position {
            node.is_needed = true;
            self.waiting.push_back((node.new_number?, node.definition?));
        }
        node.new_number
    }
}

#[cfg(test)]
mod tests {
    use super::canonical;

    fn are_equal(modules: [&str; 2]) -> bool {
        let [first, second] = [0, 1].map(|index| {
            let head = format!("; dump {index}\nsource_filename = \"{index}\"");
            let text = format!("{head}\ntarget datalayout = \"e\"\n{}\n", modules[index]);
            canonical(text.as_bytes()).unwrap()
        });
        first == second
    }

    #[test]
    fn the_numbers_of_nodes_do_not_count_and_all_else_does() {
        let module = "@s = c\"!1\"\nload, !a !0, !b !1\n\n!0 = !{!2}\n!1 = !{}\n!2 = !{i64 5}";
        let renumbered = "@s = c\"!1\"\nload, !a !9, !b !3\n\n!1 = !{i64 5}\n!3 = !{}\n!9 = !{!1}";
        assert!(are_equal([module, renumbered]));
        for (old, new) in [
            ("i64 5", "i64 6"),
            ("c\"!1\"", "c\"!2\""),
            ("!b !1", "!b !0"),
            ("!{!2}", "!{!1}"),
        ] {
            assert!(!are_equal([module, &module.replace(old, new)]), "{new}");
        }
    }

    #[test]
    fn a_position_is_dropped_unless_its_node_has_another_use() {
        let module = "asm, !srcloc !1\nasm, !srcloc !2\nload, !align !2\n!1 = !{i64 70}\n\
                      !2 = !{i64 64}";
        let moved = module.replace("70", "71");
        assert!(are_equal([module, &moved]));
        assert!(!are_equal([module, &module.replace("64}", "32}")]));
        let same_position = module.replace("!srcloc !1", "!srcloc !2");
        assert!(!are_equal([module, &same_position]));
    }

    #[test]
    fn what_is_no_whole_module_has_no_form() {
        assert_eq!(canonical(b"BC\xc0\xde"), None);
        assert_eq!(
            canonical(b"\ntarget datalayout = \"e\"\nload, !a !0\n"),
            None
        );
    }
}
