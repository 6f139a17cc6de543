//! `Default` for the types of which zero is a value.

use std::collections::BTreeSet;

use crate::bindings::types::{Definition, Definitions, Record, Shape, Type};
use crate::lists::comma_separated;
use crate::template::{fill, indented};

const IMPL: &str = include_str!("../../../templates/rust/bindings/default.rs.in");

/// The standard library has `Default` for no longer array.
const LONGEST_DEFAULT_ARRAY: u64 = 32;

/// How a type gets `Default`. Both parts are empty if it does not.
#[derive(Debug, Default)]
pub(super) struct DefaultText {
    /// What its list of derives gains.
    pub(super) derive: &'static str,
    /// What follows its item.
    pub(super) item: String,
}

impl DefaultText {
    const DERIVED: Self = Self {
        derive: ", Default",
        item: String::new(),
    };

    /// For one of the definitions.
    pub(super) fn of_definition(name: &str, definitions: &Definitions) -> Self {
        let definition = &definitions.by_name[name];
        if !is_zero_a_value_of(definition, definitions, &mut BTreeSet::new()) {
            return Self::default();
        }
        match &definition.shape {
            Shape::Record(record) if record.is_union => {
                let field = filling_field(record, definition, definitions);
                written_out(name, &Vec::from_iter(field), &BTreeSet::new())
            }
            Shape::Record(record) => {
                let fields = record.fields.iter().map(|it| (it.name.as_str(), &it.ty));
                Self::of_struct(name, &fields.collect::<Vec<_>>(), definitions)
            }
            Shape::Opaque { .. } => {
                let bytes = Type::bytes(definition.layout.size);
                Self::of_struct(name, &[("bytes", &bytes)], definitions)
            }
            Shape::Enum { .. } => Self::DERIVED,
            Shape::Mapped { .. } | Shape::Incomplete => Self::default(),
        }
    }

    /// For a struct with these names and types of fields.
    pub(super) fn of_struct(
        name: &str,
        fields: &[(&str, &Type)],
        definitions: &Definitions,
    ) -> Self {
        let mut mapped = BTreeSet::new();
        let mut types = fields.iter().map(|(_, ty)| *ty);
        if !types
            .clone()
            .all(|ty| is_zero_a_value(ty, definitions, &mut mapped))
        {
            return Self::default();
        }
        if mapped.is_empty() && !types.any(has_long_array) {
            return Self::DERIVED;
        }
        written_out(name, fields, &mapped)
    }
}

/// An `impl Default`, which holds only if each of the `mapped` types has one.
fn written_out(name: &str, fields: &[(&str, &Type)], mapped: &BTreeSet<&str>) -> DefaultText {
    let mut bounds = String::new();
    if !mapped.is_empty() {
        // Without the `for`, rustc would refuse a bound that does not hold.
        let each = mapped
            .iter()
            .map(|ty| format!("for<'a> {ty}: ::core::default::Default"));
        bounds = format!(" where {}", comma_separated(each));
    }
    let lines = fields
        .iter()
        .map(|(name, ty)| format!("{name}: {},", zero_of(ty)));
    let values = [
        ("name", name.to_owned()),
        ("bounds", bounds),
        ("fields", indented(&lines.collect::<Vec<_>>().join("\n"), 3)),
    ];
    DefaultText {
        derive: "",
        item: fill(IMPL, &values),
    }
}

fn zero_of(ty: &Type) -> String {
    match ty {
        Type::Array { element, length } => format!("[{}; {length}]", zero_of(element)),
        _ => "::core::default::Default::default()".into(),
    }
}

fn has_long_array(ty: &Type) -> bool {
    match ty {
        Type::Array { element, length } => {
            *length > LONGEST_DEFAULT_ARRAY || has_long_array(element)
        }
        _ => false,
    }
}

/// Whether zero is a value of a type, as far as we can know. `mapped` gains each of the user's own
/// types that it holds.
fn is_zero_a_value<'d>(
    ty: &'d Type,
    definitions: &'d Definitions,
    mapped: &mut BTreeSet<&'d str>,
) -> bool {
    match ty {
        Type::Void | Type::Scalar(_) | Type::Callback { .. } => true,
        Type::Pointer { is_reference, .. } => !is_reference,
        Type::Array { element, .. } => is_zero_a_value(element, definitions, mapped),
        Type::Named(name) => {
            let definition = &definitions.by_name[name];
            if matches!(definition.shape, Shape::Mapped { .. }) {
                mapped.insert(name);
            }
            is_zero_a_value_of(definition, definitions, mapped)
        }
    }
}

fn is_zero_a_value_of<'d>(
    definition: &'d Definition,
    definitions: &'d Definitions,
    mapped: &mut BTreeSet<&'d str>,
) -> bool {
    match &definition.shape {
        Shape::Record(record) if record.is_union => {
            filling_field(record, definition, definitions).is_some()
        }
        Shape::Record(record) => {
            let mut fields = record.fields.iter();
            fields.all(|field| is_zero_a_value(&field.ty, definitions, mapped))
        }
        // An enum without enumerators, such as `std::byte`, is there for its numbers.
        Shape::Enum { enumerators, .. } => {
            enumerators.is_empty() || enumerators.iter().any(|(_, bits)| *bits == 0)
        }
        Shape::Opaque { is_trivial } => *is_trivial,
        Shape::Mapped { is_complete, .. } => *is_complete,
        Shape::Incomplete => false,
    }
}

/// A field of a union whose zero sets every byte. Safe Rust can set no more than one field.
fn filling_field<'r>(
    union: &'r Record,
    definition: &Definition,
    definitions: &Definitions,
) -> Option<(&'r str, &'r Type)> {
    let mut fields = union.fields.iter().map(|it| (it.name.as_str(), &it.ty));
    fields
        .find(|(_, ty)| has_no_gap(ty) && definitions.layout_of(ty).size == definition.layout.size)
}

fn has_no_gap(ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => has_no_gap(element),
        Type::Named(_) => false,
        _ => true,
    }
}
