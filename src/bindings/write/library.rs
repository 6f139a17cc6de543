//! The Rust for a library: its `extern "C"` block, with the types and the constants.

use super::definitions::definition_item;
use super::scope::Scope;
use super::text::{in_backticks, indented, rust_type};
use crate::bindings::interface::{Function, Interface};
use crate::bindings::types::Type;
use crate::config::rust_identifier;
use crate::error::Result;
use crate::lists::comma_separated;

/// The names in `templates/rust/library.rs.in`, which would hide those of the bindings.
const OWN_NAMES: [&str; 3] = ["wave_size", "check_devices", "COVERAGE"];

/// The items that a library's Rust module gains.
pub(crate) fn library_bindings(interface: &Interface) -> Result<String> {
    let mut scope = Scope::default();
    for name in OWN_NAMES {
        scope.add(name, format!("hip-build's own `{name}`"), "");
    }
    scope.add_constants(interface);
    for (name, definition) in &interface.definitions.by_name {
        let owner = format!("the type `{}`", definition.cxx_name);
        scope.add(name, owner, &definition_item(name, definition));
    }

    // A crate that forbids unsafe code can still have constants.
    if !interface.functions.is_empty() {
        add_extern_block(interface, &mut scope);
    }

    let doc = "What the library's sources export.".to_owned();
    let module = scope.finish(doc, "mod bindings".into())?;
    Ok(module + "    #[allow(unused_imports)]\n    pub use self::bindings::*;\n")
}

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

/// The declaration of one function within the block.
fn declaration(name: &str, symbol: &str, function: &Function) -> String {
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

    let mut lines = vec![format!(
        "/// The function {}.",
        in_backticks(&function.cxx_name)
    )];
    if name != symbol {
        lines.push(format!("#[link_name = \"{}\"]", symbol.escape_default()));
    }
    let parameters = comma_separated(parameters);
    lines.push(format!("pub fn {name}({parameters}){result};"));
    lines.join("\n")
}
