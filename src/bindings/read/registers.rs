//! The registers of a call on x86-64 outside Windows, as Rust would use them and as clang does.
//!
//! There, the place of each 8 bytes of a small struct depends on all that lies in them. Debug
//! information leaves some of that out, such as a bit-field without a name. So the signature in the IR
//! has the last word. Other conventions go by a struct's size, or by fields that fill it.

use super::ir::FunctionDefinition;
use crate::bindings::interface::Function;
use crate::bindings::types::{Definitions, Scalar, Type};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// A larger struct is always passed in memory.
const LARGEST_IN_REGISTERS: u64 = 16;

/// Where one value of a signature in the IR goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Integer,
    Float,
    Memory,
}

pub(super) fn is_convention_of(triple: &str) -> bool {
    triple.starts_with("x86_64") && !triple.contains("windows")
}

/// The first value that Rust would put elsewhere than clang does, as the end of a sentence.
pub(super) fn first_difference(
    function: &Function,
    definition: &FunctionDefinition<'_>,
    definitions: &Definitions,
) -> Option<String> {
    let mut of_clang = definition.parameters.iter().map(|text| place_of(text));
    let (mut free_integers, mut free_floats) = (INTEGER_REGISTERS, FLOAT_REGISTERS);
    let mut of_result = places_of_result(definition.head);
    if definition.returns_through_pointer() {
        of_result = vec![Place::Memory];
        of_clang.next();
        free_integers -= 1;
    }
    if places_in_rust(&function.result, definitions) != of_result {
        return Some(format!("it returns `{}` by value", function.result));
    }

    for parameter in &function.parameters {
        let mut places = places_in_rust(&parameter.ty, definitions);
        let count = |wanted| places.iter().filter(|place| **place == wanted).count();
        let (integers, floats) = (count(Place::Integer), count(Place::Float));
        let is_same = if integers <= free_integers && floats <= free_floats {
            free_integers -= integers;
            free_floats -= floats;
            places.drain(..).all(|place| of_clang.next() == Some(place))
        } else {
            // It goes on the stack as a whole. So does one value for which no register is left.
            match of_clang.next() {
                Some(Place::Integer) => free_integers == 0 && places.len() == 1,
                Some(Place::Float) => free_floats == 0 && places.len() == 1,
                other => other == Some(Place::Memory),
            }
        };
        if !is_same {
            return Some(format!("it takes `{}` by value", parameter.name));
        }
    }
    None
}

/// The place of a parameter or of a part of a result, from its text in the IR.
fn place_of(text: &str) -> Place {
    let is_float = |word: &str| ["float", "double"].contains(&word.trim_end_matches('>'));
    if text.contains(" byval(") {
        Place::Memory
    } else if text.split(' ').any(is_float) {
        Place::Float
    } else {
        Place::Integer
    }
}

/// The places of the result that a definition's head ends in, such as `i32` or `{ double, i64 }`.
fn places_of_result(head: &str) -> Vec<Place> {
    if head.ends_with(" void ") {
        return Vec::new();
    }
    match head.split_once('{') {
        Some((_, parts)) => parts.split(',').map(place_of).collect(),
        None => vec![place_of(head)],
    }
}

/// The place of each 8 bytes of a type, while there are registers.
fn places_in_rust(ty: &Type, definitions: &Definitions) -> Vec<Place> {
    let size = definitions.layout_of(ty).size;
    if size > LARGEST_IN_REGISTERS {
        return vec![Place::Memory];
    }
    let integers = offsets_of_integers(ty, 0, definitions);
    let mut places = Vec::new();
    for word in 0..size.div_ceil(8) {
        let has_integer = integers.iter().any(|offset| offset / 8 == word);
        places.push(if has_integer {
            Place::Integer
        } else {
            Place::Float
        });
    }
    places
}

/// Where a type that lies at `start` has anything but floats.
fn offsets_of_integers(ty: &Type, start: u64, definitions: &Definitions) -> Vec<u64> {
    let at = |offset: u64, part: &Type| offsets_of_integers(part, start + offset, definitions);
    match ty {
        Type::Scalar(Scalar::F32 | Scalar::F64) => Vec::new(),
        Type::Array { element, length } => {
            let size = definitions.layout_of(element).size;
            (0..*length)
                .flat_map(|index| at(index * size, element))
                .collect()
        }
        Type::Named(name) if !definitions.by_name[name].fields().is_empty() => {
            let fields = definitions.by_name[name].fields().iter();
            fields
                .flat_map(|field| at(field.offset, &field.ty))
                .collect()
        }
        _ => vec![start],
    }
}
