//! Turning the types of debug information into those of Rust.

use std::collections::HashMap;

use super::cxx_type::{self, Alignments, resolved};
use super::ir::{Node, NodeId};
use super::names::{self, Name};
use super::record::{self, Member};
use crate::bindings::types::{Definition, Definitions, Layout, Scalar, Shape, Type};
use crate::error::Result;

/// The typedefs that Rust has types of its own for.
const POINTER_SIZED: [(&str, Scalar); 5] = [
    ("size_t", Scalar::Usize),
    ("uintptr_t", Scalar::Usize),
    ("ssize_t", Scalar::Isize),
    ("ptrdiff_t", Scalar::Isize),
    ("intptr_t", Scalar::Isize),
];

/// HIP's pairs of 16-bit floats, whose members differ from release to release.
const PAIRS: [(&str, Scalar); 2] = [("__half2", Scalar::F16), ("__hip_bfloat162", Scalar::Bf16)];

/// Translates the types of one module of IR, and gathers the definitions that they need.
#[derive(Debug, Default)]
pub(super) struct Translator<'m> {
    alignments: Alignments,
    /// The Rust name of each type that has been met.
    rust_names: HashMap<NodeId, String>,
    /// The name and the layout of each of those. A type may point to itself, so it must be usable
    /// before its members have been read.
    declared: Definitions,
    /// Those whose members have not been read yet.
    unread: Vec<(Node<'m>, Name)>,
}

impl<'m> Translator<'m> {
    /// The Rust type for a C++ type.
    pub(super) fn translate(&mut self, ty: Option<Node<'m>>) -> Type {
        self.translate_member(ty, None)
    }

    /// Like [`Self::translate`]. A type that has no name is named after the `member` that has it.
    fn translate_member(&mut self, ty: Option<Node<'m>>, member: Option<&Name>) -> Type {
        let Some(node) = resolved(ty) else {
            return Type::Void;
        };
        if let Some(scalar) = cxx_type::scalar_of(node) {
            return Type::Scalar(pointer_sized(ty, scalar).unwrap_or(scalar));
        }
        if cxx_type::is_pointer(node) || node.tag() == "unspecified_type" {
            return self.translate_pointer(node, member);
        }
        if node.tag() == "array_type" && !node.has_flag("Vector") {
            let element = self.translate_member(node.child("baseType"), member);
            return array_of(element, &cxx_type::lengths_of(node));
        }
        if let Some((element, length)) = standard_array(node) {
            return array_of(self.translate(element), &[length]);
        }

        if !node.is("DICompositeType") || node.has_flag("Vector") || node.field("name").is_some() {
            return self.declare(node, names::of_type(Some(node)));
        }
        let typedefs = cxx_type::aliases(ty).filter(|alias| alias.tag() == "typedef");
        let name = match (typedefs.last(), member) {
            (Some(typedef), _) => names::qualified(typedef),
            // The enumerators of such an enum are just named numbers.
            (None, _) if node.tag() == "enumeration_type" && member.is_none() => {
                return Type::Scalar(cxx_type::underlying_type(node));
            }
            (None, Some(member)) => member.clone(),
            (None, None) => names::qualified(node),
        };
        self.declare(node, name)
    }

    fn translate_pointer(&mut self, pointer: Node<'m>, member: Option<&Name>) -> Type {
        // A pointer into shared or private memory is shorter than one of the host.
        if cxx_type::size_of(pointer) == 4 {
            return Type::Scalar(Scalar::Unsigned(4));
        }
        let target = pointer.child("baseType");
        if resolved(target).is_some_and(|target| target.is("DISubroutineType")) {
            return Type::Pointer {
                to: Box::new(Type::Void),
                is_const: true,
            };
        }
        Type::Pointer {
            to: Box::new(self.translate_member(target, member)),
            is_const: cxx_type::is_const(target),
        }
    }

    /// Gives a type its name in Rust, unless it has one already.
    fn declare(&mut self, node: Node<'m>, name: Name) -> Type {
        if let Some(known) = self.rust_names.get(&node.id) {
            return Type::Named(known.clone());
        }
        let rust_name = name.rust("");
        let declaration = Definition {
            cxx_name: name.cxx.clone(),
            layout: self.layout_of(node),
            shape: Shape::Incomplete,
        };
        self.declared.by_name.insert(rust_name.clone(), declaration);
        self.rust_names.insert(node.id, rust_name.clone());
        self.unread.push((node, name));
        Type::Named(rust_name)
    }

    fn layout_of(&mut self, node: Node<'m>) -> Layout {
        Layout {
            size: cxx_type::size_of(node),
            alignment: self.alignments.of(Some(node)),
        }
    }

    /// The definitions of all types so far, and of those that they use in turn.
    pub(super) fn finish(mut self) -> Result<Definitions> {
        let mut definitions = Definitions::default();
        while let Some((node, name)) = self.unread.pop() {
            let definition = Definition {
                shape: self.shape_of(node, &name),
                layout: self.layout_of(node),
                cxx_name: name.cxx,
            };
            definitions.add(&self.rust_names[&node.id], definition)?;
        }
        record::hide_what_cannot_be_packed(&mut definitions);
        Ok(definitions)
    }

    fn shape_of(&mut self, node: Node<'m>, name: &Name) -> Shape {
        if node.tag() == "enumeration_type" {
            return Shape::Enum {
                underlying: cxx_type::underlying_type(node),
                enumerators: cxx_type::enumerators_of(node),
            };
        }
        if node.has_flag("FwdDecl") {
            return Shape::Incomplete;
        }
        let vector_elements = self.elements_of_vector(node);
        // A vector is passed in vector registers, and a class with its own copy by reference.
        let is_passed_by_fields = vector_elements.is_none() && node.has_flag("TypePassByValue");
        let Some(members) = vector_elements.or_else(|| self.visible_members(node, name)) else {
            return Shape::Opaque;
        };
        let (layout, is_union) = (self.layout_of(node), node.tag() == "union_type");
        match record::lay_out(&members, layout, is_union, &self.declared) {
            Some(mut record) => {
                record.is_passed_by_fields &= is_passed_by_fields;
                Shape::Record(record)
            }
            None => Shape::Opaque,
        }
    }

    /// The members by which Rust shows a vector type of HIP's or of clang's.
    fn elements_of_vector(&mut self, node: Node<'m>) -> Option<Vec<Member>> {
        let member = |name: &str, ty, offset| Member {
            name: Some(name.to_owned()),
            ty,
            offset,
        };
        if node.has_flag("Vector") {
            let element = self.translate(node.child("baseType"));
            // The elements of a vector of `bool` are bits.
            if element == Type::Scalar(Scalar::Bool) {
                return None;
            }
            let elements = array_of(element, &cxx_type::lengths_of(node));
            return Some(vec![member("elements", elements, 0)]);
        }
        let name = cxx_type::global_name(node)?;
        let (element, count) = if let Some((_, half)) = PAIRS.iter().find(|pair| pair.0 == name) {
            (Type::Scalar(*half), 2)
        } else {
            let (element, count) = names::hip_vector(node)?;
            (self.translate(Some(element)), count)
        };
        let size = self.declared.layout_of(&element).size;
        let mut members = Vec::new();
        for (index, name) in (0..count).zip(["x", "y", "z", "w"]) {
            members.push(member(name, element.clone(), index * size));
        }
        Some(members)
    }

    /// The members of a record, with those of its bases among them, if Rust can show them all.
    fn visible_members(&mut self, node: Node<'m>, name: &Name) -> Option<Vec<Member>> {
        // The members of the standard library's other classes are its own business.
        let is_hidden = name.cxx.starts_with("std::") && !name.cxx.starts_with("std::pair<");
        if !cxx_type::is_record(node) || is_hidden {
            return None;
        }
        let own_members = record::members_with_offsets(node, 0)?;
        let mut members = Vec::new();
        for (position, (member, offset)) in own_members.into_iter().enumerate() {
            let member_name = member.text("name");
            let name_for_type = match &member_name {
                Some(member_name) => name.join(member_name),
                None => name.join(&format!("anonymous{position}")),
            };
            members.push(Member {
                name: member_name,
                ty: self.translate_member(member.child("baseType"), Some(&name_for_type)),
                offset,
            });
        }
        Some(members)
    }
}

/// `usize` or `isize`, if the source calls this integer by such a name as `size_t`.
fn pointer_sized(ty: Option<Node<'_>>, scalar: Scalar) -> Option<Scalar> {
    if scalar.size() != 8 {
        return None;
    }
    for alias in cxx_type::aliases(ty) {
        let name = alias.text("name").unwrap_or_default();
        if let Some((_, found)) = POINTER_SIZED.iter().find(|(known, _)| *known == name) {
            return Some(*found);
        }
    }
    None
}

/// An array with these lengths, outermost first.
fn array_of(element: Type, lengths: &[u64]) -> Type {
    let mut ty = element;
    for &length in lengths.iter().rev() {
        ty = Type::Array {
            element: Box::new(ty),
            length,
        };
    }
    ty
}

/// The element type and the length, if this is a `std::array` that is not empty.
fn standard_array(node: Node<'_>) -> Option<(Option<Node<'_>>, u64)> {
    if !node.text("name")?.starts_with("array<") || names::scope_of(node).cxx != "std" {
        return None;
    }
    let [Some(element), Some(length)] = node.list("templateParams")[..] else {
        return None;
    };
    let length = names::integer_argument(length).filter(|length| *length > 0)?;
    Some((element.child("type"), length))
}
