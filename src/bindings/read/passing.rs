//! Whether Rust passes the arguments and the result of a library's function as C++ does.

use super::ir::FunctionDefinition;
use super::registers;
use super::translate::LARGEST_IN_ANY_REGISTERS;
use crate::bindings::interface::Function;
use crate::bindings::types::{Definitions, Scalar, Shape, Type};

/// Why a call from Rust might not pass a function's arguments or result as C++ expects them.
pub(super) fn why_uncallable(
    function: &Function,
    definition: &FunctionDefinition<'_>,
    definitions: &Definitions,
) -> Option<String> {
    let description = definition.description?;
    let signature = description.child("type")?;
    if let Some(convention) = signature.field("cc") {
        return Some(format!("it has the calling convention {convention}"));
    }
    for parameter in &function.parameters {
        if !can_be_passed(&parameter.ty, definitions) {
            return Some(format!("it takes `{}` by value", parameter.name));
        }
    }
    // On Windows, C++ returns a small class through a pointer where C would use a register.
    let is_small = definitions.layout_of(&function.result).size <= 8;
    if !can_be_passed(&function.result, definitions)
        || (is_small && definition.returns_through_pointer())
    {
        return Some(format!("it returns `{}` by value", function.result));
    }
    if registers::is_convention_of(description.module.triple) {
        return registers::first_difference(function, definition, definitions);
    }
    None
}

/// Whether Rust and C++ are sure to pass a value of this type in the same way.
fn can_be_passed(ty: &Type, definitions: &Definitions) -> bool {
    match ty {
        Type::Array { .. } => false,
        Type::Named(name) => {
            let definition = &definitions.by_name[name];
            match &definition.shape {
                Shape::Record(record) if definition.layout.size > LARGEST_IN_ANY_REGISTERS => {
                    record.is_passed_by_fields
                }
                _ => has_plain_fields(ty, definitions),
            }
        }
        _ => has_plain_fields(ty, definitions),
    }
}

/// Whether a type consists of the same integers, floats and pointers in both languages.
fn has_plain_fields(ty: &Type, definitions: &Definitions) -> bool {
    match ty {
        Type::Void | Type::Pointer { .. } | Type::Callback { .. } => true,
        // Rust has these as integers, which are passed in other registers.
        Type::Scalar(Scalar::F16 | Scalar::Bf16) => false,
        Type::Scalar(scalar) => scalar.size() <= 8,
        Type::Array { element, length } => *length > 0 && has_plain_fields(element, definitions),
        Type::Named(name) => match &definitions.by_name[name].shape {
            Shape::Record(record) => {
                let mut types = record.fields.iter().map(|field| &field.ty);
                record.is_passed_by_fields && types.all(|ty| has_plain_fields(ty, definitions))
            }
            Shape::Enum { underlying, .. } => underlying.size() <= 8,
            Shape::Opaque { .. } | Shape::Mapped { .. } | Shape::Incomplete => false,
        },
    }
}
