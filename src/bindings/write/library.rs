//! The Rust for a library: its `extern "C"` block, with the types and the constants.

use super::definitions::definition_item;
use super::scope::Scope;
use super::text::{in_backticks, indented, rust_type};
use crate::bindings::interface::{Function, Interface};
use crate::bindings::types::Type;
use crate::config::rust_identifier;
use crate::error::Result;
use crate::lists::comma_separated;

/// The names that a library's module has anyway, which would hide those of the bindings.
const OWN_NAMES: [&str; 4] = ["wave_size", "check_devices", "shared_library", "COVERAGE"];

/// The items that a library's Rust module gains.
pub(crate) fn library_bindings(interface: &Interface, is_shared: bool) -> Result<String> {
    let mut scope = Scope::default();
    for name in OWN_NAMES {
        scope.add(name, format!("hip-build's own `{name}`"), "");
    }
    scope.add_constants(interface);
    for (name, definition) in &interface.definitions.by_name {
        let owner = format!("the type `{}`", definition.cxx_name);
        scope.add(name, owner, &definition_item(name, definition));
    }

    if is_shared {
        add_function_types(interface, &mut scope);
    } else if !interface.functions.is_empty() {
        add_extern_block(interface, &mut scope);
    }

    let doc = "What the library's sources export.".to_owned();
    let module = scope.finish(doc, "mod bindings".into())?;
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
            "\n/// The type of the symbol {}.\npub type {name} = unsafe extern \"C\" fn{};\n",
            in_backticks(symbol),
            signature(function)
        );
        scope.add(
            &name,
            format!("the function `{}`", function.cxx_name),
            &item,
        );
    }
}

/// A crate that forbids unsafe code can still have constants, so there is no empty block.
fn add_extern_block(interface: &Interface, scope: &mut Scope) {
    scope.add_text("\n#[allow(unsafe_code)]\nunsafe extern \"C\" {");
    for (symbol, function) in &interface.functions {
        let name = rust_identifier(&function.cxx_name);
        let owner = format!("the function `{}`", function.cxx_name);
        let item = indented(&declaration(&name, symbol, function), 1);
        scope.add(&name, owner, &format!("\n{item}"));
    }
    scope.add_text("}\n");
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
    let result = match &function.result {
        Type::Void => String::new(),
        result => format!(" -> {}", rust_type(result)),
    };
    format!("({}){result}", comma_separated(parameters))
}

/// The declaration of one function within the block.
fn declaration(name: &str, symbol: &str, function: &Function) -> String {
    let mut lines = vec![format!(
        "/// The function {}.",
        in_backticks(&function.cxx_name)
    )];
    if name != symbol {
        lines.push(format!("#[link_name = \"{}\"]", symbol.escape_default()));
    }
    lines.push(format!("pub fn {name}{};", signature(function)));
    lines.join("\n")
}
