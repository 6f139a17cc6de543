//! Reading the arguments with which a kernel's template was instantiated.

use super::cxx_type::{self, resolved};
use super::ir::Node;
use super::names;
use super::printed::printed_arguments;
use super::translate::Translator;
use crate::bindings::interface::TemplateArgument;
use crate::bindings::types::Type;

/// The arguments of the kernel that a `DISubprogram` describes. One that is no template has none.
pub(super) fn read<'m>(kernel: Node<'m>, translator: &mut Translator<'m>) -> Vec<TemplateArgument> {
    let name = names::own_name(kernel).unwrap_or_default();
    let mut printed = printed_arguments(&name).into_iter();
    let mut arguments = Vec::new();
    for argument in kernel.list("templateParams").into_iter().flatten() {
        let is_pack = argument.tag() == "GNU_template_parameter_pack";
        let count = if is_pack {
            argument.list("value").len()
        } else {
            1
        };
        let cxx_text = printed.by_ref().take(count).collect::<Vec<_>>().join(", ");
        arguments.push(TemplateArgument {
            parameter: argument.text("name"),
            variant: names::variant_for(argument, &cxx_text),
            cxx_text,
            number: number_of(argument, translator),
        });
    }
    arguments
}

/// The type and the value of an argument that is written as `i32 4` or `i1 true`.
fn number_of<'m>(argument: Node<'m>, translator: &mut Translator<'m>) -> Option<(Type, i128)> {
    let (_, digits) = argument
        .field("value")?
        .strip_prefix('i')?
        .split_once(' ')?;
    let ty = argument.child("type");
    let node = resolved(ty)?;
    if cxx_type::scalar_of(node).is_none() && node.tag() != "enumeration_type" {
        return None;
    }
    let scalar = translator.integer_of(node);
    let value = scalar
        .integer_text(cxx_type::integer_bits(digits)?)
        .parse()
        .ok()?;
    let in_rust = translator.translate(ty);
    // We cannot make a number of a type of the user's.
    if translator.name_in_rust_types(ty).is_some() {
        return Some((Type::Scalar(scalar), value));
    }
    Some((in_rust, value))
}
