//! The parts of LLVM's text format that describe functions, variables and their types.
//!
//! Each of them is one line, and no string holds a quote or a line break, since both are escaped.
//! So lines are only indexed at first, and a line is taken apart when someone asks for its fields.

use std::collections::{BTreeMap, HashMap};

/// The number of a metadata node, as in `!12`.
pub(super) type NodeId = u32;

/// The index of a module's text.
#[derive(Debug, Default)]
pub(super) struct Module<'t> {
    /// The text of each metadata node, from its first `!`.
    nodes: HashMap<NodeId, &'t str>,
    /// The line that starts the definition of each function, by its symbol.
    functions: BTreeMap<String, &'t str>,
    /// The attributes of functions, by a reference such as `#3`.
    attributes: HashMap<&'t str, &'t str>,
    /// The system that the code is for, as in `x86_64-unknown-linux-gnu`.
    pub(super) triple: &'t str,
    /// The lines that define global variables.
    variables: Vec<&'t str>,
}

/// A metadata node, such as `!DIBasicType(name: "int", size: 32)` or `!{!1, null}`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'m> {
    pub(super) id: NodeId,
    text: &'m str,
    pub(super) module: &'m Module<'m>,
}

/// The definition of a function.
#[derive(Debug)]
pub(super) struct FunctionDefinition<'m> {
    pub(super) symbol: String,
    /// Its linkage, its calling convention and the like.
    pub(super) keywords: Vec<&'m str>,
    /// All before its symbol, which ends in the type of its result.
    pub(super) head: &'m str,
    /// Its parameters as the machine gets them, such as `ptr noundef byval(%struct.P) %0`.
    pub(super) parameters: Vec<&'m str>,
    /// Such as `nounwind "amdgpu-flat-work-group-size"="1,256"`.
    pub(super) attributes: &'m str,
    /// Its `DISubprogram`.
    pub(super) description: Option<Node<'m>>,
}

impl FunctionDefinition<'_> {
    /// Whether its result is written through a hidden pointer.
    pub(super) fn returns_through_pointer(&self) -> bool {
        let mut parameters = self.parameters.iter();
        parameters.any(|parameter| parameter.contains(" sret("))
    }
}

/// The definition of a global variable that has debug information.
#[derive(Debug)]
pub(super) struct VariableDefinition<'m> {
    pub(super) symbol: String,
    /// Its linkage, its address space and the like.
    pub(super) keywords: Vec<&'m str>,
    /// Its `DIGlobalVariable`.
    pub(super) description: Node<'m>,
}

impl<'t> Module<'t> {
    pub(super) fn index(text: &'t str) -> Self {
        let mut module = Self::default();
        for line in text.lines() {
            if line.starts_with("define ") {
                module
                    .functions
                    .extend(split_at_symbol(line).map(|(_, symbol, _)| (symbol, line)));
            } else if let Some(group) = line.strip_prefix("attributes ") {
                module.attributes.extend(group.split_once(" = "));
            } else if let Some(triple) = line.strip_prefix("target triple = ") {
                module.triple = triple.trim_matches('"');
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
        self.functions
            .values()
            .filter_map(|line| self.function(line))
    }

    /// The `DISubprogram` of a function that the module defines.
    pub(super) fn description_of(&self, symbol: &str) -> Option<Node<'_>> {
        self.description_in(self.functions.get(symbol)?)
    }

    /// Reads `define KEYWORDS @SYMBOL(PARAMETERS) #3 !dbg !12 {`.
    fn function<'m>(&'m self, line: &'m str) -> Option<FunctionDefinition<'m>> {
        let (head, symbol, rest) = split_at_symbol(line)?;
        let mut words = rest.rsplit(' ');
        Some(FunctionDefinition {
            symbol,
            keywords: head.split(' ').collect(),
            head,
            parameters: parts_in_brackets(rest),
            attributes: words
                .find_map(|word| self.attributes.get(word))
                .map_or("", |text| text),
            description: self.description_in(line),
        })
    }

    /// The global variables that the module defines and describes.
    pub(super) fn variables(&self) -> impl Iterator<Item = VariableDefinition<'_>> {
        self.variables.iter().filter_map(|line| self.variable(line))
    }

    /// Reads `@SYMBOL = KEYWORDS global TYPE VALUE, !dbg !12`, with `constant` for `global` too.
    fn variable<'m>(&'m self, line: &'m str) -> Option<VariableDefinition<'m>> {
        let (_, symbol, rest) = split_at_symbol(line)?;
        let words = rest.split(' ');
        Some(VariableDefinition {
            symbol,
            keywords: words
                .take_while(|word| !["global", "constant"].contains(word))
                .collect(),
            description: self.description_in(line)?.child("var")?,
        })
    }

    /// The node after the `!dbg` of a definition.
    fn description_in(&self, line: &str) -> Option<Node<'_>> {
        let (_, after) = line.rsplit_once(" !dbg ")?;
        self.node(after.split([' ', ',']).next()?)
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
        parts_in_brackets(self.text)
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

/// The text before the first `@`, the symbol after that, and the rest.
fn split_at_symbol(line: &str) -> Option<(&str, String, &str)> {
    let (head, rest) = line.split_once('@')?;
    let (symbol, rest) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => rest.split_at(rest.find(['(', ' '])?),
    };
    Some((head, unescaped(symbol), rest))
}

/// The texts between the commas of the first outer pair of brackets.
fn parts_in_brackets(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let (mut start, mut depth, mut is_in_string) = (0, 0, false);
    for (index, byte) in text.bytes().enumerate() {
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
                    parts.push(text[start..index].trim_start());
                    start = index + 1;
                }
                depth -= i32::from(byte != b',');
                if depth == 0 {
                    break;
                }
            }
            _ => {}
        }
    }
    parts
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
