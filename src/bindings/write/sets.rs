//! The Rust for the `kernel-sets` of one source.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::kernels::{arguments_struct, pointers_to};
use super::scope::Scope;
use super::text::{in_backticks, rust_type};
use crate::bindings::interface::TemplateArgument;
use crate::bindings::sets::{KernelSet, Selector, Values};
use crate::bindings::shipped::{BoundKernel, Presence};
use crate::bindings::types::{Definition, Definitions, Scalar, Shape, Type};
use crate::bundle::{CodeObject, Kernel};
use crate::lists::comma_separated;
use crate::template::{fill, indented};

const SET: &str = include_str!("../../../templates/rust/bindings/set.rs.in");
const ARGUMENTS: &str = include_str!("../../../templates/rust/bindings/set_arguments.rs.in");
const FIND: &str = include_str!("../../../templates/rust/bindings/find.rs.in");
const SELECTOR: &str = include_str!("../../../templates/rust/bindings/selector.rs.in");
const SYMBOLS: &str = include_str!("../../../templates/rust/bindings/symbols.rs.in");

/// Adds each set that has one of these kernels, and the list of symbols that the sets and the module
/// share. `module` is the name of the static of the fat binary.
pub(super) fn add_sets(
    scope: &mut Scope,
    module: &str,
    kernels: &[BoundKernel<'_>],
    images: &[&CodeObject],
    definitions: &Definitions,
) {
    let of_images = images.iter().flat_map(|image| image.kernels());
    let mut symbols = Vec::from_iter(of_images.map(Kernel::name).collect::<BTreeSet<_>>());
    let mut members_by_set = BTreeMap::<&str, Vec<_>>::new();
    for bound in kernels.iter().filter(|bound| !bound.kernel.sets.is_empty()) {
        if matches!(bound.presence, Presence::DefinedFor(_)) {
            symbols.push(bound.symbol);
        }
        for set in &bound.kernel.sets {
            members_by_set.entry(set).or_default().push(bound);
        }
    }

    let writer = SetWriter {
        module,
        positions: symbols.iter().copied().zip(0..).collect(),
        definitions,
    };
    let is_taken =
        |name: &str| definitions.by_name.contains_key(name) || members_by_set.contains_key(name);
    for (name, members) in &members_by_set {
        match KernelSet::new(name, members, &is_taken) {
            Ok(set) => writer.add(&set, scope),
            Err(error) => scope.add_error(error),
        }
    }
    let literals = symbols
        .iter()
        .map(|symbol| format!("\"{}\\0\"", symbol.escape_debug()));
    scope.add_text(&fill(SYMBOLS, &[("symbols", comma_separated(literals))]));
}

/// What the sets of one source have in common.
struct SetWriter<'a> {
    module: &'a str,
    /// The place of each symbol in the source's list.
    positions: HashMap<&'a str, usize>,
    definitions: &'a Definitions,
}

impl SetWriter<'_> {
    fn add(&self, set: &KernelSet<'_>, scope: &mut Scope) {
        let (name, args) = (set.name, &set.args_name);
        scope.add(name, format!("the set `{name}`"), &self.set_item(set));

        let doc = format!("The arguments of each member of [`{name}`].");
        let values = [
            ("name", args.clone()),
            ("pointers", pointers_to(&set.parameters)),
        ];
        let item = arguments_struct(args, doc, &set.parameters, self.definitions)
            + &fill(ARGUMENTS, &values);
        scope.add(args, format!("the arguments of the set `{name}`"), &item);

        for selector in &set.selectors {
            if let Values::Variants {
                enum_name,
                variants,
            } = &selector.values
            {
                let owner = format!("the parameter `{}` of the set `{name}`", selector.name);
                scope.add(
                    enum_name,
                    owner,
                    &enum_item(name, selector, enum_name, variants),
                );
            }
        }
    }

    fn set_item(&self, set: &KernelSet<'_>) -> String {
        let first = set.members[0].1.kernel;
        let (mut template, mut find) = ("", String::new());
        if !set.selectors.is_empty() {
            template = first.name_without_arguments();
            find = self.find_function(template, &set.selectors);
        }
        let values = [
            ("name", set.name.to_owned()),
            ("args", set.args_name.clone()),
            ("count", set.members.len().to_string()),
            ("find", find),
            ("example", in_backticks(&first.cxx_name)),
            ("selectors", set.selectors.len().to_string()),
            ("module", self.module.to_owned()),
            ("template", format!("{template:?}")),
            (
                "spellings",
                indented(&spellings(set, self.definitions).join("\n"), 4),
            ),
            ("rows", comma_separated(self.rows(set))),
        ];
        fill(SET, &values)
    }

    /// A `Row` of the types' `Set` for each member.
    fn rows(&self, set: &KernelSet<'_>) -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        for (_, bound) in &set.members {
            *counts.entry(&bound.kernel.cxx_name).or_default() += 1;
        }
        let mut rows = Vec::new();
        for (key, bound) in &set.members {
            let cxx_name = bound.kernel.cxx_name.as_str();
            // The name of an overload would find just any one of them.
            let is_of_use =
                set.selectors.is_empty() && counts[cxx_name] == 1 && cxx_name != bound.symbol;
            let cxx_name = if is_of_use { cxx_name } else { "" };
            let defined_for = match bound.presence {
                Presence::DefinedFor(gpu) => gpu,
                _ => "",
            };
            let (position, max_threads) = (self.positions[bound.symbol], bound.max_threads);
            rows.push(format!(
                "({position}, {key:?}, {max_threads}, {defined_for:?}, {cxx_name:?})"
            ));
        }
        rows
    }

    fn find_function(&self, template: &str, selectors: &[Selector]) -> String {
        let mut parameters = Vec::new();
        let mut numbers = Vec::new();
        for Selector { name, values, .. } in selectors {
            let (ty, integer) = match values {
                Values::Numbers(ty) => (rust_type(ty), self.integer_in(name, ty)),
                Values::Variants { enum_name, .. } => (enum_name.clone(), name.clone()),
                Values::Fixed => {
                    numbers.push("0".to_owned());
                    continue;
                }
            };
            parameters.push(format!("{name}: {ty}"));
            numbers.push(format!("{integer} as i128"));
        }
        let values = [
            ("cxx", in_backticks(template)),
            ("parameters", comma_separated(parameters)),
            ("numbers", comma_separated(numbers)),
        ];
        fill(FIND, &values)
    }

    /// An expression for the integer in a value of this type, with the sign that the rows give it.
    fn integer_in(&self, value: &str, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Char) => format!("{value} as u8"),
            Type::Named(name) => match &self.definitions.by_name[name].shape {
                Shape::Enum { underlying, .. } => {
                    self.integer_in(&format!("{value}.0"), &Type::Scalar(*underlying))
                }
                _ => value.to_owned(),
            },
            _ => value.to_owned(),
        }
    }
}

/// A line for each selector, with the text and the number of each of its arguments.
fn spellings(set: &KernelSet<'_>, definitions: &Definitions) -> Vec<String> {
    let mut lines = Vec::new();
    for position in 0..set.selectors.len() {
        let mut numbers = BTreeMap::<String, BTreeSet<i128>>::new();
        for (key, bound) in &set.members {
            for text in texts_for(&bound.kernel.template_arguments[position], definitions) {
                numbers.entry(text).or_default().insert(key[position]);
            }
        }
        // A text that stands for several arguments would find just any one of them.
        numbers.retain(|_, numbers| numbers.len() == 1);
        let pairs = numbers
            .iter()
            .filter_map(|(text, numbers)| Some((text, numbers.first()?)));
        lines.push(format!("&{:?},", pairs.collect::<Vec<_>>()));
    }
    lines
}

/// The compiler's text for an argument, such as `4U` or `(Mode)1`, and those that people would write.
fn texts_for(argument: &TemplateArgument, definitions: &Definitions) -> Vec<String> {
    let mut texts = vec![argument.cxx_text.clone()];
    let Some((ty, value)) = &argument.number else {
        return texts;
    };
    texts.push(value.to_string());
    if let Type::Named(name) = ty
        && let Definition {
            cxx_name,
            shape:
                Shape::Enum {
                    underlying,
                    enumerators,
                },
            ..
        } = &definitions.by_name[name]
    {
        for (enumerator, bits) in enumerators {
            if underlying.integer_text(*bits) == value.to_string() {
                texts.extend([enumerator.clone(), format!("{cxx_name}::{enumerator}")]);
            }
        }
    }
    texts
}

fn enum_item(
    set: &str,
    selector: &Selector,
    name: &str,
    variants: &BTreeMap<String, String>,
) -> String {
    let mut lines = Vec::new();
    for (variant, cxx_text) in variants {
        lines.push(format!("/// {}", in_backticks(&format!("<{cxx_text}>"))));
        lines.push(format!("{variant},"));
    }
    let parameter = selector.cxx_name.as_ref().unwrap_or(&selector.name);
    let values = [
        ("set", set.to_owned()),
        ("parameter", in_backticks(parameter)),
        ("name", name.to_owned()),
        ("variants", indented(&lines.join("\n"), 1)),
    ];
    fill(SELECTOR, &values)
}
