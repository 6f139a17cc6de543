//! Giving a Rust struct or union the layout that a C++ one has.

use super::cxx_type::{self, resolved};
use super::ir::Node;
use super::names;
use crate::bindings::types::{Definitions, Field, Layout, Record, Representation, Shape, Type};

/// A member of a C++ record, with its type in Rust.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) name: Option<String>,
    pub(super) ty: Type,
    pub(super) offset: u64,
}

/// The members of a record that lies at `start`, and those of its bases, each with its offset.
///
/// There is no answer for a record with a bit-field, or with anything virtual.
pub(super) fn members_with_offsets(record: Node<'_>, start: u64) -> Option<Vec<(Node<'_>, u64)>> {
    let mut members = Vec::new();
    for member in cxx_type::members_of(record) {
        // The pointer to the table of virtual functions is an artificial member.
        if ["BitField", "Virtual", "Artificial"]
            .iter()
            .any(|flag| member.has_flag(flag))
        {
            return None;
        }
        let offset = start + cxx_type::bytes_in_field(member, "offset");
        if member.tag() == "inheritance" {
            let base = resolved(member.child("baseType"))?;
            members.extend(members_with_offsets(base, offset)?);
        } else {
            members.push((member, offset));
        }
    }
    Some(members)
}

/// A record that has these members at their offsets, and this layout. There is none if members
/// overlap, or if there are no members.
pub(super) fn lay_out(
    members: &[Member],
    layout: Layout,
    is_union: bool,
    definitions: &Definitions,
) -> Option<Record> {
    let layouts = members
        .iter()
        .map(|member| definitions.layout_of(&member.ty));
    let natural_alignment = layouts.map(|layout| layout.alignment).max()?;
    let representation = match layout.alignment.cmp(&natural_alignment) {
        std::cmp::Ordering::Less => Representation::Packed,
        std::cmp::Ordering::Equal => Representation::Natural,
        std::cmp::Ordering::Greater => Representation::Aligned,
    };

    let cxx_names: Vec<_> = members.iter().map(|member| member.name.clone()).collect();
    let rust_names = names::distinct_identifiers(&cxx_names, "anonymous");
    let mut fields = Vec::new();
    let mut end: u64 = 0;
    for (member, name) in members.iter().zip(&rust_names) {
        let Layout { size, alignment } = definitions.layout_of(&member.ty);
        let alignment = alignment.min(layout.alignment);
        let free_from = if is_union { 0 } else { end };
        if member.offset < free_from || !member.offset.is_multiple_of(alignment) {
            return None;
        }
        if member.offset > free_from.next_multiple_of(alignment) {
            fields.push(padding(free_from, member.offset, &rust_names));
        }
        fields.push(Field {
            name: name.clone(),
            cxx_name: member.name.clone(),
            ty: member.ty.clone(),
            offset: member.offset,
        });
        end = end.max(member.offset + size);
    }
    if end > layout.size {
        return None;
    }
    if end.next_multiple_of(layout.alignment) < layout.size {
        let start = if is_union { 0 } else { end };
        fields.push(padding(start, layout.size, &rust_names));
    }
    Some(Record {
        is_union,
        representation,
        // A call passes bytes in other registers than padding.
        is_passed_by_fields: fields.len() == members.len()
            && representation == Representation::Natural,
        fields,
    })
}

/// A field for a gap that Rust would not leave by itself. Its name is none of `taken`.
fn padding(start: u64, end: u64, taken: &[String]) -> Field {
    let mut name = format!("_padding_at_{start}");
    while taken.contains(&name) {
        name.push('_');
    }
    Field {
        name,
        cxx_name: None,
        ty: Type::bytes(end - start),
        offset: start,
    }
}

/// Makes each packed record opaque that holds a type with `repr(align)`, which Rust forbids.
pub(super) fn hide_what_cannot_be_packed(definitions: &mut Definitions) {
    let mut forbidden = Vec::new();
    for (name, definition) in &definitions.by_name {
        if let Shape::Record(record) = &definition.shape
            && record.representation == Representation::Packed
            && holds_aligned_type(record, definitions)
        {
            forbidden.push(name.clone());
        }
    }
    for name in &forbidden {
        if let Some(definition) = definitions.by_name.get_mut(name) {
            definition.shape = Shape::Opaque { is_trivial: true };
        }
    }
}

fn holds_aligned_type(record: &Record, definitions: &Definitions) -> bool {
    let mut types = record.fields.iter().map(|field| &field.ty);
    types.any(|ty| is_or_holds_aligned_type(ty, definitions))
}

fn is_or_holds_aligned_type(ty: &Type, definitions: &Definitions) -> bool {
    let definition = match ty {
        Type::Array { element, .. } => return is_or_holds_aligned_type(element, definitions),
        Type::Named(name) => &definitions.by_name[name],
        _ => return false,
    };
    match &definition.shape {
        Shape::Record(record) => {
            record.representation == Representation::Aligned
                || holds_aligned_type(record, definitions)
        }
        Shape::Opaque { .. } => definition.layout.alignment > 1,
        Shape::Enum { .. } | Shape::Mapped { .. } | Shape::Incomplete => false,
    }
}
