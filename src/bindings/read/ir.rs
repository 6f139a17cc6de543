//! The parts of LLVM's text format that describe functions, variables and their types.
//!
//! Each of them is one line, and no string holds a quote or a line break, since both are escaped.
//! So lines are only indexed at first, and a line is taken apart when someone asks for its fields.

use std::collections::HashMap;

/// The number of a metadata node, as in `!12`.
pub(super) type NodeId = u32;

/// The index of a module's text.
#[derive(Debug, Default)]
pub(super) struct Module<'t> {
    /// The text of each metadata node, from its first `!`.
    nodes: HashMap<NodeId, &'t str>,
    /// The lines that start the definitions of functions.
    functions: Vec<&'t str>,
    /// The lines that define global variables.
    variables: Vec<&'t str>,
}

/// A metadata node, such as `!DIBasicType(name: "int", size: 32)` or `!{!1, null}`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'m> {
    pub(super) id: NodeId,
    text: &'m str,
    module: &'m Module<'m>,
}

/// The definition of a function.
#[derive(Debug)]
pub(super) struct FunctionDefinition<'m> {
    pub(super) symbol: String,
    /// Its linkage, its calling convention and the like.
    pub(super) keywords: Vec<&'m str>,
    /// Whether its result is written through a hidden pointer.
    pub(super) returns_through_pointer: bool,
    /// Its `DISubprogram`.
    pub(super) description: Option<Node<'m>>,
}

impl<'t> Module<'t> {
    pub(super) fn index(text: &'t str) -> Self {
        let mut module = Self::default();
        for line in text.lines() {
            if line.starts_with("define ") {
                module.functions.push(line);
            } else if line.starts_with('@') {
                module.variables.push(line);
            } else if line.starts_with('!')
                && let Some((reference, node)) = line.split_once(" = ")
                && let Some(id) = node_id(reference)
            {
                module
                    .nodes
                    .insert(id, node.trim_start_matches("distinct "));
            }
        }
        module
    }

    /// The node that a reference such as `!12` names. `null` names none.
    fn node(&self, reference: &str) -> Option<Node<'_>> {
        let id = node_id(reference)?;
        Some(Node {
            id,
            text: self.nodes.get(&id)?,
            module: self,
        })
    }

    /// All nodes of one kind, in no order.
    pub(super) fn nodes_of_kind<'m>(&'m self, kind: &'m str) -> impl Iterator<Item = Node<'m>> {
        let nodes = self.nodes.iter().map(|(&id, &text)| Node {
            id,
            text,
            module: self,
        });
        nodes.filter(move |node| node.is(kind))
    }

    /// The functions that the module defines.
    pub(super) fn functions(&self) -> impl Iterator<Item = FunctionDefinition<'_>> {
        self.functions.iter().filter_map(|line| self.function(line))
    }

    /// Reads `define KEYWORDS @SYMBOL(PARAMETERS) ATTRIBUTES !dbg !12 {`.
    fn function<'m>(&'m self, line: &'m str) -> Option<FunctionDefinition<'m>> {
        let (keywords, rest) = line.split_once('@')?;
        let (symbol, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once('(')?,
        };
        let reference = rest
            .rsplit_once(" !dbg ")
            .and_then(|(_, after)| after.split(' ').next());
        Some(FunctionDefinition {
            symbol: unescaped(symbol),
            keywords: keywords.split(' ').collect(),
            returns_through_pointer: rest.contains(" sret("),
            description: reference.and_then(|reference| self.node(reference)),
        })
    }

    /// The first string in the value of the global variable of this name.
    pub(super) fn string_in_variable(&self, name: &str) -> Option<&'t str> {
        let start = format!("@{name} = ");
        let line = self
            .variables
            .iter()
            .find(|line| line.starts_with(&start))?;
        let (_, from_string) = line.split_once(" c\"")?;
        from_string.split('"').next()
    }
}

impl<'m> Node<'m> {
    /// Whether it is of this kind, such as `DIBasicType`.
    pub(super) fn is(self, kind: &str) -> bool {
        let after_kind = self.text.get(1..).and_then(|text| text.strip_prefix(kind));
        after_kind.is_some_and(|rest| rest.starts_with('('))
    }

    /// The texts between the commas of its outer brackets.
    fn parts(self) -> Vec<&'m str> {
        let mut parts = Vec::new();
        let (mut start, mut depth, mut is_in_string) = (0, 0, false);
        for (index, byte) in self.text.bytes().enumerate() {
            match byte {
                b'"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                b'(' | b'{' | b'[' => {
                    depth += 1;
                    if depth == 1 {
                        start = index + 1;
                    }
                }
                b',' | b')' | b'}' | b']' => {
                    if depth == 1 && start < index {
                        parts.push(self.text[start..index].trim_start());
                        start = index + 1;
                    }
                    depth -= i32::from(byte != b',');
                }
                _ => {}
            }
        }
        parts
    }

    /// The value of a field as it is written. LLVM leaves out a field that is zero or empty.
    pub(super) fn field(self, key: &str) -> Option<&'m str> {
        let mut parts = self.parts().into_iter();
        parts.find_map(|part| part.strip_prefix(key)?.strip_prefix(": "))
    }

    /// The value of a field that is a number.
    pub(super) fn number(self, key: &str) -> Option<u64> {
        self.field(key)?.parse().ok()
    }

    /// The value of a field that is a string.
    pub(super) fn text(self, key: &str) -> Option<String> {
        let value = self.field(key)?.trim_start_matches('!');
        Some(unescaped(value.strip_prefix('"')?.strip_suffix('"')?))
    }

    /// The node that a field refers to.
    pub(super) fn child(self, key: &str) -> Option<Self> {
        self.module.node(self.field(key)?)
    }

    /// The items of the list that a field refers to. An item is absent where the list has `null`.
    pub(super) fn list(self, key: &str) -> Vec<Option<Self>> {
        let references = self.child(key).map(Self::parts).unwrap_or_default();
        let items = references.into_iter();
        items.map(|item| self.module.node(item)).collect()
    }

    /// Its DWARF tag without `DW_TAG_`, or nothing if it has none.
    pub(super) fn tag(self) -> &'m str {
        let tag = self.field("tag").unwrap_or_default();
        tag.trim_start_matches("DW_TAG_")
    }

    /// Whether it has a flag, which is named without `DIFlag`.
    pub(super) fn has_flag(self, flag: &str) -> bool {
        let mut flags = self.field("flags").unwrap_or_default().split(" | ");
        flags.any(|set| set.strip_prefix("DIFlag") == Some(flag))
    }
}

fn node_id(reference: &str) -> Option<NodeId> {
    reference.strip_prefix('!')?.parse().ok()
}

/// The text of a string in which `\` comes before another, or before two hexadecimal digits.
fn unescaped(escaped: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = escaped;
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        if let Some((digits, after_digits)) = after.split_at_checked(2)
            && let Ok(byte) = u8::from_str_radix(digits, 16)
        {
            bytes.push(byte);
            rest = after_digits;
        } else {
            bytes.push(b'\\');
            rest = after.strip_prefix('\\').unwrap_or(after);
        }
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::Module;

    #[test]
    fn the_text_of_a_string_is_not_taken_for_syntax() {
        let module = Module::index(concat!(
            "define void @\"a(\\22@\\\\\\C3\\A9\"(i32 %0) #0 !dbg !1 {\n",
            "!1 = distinct !DISubprogram(name: \"f<'(', size: 1>\", size: 8, types: !2)\n",
            "!2 = !{null, !1}\n",
        ));
        let function = module.functions().next().unwrap();
        assert_eq!(function.symbol, "a(\"@\\é");
        let node = function.description.unwrap();
        assert_eq!(node.text("name").unwrap(), "f<'(', size: 1>");
        assert_eq!(node.number("size"), Some(8));
        let items = node.list("types").into_iter();
        let ids: Vec<_> = items.map(|item| Some(item?.id)).collect();
        assert_eq!(ids, [None, Some(1)]);
    }
}
