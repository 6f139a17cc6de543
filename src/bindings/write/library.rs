//! The Rust for a library: its `extern` blocks, with the types and the constants.

use super::definitions::definition_item;
use super::scope::{Scope, TYPES_OF_BUILD};
use super::text::{in_backticks, rust_result, rust_type};
use crate::bindings::interface::{Function, Interface};
use crate::bindings::types::{Definitions, Scalar, Shape, Type};
use crate::config::rust_identifier;
use crate::error::Result;
use crate::lists::comma_separated;
use crate::template::indented;

/// The names that a library's module has anyway, which would hide those of the bindings.
const OWN_NAMES: [&str; 4] = ["wave_size", "check_devices", "shared_library", "COVERAGE"];

/// The items that a library's Rust module gains.
pub(crate) fn library_bindings(interface: &Interface, is_shared: bool) -> Result<String> {
    let mut scope = Scope::default();
    for name in OWN_NAMES {
        scope.add(name, format!("hip-build's own `{name}`"), "");
    }
    items_of_library(scope, interface, is_shared, TYPES_OF_BUILD)
}

/// Those items, after any that `scope` has. `types` names the module of the common types.
pub(super) fn items_of_library(
    mut scope: Scope,
    interface: &Interface,
    is_shared: bool,
    types: &str,
) -> Result<String> {
    scope.add_constants(interface);
    for (name, definition) in &interface.definitions.by_name {
        let owner = format!("the type `{}`", definition.cxx_name);
        // The type of a pointer to a function cannot be `#[must_use]`, so its result's type is.
        let returns_it = |function: &Function| function.result == Type::Named(name.clone());
        let is_status = is_shared && interface.functions.values().any(returns_it);
        scope.add(
            name,
            owner,
            &definition_item(name, &interface.definitions, is_status),
        );
    }

    if is_shared {
        add_function_types(interface, &mut scope);
    } else {
        add_extern_block(interface, false, &mut scope);
        add_extern_block(interface, true, &mut scope);
    }

    let doc = "What the library's sources export.".to_owned();
    let module = scope.finish(doc, "mod bindings".into(), types)?;
    Ok(module + "    #[allow(unused_imports)]\n    pub use self::bindings::*;\n")
}

/// A shared library is not linked, so each function gets the type of a pointer to it.
fn add_function_types(interface: &Interface, scope: &mut Scope) {
    for (symbol, function) in &interface.functions {
        let mut name = rust_identifier(&function.cxx_name);
        // The generated code has another use for this name among its types.
        if name == "types" {
            name.push('_');
        }
        let item = format!(
            "\n/// The type of the symbol {}.\npub type {name} = unsafe extern {} fn{};\n",
            in_backticks(symbol),
            convention(function.may_throw),
            signature(function)
        );
        scope.add(
            &name,
            format!("the function `{}`", function.cxx_name),
            &item,
        );
    }
}

/// An exception that leaves a function of `"C"` is undefined behaviour.
fn convention(may_throw: bool) -> &'static str {
    if may_throw { r#""C-unwind""# } else { r#""C""# }
}

/// Adds the block of the functions that may throw, or of those that cannot.
fn add_extern_block(interface: &Interface, may_throw: bool, scope: &mut Scope) {
    let mut functions = Vec::from_iter(&interface.functions);
    functions.retain(|(_, function)| function.may_throw == may_throw);
    // A crate that forbids unsafe code can still have constants, so there is no empty block.
    if functions.is_empty() {
        return;
    }
    scope.add_text(&format!(
        "\n#[allow(unsafe_code)]\nunsafe extern {} {{",
        convention(may_throw)
    ));
    for (symbol, function) in functions {
        let name = rust_identifier(&function.cxx_name);
        let owner = format!("the function `{}`", function.cxx_name);
        let item = declaration(&name, symbol, function, &interface.definitions);
        scope.add(&name, owner, &format!("\n{}", indented(&item, 1)));
    }
    scope.add_text("}\n");
}

/// Whether a result is of a type in which C functions give their status: an enum, `int` or `bool`.
fn may_be_status(result: &Type, definitions: &Definitions) -> bool {
    match result {
        Type::Scalar(scalar) => [Scalar::Signed(4), Scalar::Bool].contains(scalar),
        Type::Named(name) => matches!(
            definitions.by_name[name].shape,
            Shape::Enum { .. } | Shape::Mapped { .. }
        ),
        _ => false,
    }
}

/// The parameters of a function in brackets, and its result.
fn signature(function: &Function) -> String {
    let mut parameters = Vec::new();
    for parameter in &function.parameters {
        parameters.push(format!("{}: {}", parameter.name, rust_type(&parameter.ty)));
    }
    if function.is_variadic {
        parameters.push("...".into());
    }
    format!(
        "({}){}",
        comma_separated(parameters),
        rust_result(&function.result)
    )
}

/// The declaration of one function within the block.
fn declaration(name: &str, symbol: &str, function: &Function, definitions: &Definitions) -> String {
    let mut lines = vec![format!(
        "/// The function {}.",
        in_backticks(&function.cxx_name)
    )];
    if may_be_status(&function.result, definitions) {
        lines.push("#[must_use]".into());
    }
    if name != symbol {
        lines.push(format!("#[link_name = \"{}\"]", symbol.escape_default()));
    }
    lines.push(format!("pub fn {name}{};", signature(function)));
    lines.join("\n")
}
