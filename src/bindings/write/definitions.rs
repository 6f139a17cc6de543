//! The Rust items for structs, unions and enums.

use super::defaults::DefaultText;
use super::text::{at_compile_time, in_backticks, rust_type, size_assertion};
use super::values::{enumerator_names, scalar_from_bits};
use crate::bindings::types::{
    Definition, Definitions, Field, Layout, Record, Representation, Scalar, Shape, Type,
};
use crate::template::{fill, indented};

const STRUCT: &str = include_str!("../../../templates/rust/bindings/struct.rs.in");
const UNION: &str = include_str!("../../../templates/rust/bindings/union.rs.in");
const ENUM: &str = include_str!("../../../templates/rust/bindings/enum.rs.in");
const OPAQUE: &str = include_str!("../../../templates/rust/bindings/opaque.rs.in");
const MAPPED: &str = include_str!("../../../templates/rust/bindings/mapped.rs.in");
const INCOMPLETE: &str = include_str!("../../../templates/rust/bindings/incomplete.rs.in");

/// The item for one of the definitions, and the assertions of its layout. An enum that `is_status`
/// must be used.
pub(super) fn definition_item(name: &str, definitions: &Definitions, is_status: bool) -> String {
    let definition = &definitions.by_name[name];
    let alignment = definition.layout.alignment;
    let default = DefaultText::of_definition(name, definitions);
    let mut values = vec![
        ("name", name.to_owned()),
        ("cxx", in_backticks(&definition.cxx_name)),
        ("derive_default", default.derive.to_owned()),
    ];
    let template = match &definition.shape {
        Shape::Incomplete => return fill(INCOMPLETE, &values),
        Shape::Mapped { rust_type, .. } => {
            values.push(("rust_type", rust_type.clone()));
            return fill(MAPPED, &values) + &assertions_for_mapped(name, definition, rust_type);
        }
        Shape::Record(record) => {
            values.push(("repr", repr(record.representation, alignment)));
            values.push(("fields", field_lines(record)));
            if record.is_union { UNION } else { STRUCT }
        }
        Shape::Enum {
            underlying,
            enumerators,
        } => {
            values.push(("underlying", rust_type(&Type::Scalar(*underlying))));
            values.push(("enumerators", enumerator_lines(*underlying, enumerators)));
            values.push((
                "must_use",
                if is_status { "#[must_use]\n" } else { "" }.into(),
            ));
            ENUM
        }
        Shape::Opaque { .. } => {
            let representation = match alignment {
                1 => Representation::Natural,
                _ => Representation::Aligned,
            };
            values.push(("repr", repr(representation, alignment)));
            values.push(("size", definition.layout.size.to_string()));
            OPAQUE
        }
    };
    fill(template, &values) + &default.item + &layout_assertions(name, definition)
}

/// What goes between the brackets of `#[repr(…)]`.
fn repr(representation: Representation, alignment: u64) -> String {
    match representation {
        Representation::Natural => "C".into(),
        Representation::Aligned => format!("C, align({alignment})"),
        Representation::Packed => format!("C, packed({alignment})"),
    }
}

fn field_lines(record: &Record) -> String {
    let mut lines = Vec::new();
    for field in &record.fields {
        lines.push(format!("/// {}", field_doc(field)));
        lines.push(format!("pub {}: {},", field.name, rust_type(&field.ty)));
    }
    indented(&lines.join("\n"), 1)
}

fn field_doc(field: &Field) -> String {
    match (&field.cxx_name, &field.ty) {
        (Some(name), _) => format!("The member {}.", in_backticks(name)),
        (None, Type::Array { .. }) => "Padding, whose value does not matter.".into(),
        (None, _) => "A member without a name.".into(),
    }
}

fn enumerator_lines(underlying: Scalar, enumerators: &[(String, u128)]) -> String {
    let mut lines = Vec::new();
    for (name, (cxx_name, bits)) in enumerator_names(enumerators).iter().zip(enumerators) {
        let value = scalar_from_bits(underlying, *bits);
        lines.push(format!("/// The enumerator {}.", in_backticks(cxx_name)));
        lines.push(format!("pub const {name}: Self = Self({value});"));
    }
    indented(&lines.join("\n"), 1)
}

/// The item that makes rustc check the size, the alignment and the offsets of a type.
fn layout_assertions(name: &str, definition: &Definition) -> String {
    let alignment = definition.layout.alignment;
    let mut assertions = vec![
        size_assertion(name, definition.layout.size),
        format!("::core::assert!(::core::mem::align_of::<{name}>() == {alignment});"),
    ];
    for field in definition.fields() {
        assertions.push(format!(
            "::core::assert!(::core::mem::offset_of!({name}, {}) == {});",
            field.name, field.offset
        ));
    }
    at_compile_time(&assertions)
}

/// The same for a type of the user's. These can fail by the user's mistake, so they have a message.
fn assertions_for_mapped(name: &str, definition: &Definition, rust_type: &str) -> String {
    if definition.is_incomplete() {
        return String::new();
    }
    let Layout { size, alignment } = definition.layout;
    let message = format!(
        "`rust-types` maps `{}` to `{rust_type}`, which must have a size of {size} and an alignment of {alignment}",
        definition.cxx_name
    );
    at_compile_time(&[
        format!(
            "let layout = (::core::mem::size_of::<{name}>(), ::core::mem::align_of::<{name}>());"
        ),
        format!(
            "::core::assert!(layout.0 == {size} && layout.1 == {alignment}, \"{{}}\", {message:?});"
        ),
    ])
}
