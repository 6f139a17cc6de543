//! The module `hip_build_types`, in whose terms all other generated Rust is written.

use crate::template::{fill, indented};

const MODULE: &str = include_str!("../../templates/rust/types.rs.in");

/// The name and the text of a file of types. Each is a copy of the one that hip-launch has.
macro_rules! file_of_types {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../templates/rust/types/", $name, ".rs.in")),
        )
    };
}

/// Where the generated Rust gets its types from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TypesOrigin<'a> {
    /// They are those of hip-launch, which has this name in the package's Rust.
    LaunchCrate(&'a str),
    /// They are written out, as far as the package's groups need them.
    Own { has_bindings: bool, has_sets: bool },
}

/// The start of `hip_build.rs`.
pub(super) fn text(origin: TypesOrigin<'_>) -> String {
    let items = match origin {
        TypesOrigin::LaunchCrate(name) => format!("pub use ::{name}::for_generated_code_1::*;"),
        TypesOrigin::Own {
            has_bindings,
            has_sets,
        } => own_types(has_bindings, has_sets),
    };
    fill(MODULE, &[("items", indented(&items, 1))])
}

fn own_types(has_bindings: bool, has_sets: bool) -> String {
    let mut files = vec![file_of_types!("image"), file_of_types!("module")];
    if has_bindings {
        files.extend([
            file_of_types!("kernel"),
            file_of_types!("variable"),
            file_of_types!("constant"),
        ]);
    }
    if has_sets {
        files.push(file_of_types!("set"));
    }
    let mut modules = Vec::new();
    for (name, text) in files {
        let body = indented(text, 1);
        modules.push(format!(
            "pub use self::{name}::*;\nmod {name} {{\n{body}}}\n"
        ));
    }
    modules.join("\n")
}
