//! The struct of a kernel's arguments.

use super::defaults::DefaultText;
use super::text::{at_compile_time, c_string, in_backticks, rust_type, size_assertion};
use crate::bindings::interface::Parameter;
use crate::bindings::shipped::{BoundKernel, Presence};
use crate::bindings::types::Definitions;
use crate::lists::{comma_separated, distinct};
use crate::template::{fill, indented};

const ARGUMENTS: &str = include_str!("../../../templates/rust/bindings/arguments.rs.in");
const KERNEL: &str = include_str!("../../../templates/rust/bindings/kernel.rs.in");

/// The struct of a kernel that is in no set, with its `impl Kernel`. `module` is the name of the
/// static of its fat binary.
pub(super) fn kernel_item(
    module: &str,
    bound: &BoundKernel<'_>,
    definitions: &Definitions,
) -> String {
    let kernel = bound.kernel;
    let mut defined_for = String::new();
    let presence = match &bound.presence {
        Presence::InAll => String::new(),
        Presence::OnlyIn(targets) => format!(" Only the images for {targets} have it."),
        Presence::DefinedFor(gpu) => {
            defined_for = format!("    const DEFINED_FOR: &'static str = {gpu:?};\n");
            format!(" No image of this build has it, as one for {gpu} would.")
        }
    };
    let doc = format!(
        "The arguments of the kernel {}.{presence}",
        in_backticks(&kernel.cxx_name)
    );
    let values = [
        ("name", kernel.rust_name.clone()),
        ("module", module.to_owned()),
        ("symbol", c_string(bound.symbol.as_bytes())),
        ("max_threads", bound.max_threads.to_string()),
        ("defined_for", defined_for),
        ("pointers", pointers_to(&kernel.parameters)),
    ];
    arguments_struct(&kernel.rust_name, doc, &kernel.parameters, definitions)
        + &fill(KERNEL, &values)
}

/// A struct with a field for each parameter, and the assertions of their sizes.
pub(super) fn arguments_struct(
    name: &str,
    doc: String,
    parameters: &[Parameter],
    definitions: &Definitions,
) -> String {
    let mut lines = Vec::new();
    let mut assertions = Vec::new();
    for parameter in parameters {
        let ty = rust_type(&parameter.ty);
        lines.push(match &parameter.cxx_name {
            Some(cxx_name) => format!("/// The parameter {}.", in_backticks(cxx_name)),
            None => "/// A parameter without a name.".to_owned(),
        });
        lines.push(format!("pub {}: {ty},", parameter.name));
        assertions.push(size_assertion(
            &ty,
            definitions.layout_of(&parameter.ty).size,
        ));
    }
    let fields = parameters.iter().map(|it| (it.name.as_str(), &it.ty));
    let default = DefaultText::of_struct(name, &fields.collect::<Vec<_>>(), definitions);
    let values = [
        ("doc", doc),
        ("name", name.to_owned()),
        ("derive_default", default.derive.to_owned()),
        ("fields", indented(&lines.join("\n"), 1)),
    ];
    fill(ARGUMENTS, &values) + &default.item + &at_compile_time(&distinct(assertions))
}

/// The items of an array with a pointer to each field of such a struct.
pub(super) fn pointers_to(parameters: &[Parameter]) -> String {
    let names = parameters.iter().map(|parameter| &parameter.name);
    comma_separated(names.map(|name| format!("(&raw mut self.{name}).cast()")))
}
