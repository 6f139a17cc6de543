//! Turning the types of debug information into those of Rust.

use std::collections::{BTreeMap, HashMap};

use super::cxx_type::{self, Alignments, resolved};
use super::ir::{Node, NodeId};
use super::names::{self, Name};
use super::record::{self, Member};
use crate::bindings::interface::Wanted;
use crate::bindings::types::{Definition, Definitions, Layout, Scalar, Shape, Type};
use crate::config::{Given, without_spaces};
use crate::error::Result;

/// The typedefs that Rust has types of its own for.
const POINTER_SIZED: [(&str, Scalar); 5] = [
    ("size_t", Scalar::Usize),
    ("uintptr_t", Scalar::Usize),
    ("ssize_t", Scalar::Isize),
    ("ptrdiff_t", Scalar::Isize),
    ("intptr_t", Scalar::Isize),
];

/// HIP's pairs of 16-bit floats, whose members differ from release to release, each with the name and
/// the scalar of its halves.
const PAIRS: [(&str, &str, Scalar); 2] = [
    ("__half2", "__half", Scalar::F16),
    ("__hip_bfloat162", "__hip_bfloat16", Scalar::Bf16),
];

/// A struct with more bytes than this is passed in memory on every host, whatever its fields are.
pub(super) const LARGEST_IN_ANY_REGISTERS: u64 = 64;

/// Translates the types of one module of IR, and gathers the definitions that they need.
#[derive(Debug, Default)]
pub(super) struct Translator<'m> {
    /// The group's `rust-types`, if they are to be used.
    rust_types: Option<&'m BTreeMap<String, Given<String>>>,
    has_signed_char: Option<bool>,
    /// Whether this is host code. A pointer to a function of the device is of no use to Rust.
    has_callbacks: bool,
    /// The user's own types that have been met.
    mapped: Vec<(String, Definition)>,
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
    pub(super) fn new(wanted: Wanted<'m>) -> Self {
        Self {
            rust_types: Some(&wanted.settings.rust_types).filter(|types| !types.is_empty()),
            has_signed_char: wanted.has_signed_char,
            has_callbacks: wanted.functions,
            ..Self::default()
        }
    }

    /// The same, but it shows what is within the types that the user has their own for.
    pub(super) fn without_rust_types(self) -> Self {
        Self {
            rust_types: None,
            ..self
        }
    }

    /// The Rust type for a C++ type.
    pub(super) fn translate(&mut self, ty: Option<Node<'m>>) -> Type {
        self.translate_member(ty, None)
    }

    /// Like [`Self::translate`]. A type that has no name is named after the `member` that has it.
    pub(super) fn translate_member(&mut self, ty: Option<Node<'m>>, member: Option<&Name>) -> Type {
        let Some(node) = resolved(ty) else {
            return Type::Void;
        };
        if let Some(name) = self.name_in_rust_types(ty) {
            let layout = Layout {
                size: cxx_type::size_of(node),
                alignment: self.alignments.of(ty),
            };
            return self.declare_mapped(&name, layout);
        }
        if let Some(scalar) = cxx_type::scalar_of(node) {
            let scalar = pointer_sized(ty, scalar).unwrap_or(scalar);
            return Type::Scalar(self.with_sign_of(node, scalar));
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
                return Type::Scalar(self.integer_of(node));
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
        if let Some(signature) = resolved(target).filter(|target| target.is("DISubroutineType")) {
            return self
                .translate_callback(signature)
                .unwrap_or(Type::untyped_pointer(true));
        }
        Type::Pointer {
            to: Box::new(self.translate_member(target, member)),
            is_const: cxx_type::is_const(target),
            is_reference: pointer.tag() != "pointer_type",
        }
    }

    /// A pointer to a function of this signature, if both languages are sure to call it alike.
    fn translate_callback(&mut self, signature: Node<'m>) -> Option<Type> {
        let types = signature.list("types");
        let (&result, parameters) = types.split_first()?;
        // `...` is written as a last parameter without a type, and so is not plain.
        let is_plain = (resolved(result).is_none() || is_plain_value(result))
            && parameters.iter().all(|&ty| is_plain_value(ty));
        if !self.has_callbacks || !is_plain || signature.field("cc").is_some() {
            return None;
        }
        Some(Type::Callback {
            parameters: parameters.iter().map(|&ty| self.translate(ty)).collect(),
            result: Box::new(self.translate(result)),
        })
    }

    /// The scalar that a resolved integer, `bool` or enum is.
    pub(super) fn integer_of(&self, node: Node<'_>) -> Scalar {
        let scalar = cxx_type::scalar_of(node).unwrap_or_else(|| cxx_type::underlying_type(node));
        self.with_sign_of(resolved(node.child("baseType")).unwrap_or(node), scalar)
    }

    /// The scalar of a resolved type, unless that is a `char` with another sign than Rust's.
    fn with_sign_of(&self, node: Node<'_>, scalar: Scalar) -> Scalar {
        let is_signed = node.field("encoding") == Some("DW_ATE_signed_char");
        if scalar == Scalar::Char && self.has_signed_char == Some(!is_signed) {
            return Scalar::OtherChar { is_signed };
        }
        scalar
    }

    /// The outermost of a type's names that is a key of `rust-types`.
    pub(super) fn name_in_rust_types(&self, ty: Option<Node<'_>>) -> Option<Name> {
        self.rust_types?;
        let named = cxx_type::aliases(ty).filter(|alias| alias.field("name").is_some());
        named
            .map(names::qualified)
            .find(|name| self.rust_type_for(name).is_some())
    }

    fn rust_type_for(&self, name: &Name) -> Option<&'m str> {
        Some(&self.rust_types?.get(&without_spaces(&name.cxx))?.value)
    }

    /// Gives a type that is a key of `rust-types` its name in Rust, as an alias of the user's type.
    fn declare_mapped(&mut self, name: &Name, layout: Layout) -> Type {
        let definition = Definition {
            cxx_name: name.cxx.clone(),
            layout,
            shape: Shape::Mapped {
                key: without_spaces(&name.cxx),
                rust_type: self.rust_type_for(name).unwrap_or_default().to_owned(),
                is_complete: layout.size > 0,
            },
        };
        let entry = (name.rust(""), definition);
        if !self.mapped.contains(&entry) {
            self.declared
                .by_name
                .insert(entry.0.clone(), entry.1.clone());
            self.mapped.push(entry.clone());
        }
        Type::Named(entry.0)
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
        for (name, definition) in self.mapped {
            definitions.add(&name, definition)?;
        }
        record::hide_what_cannot_be_packed(&mut definitions);
        Ok(definitions)
    }

    fn shape_of(&mut self, node: Node<'m>, name: &Name) -> Shape {
        if node.tag() == "enumeration_type" {
            return Shape::Enum {
                underlying: self.integer_of(node),
                enumerators: cxx_type::enumerators_of(node),
            };
        }
        if node.has_flag("FwdDecl") {
            return Shape::Incomplete;
        }
        let vector_elements = self.elements_of_vector(node);
        // A vector is passed in vector registers, and a class with its own copy by reference.
        let is_passed_by_fields = vector_elements.is_none()
            && node.has_flag("TypePassByValue")
            && !is_small_with_atomic(node);
        let opaque = Shape::Opaque {
            is_trivial: !node.has_flag("NonTrivial") && node.tag() != "ptr_to_member_type",
        };
        let Some(members) = vector_elements.or_else(|| self.visible_members(node, name)) else {
            return opaque;
        };
        let (layout, is_union) = (self.layout_of(node), node.tag() == "union_type");
        match record::lay_out(&members, layout, is_union, &self.declared) {
            Some(mut record) => {
                record.is_passed_by_fields &= is_passed_by_fields;
                Shape::Record(record)
            }
            None => opaque,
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
        let pair = PAIRS.iter().find(|pair| pair.0 == name);
        let (element, count) = if let Some(&(_, half_name, half)) = pair {
            (self.half_of_pair(&Name::plain(half_name), half), 2)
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

    fn half_of_pair(&mut self, name: &Name, scalar: Scalar) -> Type {
        let ty = Type::Scalar(scalar);
        if self.rust_type_for(name).is_some() {
            return self.declare_mapped(name, self.declared.layout_of(&ty));
        }
        ty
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

/// Whether a type is an integer, a `float`, a `double`, an enum or a pointer, which every calling
/// convention of a host passes as Rust does.
fn is_plain_value(ty: Option<Node<'_>>) -> bool {
    let Some(node) = resolved(ty).filter(|node| cxx_type::size_of(*node) <= 8) else {
        return false;
    };
    let is_number =
        cxx_type::scalar_of(node).is_some_and(|it| !matches!(it, Scalar::F16 | Scalar::Bf16));
    !cxx_type::is_atomic(ty)
        && (is_number || cxx_type::is_pointer(node) || node.tag() == "enumeration_type")
}

/// Whether a record could go in registers but for an `_Atomic` member, which Rust has as a plain one.
fn is_small_with_atomic(record: Node<'_>) -> bool {
    let members = record::members_with_offsets(record, 0).unwrap_or_default();
    let mut types = members.iter().map(|(member, _)| member.child("baseType"));
    cxx_type::size_of(record) <= LARGEST_IN_ANY_REGISTERS && types.any(cxx_type::is_atomic)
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
