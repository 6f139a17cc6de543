//! Small pieces of Rust text.

use crate::bindings::types::{Scalar, Type};
use crate::lists::comma_separated;
use crate::template::indented;

/// A type as the generated code writes it. Its paths are such that no name from C++ can hide them.
pub(super) fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Void => "::core::ffi::c_void".into(),
        Type::Scalar(Scalar::Char) => "::core::ffi::c_char".into(),
        Type::Scalar(Scalar::F16) => "types::F16".into(),
        Type::Scalar(Scalar::Bf16) => "types::Bf16".into(),
        Type::Scalar(scalar) => scalar.to_string(),
        Type::Pointer {
            to, is_const: true, ..
        } => format!("*const {}", rust_type(to)),
        Type::Pointer { to, .. } => format!("*mut {}", rust_type(to)),
        Type::Callback { parameters, result } => format!(
            "::core::option::Option<unsafe extern \"C\" fn({}){}>",
            comma_separated(parameters.iter().map(rust_type)),
            rust_result(result)
        ),
        Type::Array { element, length } => format!("[{}; {length}]", rust_type(element)),
        Type::Named(name) => name.clone(),
    }
}

/// What follows the parameters of a function that has this result.
pub(super) fn rust_result(result: &Type) -> String {
    match result {
        Type::Void => String::new(),
        result => format!(" -> {}", rust_type(result)),
    }
}

/// C++ text for a doc comment, in which it can end neither the line nor the backticks.
pub(super) fn in_backticks(text: &str) -> String {
    let escaped = text.escape_debug().to_string();
    format!("`{}`", escaped.replace('`', "\\u{60}"))
}

/// An expression for a C string, which must not hold a zero. Edition 2018 has no `c""`.
pub(super) fn c_string(bytes: &[u8]) -> String {
    format!("types::c_str(b\"{}\\0\")", bytes.escape_ascii())
}

/// The line that makes rustc check the size of a type.
pub(super) fn size_assertion(ty: &str, size: u64) -> String {
    format!("::core::assert!(::core::mem::size_of::<{ty}>() == {size});")
}

/// An item that makes rustc run these assertions.
pub(super) fn at_compile_time(assertions: &[String]) -> String {
    if assertions.is_empty() {
        return String::new();
    }
    let lines = indented(&assertions.join("\n"), 1);
    format!("const _: () = {{\n{lines}}};\n")
}
