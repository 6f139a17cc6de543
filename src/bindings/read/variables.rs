//! Reading the `__constant__` and `__device__` variables that the host can find.

use super::cxx_type;
use super::ir::VariableDefinition;
use super::names;
use super::translate::Translator;
use crate::bindings::interface::{Variable, Wanted};
use crate::bindings::types::Definitions;

/// The binding for a global variable of device code, unless it is none of the user's to read or write.
pub(super) fn read<'m>(
    definition: &VariableDefinition<'m>,
    wanted: Wanted<'m>,
) -> Option<Variable> {
    let VariableDefinition {
        symbol,
        keywords,
        description,
    } = definition;
    let ty = description.child("type");
    // Clang marks each variable that the host may set. A `static` one is such only if host code names
    // it. A `const` one may be built into the code, and from clang 24 on it is then in no image.
    let is_for_host = keywords.contains(&"externally_initialized") && !cxx_type::is_const(ty);
    // The runtime knows a `__managed__` variable only as a pointer, which a program's start sets up.
    if !is_for_host || symbol.ends_with(".managed") || symbol.starts_with("__hipbuild_") {
        return None;
    }

    // Only the declaration of a static member is within its class.
    let is_instance = description.field("templateParams").is_some();
    let declaration = description.child("declaration").filter(|_| !is_instance);
    let name = names::qualified(declaration.unwrap_or(*description));
    let mut translator = Translator::new(wanted);
    let ty = translator.translate_member(ty, Some(&name));
    let (definitions, obstacle) = match translator.finish() {
        Ok(definitions) => (definitions, None),
        Err(_) => (
            Definitions::default(),
            Some("two types that it uses would have one name in Rust".into()),
        ),
    };
    Some(Variable {
        rust_name: name.rust_constant(),
        cxx_name: name.cxx,
        ty,
        definitions,
        obstacle,
    })
}
