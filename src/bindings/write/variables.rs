//! The Rust module `variables` of one source.

use super::text::{c_string, in_backticks, rust_type};
use crate::bindings::interface::Interface;
use crate::bundle::CodeObject;
use crate::template::{fill, indented};

const MODULE: &str = include_str!("../../../templates/rust/bindings/variables.rs.in");
const VARIABLE: &str = include_str!("../../../templates/rust/bindings/variable.rs.in");

/// That module, or nothing if the source has no variable. `module` is the name of the static of its
/// fat binary.
pub(super) fn variables_module(
    module: &str,
    interface: &Interface,
    images: &[&CodeObject],
) -> String {
    let mut items = String::new();
    for (symbol, variable) in &interface.variables {
        let has_it = |image: &&&CodeObject| image.symbols().binary_search(symbol).is_ok();
        let with_it: Vec<_> = images.iter().filter(has_it).collect();
        let defined_for = match (with_it.first(), interface.of_other_gpus.get(symbol)) {
            (Some(_), _) if with_it.len() == images.len() => String::new(),
            (Some(image), _) => image.target().to_string(),
            (None, Some(gpu)) => gpu.clone(),
            // The runtime could not find it, as with hidden visibility.
            (None, None) => continue,
        };
        let values = [
            ("cxx", in_backticks(&variable.cxx_name)),
            ("name", variable.rust_name.clone()),
            ("type", rust_type(&variable.ty)),
            ("module", module.to_owned()),
            ("symbol", c_string(symbol.as_bytes())),
            ("defined_for", defined_for),
        ];
        items += &fill(VARIABLE, &values);
    }
    if items.is_empty() {
        return items;
    }
    fill(MODULE, &[("items", indented(&items, 1))])
}
