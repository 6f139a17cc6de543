//! What debug information says of one C++ type: its kind, its size, its alignment and its members.
//!
//! A type is an `Option<Node>` wherever it may be `void`, which has no node.

use std::collections::HashMap;

use super::ir::{Node, NodeId};
use crate::bindings::types::Scalar;

/// The tags that give a type another name or a qualifier, and leave its bytes as they are.
const ALIASES: [&str; 6] = [
    "typedef",
    "template_alias",
    "const_type",
    "volatile_type",
    "restrict_type",
    "atomic_type",
];

/// Whether a type has the bytes of its `baseType`. An `_Atomic` struct may be larger than the plain one,
/// and more aligned.
fn is_alias(node: Node<'_>) -> bool {
    let is_atomic_record = || {
        let base = resolved(node.child("baseType"));
        base.is_some_and(|base| is_record(base) || base.text("name").as_deref() == Some("complex"))
    };
    ALIASES.contains(&node.tag()) && !(node.tag() == "atomic_type" && is_atomic_record())
}

/// A type and then each type that it is an alias of, as far as they are not `void`.
pub(super) fn aliases(ty: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(ty, |node| {
        node.child("baseType").filter(|_| is_alias(*node))
    })
}

/// The type without its typedefs and qualifiers.
pub(super) fn resolved(ty: Option<Node<'_>>) -> Option<Node<'_>> {
    aliases(ty).find(|node| !is_alias(*node))
}

/// Whether a type is `_Atomic`, or an array of such a type.
pub(super) fn is_atomic(ty: Option<Node<'_>>) -> bool {
    aliases(ty).any(|node| match node.tag() {
        "atomic_type" => true,
        "array_type" => is_atomic(node.child("baseType")),
        _ => false,
    })
}

/// The size of a resolved `_Atomic` type, if it is small enough for the target's atomic instructions.
/// That size is then its alignment too.
fn promoted_size(atomic: Node<'_>) -> Option<u64> {
    let largest = if atomic.module.triple.starts_with("amdg") {
        8
    } else {
        16
    };
    let size = resolved(atomic.child("baseType")).map_or(1, size_of);
    (size <= largest).then(|| size.next_power_of_two())
}

/// Whether a type is `const`, or an array of such a type.
pub(super) fn is_const(ty: Option<Node<'_>>) -> bool {
    aliases(ty).any(|node| match node.tag() {
        "const_type" => true,
        "array_type" => is_const(node.child("baseType")),
        _ => false,
    })
}

/// Whether a resolved type is a pointer or a reference.
pub(super) fn is_pointer(node: Node<'_>) -> bool {
    ["pointer_type", "reference_type", "rvalue_reference_type"].contains(&node.tag())
}

/// Whether a resolved type is a struct, a class or a union.
pub(super) fn is_record(node: Node<'_>) -> bool {
    ["structure_type", "class_type", "union_type"].contains(&node.tag())
}

/// The size of a resolved type in bytes.
pub(super) fn size_of(node: Node<'_>) -> u64 {
    // This is the type of `nullptr`, which is given no size.
    if node.tag() == "unspecified_type" {
        return 8;
    }
    if node.tag() == "atomic_type" {
        let plain = || resolved(node.child("baseType")).map_or(1, size_of);
        return promoted_size(node).unwrap_or_else(plain);
    }
    bytes_in_field(node, "size")
}

/// The value of a field that counts bits, in bytes.
pub(super) fn bytes_in_field(node: Node<'_>, key: &str) -> u64 {
    node.number(key).unwrap_or(0).div_ceil(8)
}

/// The name of a resolved type, if it is in no namespace or class.
pub(super) fn global_name(node: Node<'_>) -> Option<String> {
    match node.child("scope") {
        Some(scope) if !scope.is("DIFile") && !scope.is("DICompileUnit") => None,
        _ => node.text("name"),
    }
}

/// The scalar that a resolved type is. HIP's classes for 16-bit floats count as scalars.
pub(super) fn scalar_of(node: Node<'_>) -> Option<Scalar> {
    let size = size_of(node);
    let name = global_name(node)?;
    if is_record(node) {
        return match name.as_str() {
            "__half" => Some(Scalar::F16),
            "__hip_bfloat16" | "hip_bfloat16" => Some(Scalar::Bf16),
            _ => None,
        };
    }
    // The upper bits of a `_BitInt` must have certain values, which a Rust integer does not ensure.
    if !size.is_power_of_two() || size > 16 || name.contains("_BitInt") {
        return None;
    }
    match (node.field("encoding")?.strip_prefix("DW_ATE_")?, size) {
        ("boolean", 1) => Some(Scalar::Bool),
        (_, 1) if name == "char" => Some(Scalar::Char),
        ("signed" | "signed_char", _) => Some(Scalar::Signed(size)),
        ("unsigned" | "unsigned_char" | "UTF", _) => Some(Scalar::Unsigned(size)),
        ("float", 2) if name == "__bf16" => Some(Scalar::Bf16),
        ("float", 2) => Some(Scalar::F16),
        ("float", 4) => Some(Scalar::F32),
        ("float", 8) => Some(Scalar::F64),
        _ => None,
    }
}

/// The length of each dimension of an array type, outermost first. One that has none counts as 0.
pub(super) fn lengths_of(array: Node<'_>) -> Vec<u64> {
    let dimensions = array.list("elements").into_iter().flatten();
    dimensions
        .map(|dimension| dimension.number("count").unwrap_or(0))
        .collect()
}

/// The base classes and the members that each object of a record has.
pub(super) fn members_of(record: Node<'_>) -> Vec<Node<'_>> {
    let mut members: Vec<_> = record.list("elements").into_iter().flatten().collect();
    members.retain(|member| {
        member.is("DIDerivedType")
            && ["member", "inheritance"].contains(&member.tag())
            && !member.has_flag("StaticMember")
    });
    members
}

/// The bits of an integer as LLVM writes it: in decimal, or as `true` or `false`.
pub(super) fn integer_bits(text: &str) -> Option<u128> {
    if let Ok(flag) = text.parse::<bool>() {
        return Some(flag.into());
    }
    let negative = text.parse().map(i128::cast_unsigned);
    text.parse().or(negative).ok()
}

/// The integer type of an enum. One that is only declared tells us just its size.
pub(super) fn underlying_type(enumeration: Node<'_>) -> Scalar {
    let stated = resolved(enumeration.child("baseType")).and_then(scalar_of);
    stated.unwrap_or(Scalar::Signed(size_of(enumeration).clamp(1, 16)))
}

/// The name and the bits of each enumerator.
pub(super) fn enumerators_of(enumeration: Node<'_>) -> Vec<(String, u128)> {
    let mut enumerators = Vec::new();
    for enumerator in enumeration.list("elements").into_iter().flatten() {
        if let Some(name) = enumerator.text("name")
            && let Some(bits) = enumerator.field("value").and_then(integer_bits)
        {
            enumerators.push((name, bits));
        }
    }
    enumerators
}

/// The alignments of types. Debug information states only those that the source asks for, so the
/// others are worked out from the members.
#[derive(Debug, Default)]
pub(super) struct Alignments {
    of_records: HashMap<NodeId, u64>,
}

impl Alignments {
    /// The alignment of a type in bytes.
    pub(super) fn of(&mut self, ty: Option<Node<'_>>) -> u64 {
        let Some(node) = resolved(ty) else {
            return 1;
        };
        let mut typedefs = aliases(ty).take_while(|alias| alias.id != node.id);
        if let Some(typedef) = typedefs.find(|alias| alias.field("align").is_some()) {
            return bytes_in_field(typedef, "align");
        }
        if is_record(node) {
            return self.of_record(node);
        }
        if node.tag() == "atomic_type" {
            return promoted_size(node).unwrap_or_else(|| self.of(node.child("baseType")));
        }
        if node.tag() == "array_type" && !node.has_flag("Vector") {
            return self.of(node.child("baseType"));
        }
        let size = size_of(node).max(1);
        let whole_words = 1 << size.trailing_zeros();
        let name = node.text("name").unwrap_or_default();
        if node.tag() == "ptr_to_member_type" || name.contains("_BitInt") {
            return whole_words.min(8);
        }
        if name == "complex" {
            return (whole_words / 2).max(1);
        }
        whole_words
    }

    fn of_record(&mut self, record: Node<'_>) -> u64 {
        if let Some(&known) = self.of_records.get(&record.id) {
            return known;
        }
        let mut stated = bytes_in_field(record, "align");
        let mut placements = Vec::new();
        for member in members_of(record) {
            let placement = Placement::of(member, self.of(member.child("baseType")));
            // A member of a packed record states the alignment of its type, and may not have it.
            let mut of_member = bytes_in_field(member, "align");
            // The attribute `packed` leaves the bases alone. `#pragma pack` does not, and then the
            // record states its own alignment.
            if member.tag() == "inheritance" && record.field("align").is_none() {
                of_member = placement.alignment;
            }
            stated = stated.max(of_member.min(placement.possible_alignment()));
            placements.push(placement);
        }
        let size = size_of(record);
        let alignment = alignment_from_members(&placements, size)
            .max(stated)
            .min(largest_alignment_of(size));
        self.of_records.insert(record.id, alignment);
        alignment
    }
}

/// Where a member lies in its record.
struct Placement {
    offset: u64,
    size: u64,
    /// The alignment of its type.
    alignment: u64,
    /// Whether its type has members, and so may be packed without showing it.
    may_be_packed: bool,
}

impl Placement {
    fn of(member: Node<'_>, alignment: u64) -> Self {
        let mut ty = resolved(member.child("baseType"));
        let size = ty.map_or(0, size_of);
        while let Some(array) = ty.filter(|ty| ty.tag() == "array_type") {
            ty = resolved(array.child("baseType"));
        }
        let mut offset = bytes_in_field(member, "offset");
        // These have no offset in bytes, and tell nothing of packing.
        if member.has_flag("BitField") || member.has_flag("Virtual") {
            offset -= offset % alignment;
        }
        Self {
            offset,
            size,
            alignment,
            may_be_packed: ty.is_some_and(|ty| is_record(ty) && scalar_of(ty).is_none()),
        }
    }

    fn possible_alignment(&self) -> u64 {
        largest_alignment_of(self.offset)
    }

    fn is_misaligned(&self) -> bool {
        self.possible_alignment() < self.alignment
    }
}

/// The alignment that its members give to a record of this size.
///
/// Nothing says that a record is packed. That shows only in a member which is not aligned, and then
/// it may be the member alone that is packed. In doubt the larger alignment is taken, since C++
/// can use any object that Rust makes with that.
fn alignment_from_members(members: &[Placement], size: u64) -> u64 {
    let mut of_aligned_members = 1;
    let mut packing = u64::MAX;
    let mut is_record_packed = false;
    for member in members {
        of_aligned_members =
            of_aligned_members.max(member.alignment.min(member.possible_alignment()));
        if member.is_misaligned() {
            packing = packing.min(member.possible_alignment());
            is_record_packed |= !member.may_be_packed;
        }
    }
    if packing == u64::MAX || has_gap(members, size, packing) {
        return of_aligned_members;
    }
    if is_record_packed || !size.is_multiple_of(of_aligned_members) {
        return packing;
    }
    of_aligned_members
}

/// Whether a record has a gap that it would not have if it were packed to this alignment.
fn has_gap(members: &[Placement], size: u64, packing: u64) -> bool {
    let mut end: u64 = 0;
    for member in members {
        if member.offset > end.next_multiple_of(packing) {
            return true;
        }
        end = end.max(member.offset + member.size);
    }
    size > end.next_multiple_of(packing)
}

/// The largest power of two that divides a size or an offset.
fn largest_alignment_of(bytes: u64) -> u64 {
    1 << bytes.trailing_zeros().min(63)
}
