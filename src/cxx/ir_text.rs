//! The part of LLVM IR, as text, that decides the machine code.

use std::collections::HashSet;

use super::raw_text::find_all;

/// The first line after those that name the source and the dump.
const FIRST_LINE: &str = "\ntarget datalayout = ";

/// What stands before the node that tells where in the source a call or inline assembly is.
const POSITION: &[u8] = b"!srcloc ";

/// The module without the lines that name its file, if the text is one.
pub(crate) fn module_in(text: &[u8]) -> Option<&[u8]> {
    // A path has at most a few thousand bytes, so the whole text need not be searched.
    let head = &text[..text.len().min(1 << 16)];
    let start = *find_all(head, FIRST_LINE).first()?;
    Some(&text[start..])
}

/// The pieces of a module that remain without the positions of its inline assembly.
///
/// Those count the bytes of all text before it, so any edit of a header changes them, and they serve
/// only for messages. It still shows which statements have the same position.
pub(crate) fn without_positions(module: &[u8]) -> Vec<&[u8]> {
    let mut of_positions = HashSet::new();
    for offset in find_all(module, "srcloc !") {
        of_positions.insert(digits_at(module, offset + "srcloc !".len()));
    }
    if of_positions.is_empty() {
        return vec![module];
    }

    // LLVM keeps equal nodes once, so a position may also be an alignment or a size.
    let mut definitions = Vec::new();
    for offset in find_all(module, "!") {
        let before = &module[..offset];
        let node = digits_at(module, offset + 1);
        if node.is_empty() {
            continue;
        }
        if before.ends_with(b"\n") {
            definitions.push((node, offset + 1 + node.len()));
        } else if !before.ends_with(POSITION) {
            of_positions.remove(node);
        }
    }

    let mut pieces = Vec::new();
    let mut start = 0;
    for (node, value) in definitions {
        if of_positions.contains(node) {
            pieces.push(&module[start..value]);
            let line = module[value..].iter().take_while(|byte| **byte != b'\n');
            start = value + line.count();
        }
    }
    pieces.push(&module[start..]);
    pieces
}

fn digits_at(text: &[u8], start: usize) -> &[u8] {
    let digits = text[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_digit());
    &text[start..start + digits.count()]
}

#[cfg(test)]
mod tests {
    use super::{module_in, without_positions};

    #[test]
    fn the_names_of_the_file_and_the_dump_do_not_count() {
        let text = b"; *** IR Dump ***\nsource_filename = \"a\"\ntarget datalayout = \"e\"\n";
        assert_eq!(module_in(text).unwrap(), b"\ntarget datalayout = \"e\"\n");
        assert_eq!(module_in(b"BC\xc0\xde"), None);
    }

    #[test]
    fn a_position_counts_only_if_its_node_has_another_use() {
        let code = "call asm, !srcloc !1\ncall asm, !srcloc !2\nload, !align !2, !range !12\n";
        let module = format!("{code}!1 = !{{i64 70}}\n!2 = !{{i64 64}}\n!12 = !{{i64 5}}\n");
        assert_eq!(
            String::from_utf8(without_positions(module.as_bytes()).concat()).unwrap(),
            format!("{code}!1\n!2 = !{{i64 64}}\n!12 = !{{i64 5}}\n")
        );
    }
}
