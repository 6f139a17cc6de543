//! The Rust items for exported constants.

use std::ffi::CStr;

use super::text::{c_string, in_backticks, rust_type};
use crate::bindings::interface::Constant;
use crate::bindings::read::{constant_name, distinct_identifiers};
use crate::bindings::types::{Definitions, Scalar, Shape, Type};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;
use crate::template::fill;

const BY_IMAGE: &str = include_str!("../../../templates/rust/bindings/by_image.rs.in");

/// The item for one constant.
pub(super) fn constant_item(
    cxx_name: &str,
    constant: &Constant,
    definitions: &Definitions,
) -> Result<String> {
    let (ty, value) = type_and_value(cxx_name, constant, definitions)?;
    Ok(format!(
        "\n/// The value of {} in C++.\n{}pub const {}: {ty} = {value};\n",
        in_backticks(cxx_name),
        attributes_for(constant, definitions),
        constant_name(cxx_name)
    ))
}

/// The item for a constant that has a value for the target of each image.
pub(super) fn constant_item_by_image(
    cxx_name: &str,
    values: &[(String, Constant)],
    definitions: &Definitions,
) -> Result<String> {
    let (mut ty, mut attributes, mut pairs) = (String::new(), "", Vec::new());
    for (target, constant) in values {
        let value;
        (ty, value) = type_and_value(cxx_name, constant, definitions)?;
        attributes = attributes_for(constant, definitions);
        pairs.push(format!("({target:?}, {value})"));
    }
    let values = [
        ("cxx_name", in_backticks(cxx_name)),
        ("attributes", attributes.to_owned()),
        ("name", constant_name(cxx_name)),
        ("type", ty),
        ("pairs", comma_separated(pairs)),
    ];
    Ok(fill(BY_IMAGE, &values))
}

/// The Rust type of a constant, and an expression for its value.
fn type_and_value(
    cxx_name: &str,
    constant: &Constant,
    definitions: &Definitions,
) -> Result<(String, String)> {
    if let Some(text) = as_string(constant) {
        return Ok(("&::core::ffi::CStr".to_owned(), c_string(text.to_bytes())));
    }
    if let Some(value) = expression(&constant.ty, &constant.bytes, definitions) {
        return Ok((rust_type(&constant.ty), value));
    }
    let message = format!(
        "`{cxx_name}` cannot be exported, since Rust has no constant for its type `{}`",
        constant.ty
    );
    let problem = Problem::new(message).with_help("give its parts names, and export those");
    Err(Error::new(ErrorKind::Check, problem))
}

/// The lines that must stand before the item of a constant.
fn attributes_for(constant: &Constant, definitions: &Definitions) -> &'static str {
    let mut used = definitions.used_by(&constant.ty).into_iter();
    let is_mapped = |name: &str| matches!(definitions.by_name[name].shape, Shape::Mapped { .. });
    if used.any(is_mapped) {
        "#[allow(unsafe_code)]\n"
    } else {
        ""
    }
}

/// Whether Rust gets it as a `CStr`, whatever its length.
pub(in crate::bindings) fn is_string(constant: &Constant) -> bool {
    as_string(constant).is_some()
}

/// The value of a constant for a message.
pub(in crate::bindings) fn shown_value(constant: &Constant, definitions: &Definitions) -> String {
    let value = match as_string(constant) {
        Some(text) => format!("{text:?}"),
        None => expression(&constant.ty, &constant.bytes, definitions).unwrap_or_default(),
    };
    format!("`{value:.100}`")
}

/// The text of a constant that is an array of `char` or a pointer to one, and holds a C string.
///
/// An array with control characters is more likely a table that happens to end in 0.
fn as_string(constant: &Constant) -> Option<&CStr> {
    let (Type::Pointer { to: element, .. } | Type::Array { element, .. }) = &constant.ty else {
        return None;
    };
    if !matches!(
        **element,
        Type::Scalar(Scalar::Char | Scalar::OtherChar { .. })
    ) {
        return None;
    }
    let text = CStr::from_bytes_with_nul(&constant.bytes).ok()?;
    let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    let is_pointer = matches!(constant.ty, Type::Pointer { .. });
    (is_pointer || text.to_bytes().iter().all(is_text)).then_some(text)
}

/// An expression for the value of a type that `bytes` start with. Pointers and unions have none.
fn expression(ty: &Type, bytes: &[u8], definitions: &Definitions) -> Option<String> {
    let at = |offset: u64, ty| expression(ty, bytes.get(offset.try_into().ok()?..)?, definitions);
    let name = match ty {
        Type::Void | Type::Pointer { .. } | Type::Callback { .. } => return None,
        Type::Scalar(scalar) => return Some(scalar_from_bits(*scalar, bits_of(*scalar, bytes)?)),
        Type::Array { element, length } => {
            let size = definitions.layout_of(element).size;
            let items = (0..*length).map(|index| at(index * size, element));
            let items: Vec<_> = items.collect::<Option<_>>()?;
            return Some(format!("[{}]", comma_separated(items)));
        }
        Type::Named(name) => name,
    };
    let definition = &definitions.by_name[name];
    match &definition.shape {
        Shape::Record(record) if !record.is_union => {
            let mut fields = Vec::new();
            for field in &record.fields {
                fields.push(format!("{}: {}", field.name, at(field.offset, &field.ty)?));
            }
            Some(format!("{name} {{ {} }}", comma_separated(fields)))
        }
        Shape::Enum {
            underlying,
            enumerators,
        } => {
            let value = scalar_from_bits(*underlying, bits_of(*underlying, bytes)?);
            let mut values = enumerators.iter().map(|(_, bits)| *bits);
            match values.position(|bits| scalar_from_bits(*underlying, bits) == value) {
                Some(index) => Some(format!("{name}::{}", enumerator_names(enumerators)[index])),
                None => Some(format!("{name}({value})")),
            }
        }
        Shape::Opaque { .. } => {
            let all = expression(&Type::bytes(definition.layout.size), bytes, definitions)?;
            Some(format!("{name} {{ bytes: {all} }}"))
        }
        // We know no more of the user's type than its size. rustc checks that the bytes are a value of it.
        Shape::Mapped { .. } => {
            let array = Type::bytes(definition.layout.size);
            let all = expression(&array, bytes, definitions)?;
            Some(format!(
                "unsafe {{ ::core::mem::transmute::<{array}, {name}>({all}) }}"
            ))
        }
        Shape::Record(_) | Shape::Incomplete => None,
    }
}

/// The bits of the scalar that `bytes` start with.
fn bits_of(scalar: Scalar, bytes: &[u8]) -> Option<u128> {
    let own = bytes.get(..scalar.size().try_into().ok()?)?;
    let mut widened = [0; 16];
    widened.get_mut(..own.len())?.copy_from_slice(own);
    Some(u128::from_le_bytes(widened))
}

/// An expression for the scalar whose bits are the low ones of `bits`.
#[expect(clippy::cast_possible_truncation, reason = "only the low bits count")]
pub(super) fn scalar_from_bits(scalar: Scalar, bits: u128) -> String {
    let ty = rust_type(&Type::Scalar(scalar));
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::Char => format!("{}_u8 as {ty}", bits as u8),
        Scalar::F16 | Scalar::Bf16 => format!("{ty}({bits:#06x})"),
        Scalar::F32 if single.is_finite() => format!("{single:?}"),
        Scalar::F64 if double.is_finite() => format!("{double:?}"),
        Scalar::F32 | Scalar::F64 => format!("{ty}::from_bits({bits:#x})"),
        Scalar::OtherChar { .. }
        | Scalar::Signed(_)
        | Scalar::Unsigned(_)
        | Scalar::Isize
        | Scalar::Usize => scalar.integer_text(bits),
    }
}

/// The Rust name of each enumerator.
pub(super) fn enumerator_names(enumerators: &[(String, u128)]) -> Vec<String> {
    let cxx_names = enumerators.iter().map(|(name, _)| Some(name.clone()));
    distinct_identifiers(&cxx_names.collect::<Vec<_>>(), "")
}
