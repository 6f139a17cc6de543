//! Joining the interfaces of a source's images, and those of a library's sources.

use std::collections::BTreeSet;

use super::interface::{Constant, Interface, Parameter};
use super::types::{Definitions, Type};
use crate::bundle::SAME_ARGUMENTS_HELP;
use crate::error::{Error, ErrorKind, Problem, Result};

/// What to do about a constant that differs between images.
const SAME_CONSTANT_HELP: &str = "`export` is for what is the same on every GPU; a group of modules \
     has `export-by-image` for the rest";

/// The interface that one compile of a source gave.
#[derive(Clone, Debug)]
pub(crate) struct ImageInterface {
    /// What it was compiled for, as messages name it.
    pub(crate) target: String,
    pub(crate) interface: Interface,
}

/// The interface that holds for all images of a source. It has each kernel that any of them has.
pub(crate) fn merge_images(images: &[ImageInterface]) -> Result<Interface> {
    let mut problems = Vec::new();
    let mut reported = BTreeSet::new();
    for (index, first) in images.iter().enumerate() {
        for second in &images[index + 1..] {
            for (name, problem) in disagreements(first, second) {
                if reported.insert(name) {
                    problems.push(problem);
                }
            }
        }
    }
    Error::if_any(ErrorKind::Check, problems)?;
    let mut merged = Interface::default();
    for image in images {
        add(&mut merged, &image.interface)?;
    }
    Ok(merged)
}

/// The interface of a library, given the shown path and the interface of each of its sources.
pub(crate) fn merge_sources(sources: &[(String, &Interface)]) -> Result<Interface> {
    let mut merged = Interface::default();
    for (index, (path, interface)) in sources.iter().enumerate() {
        for (name, constant) in &interface.constants {
            for (earlier_path, earlier) in &sources[..index] {
                if earlier
                    .constants
                    .get(name)
                    .is_some_and(|other| other != constant)
                {
                    let message = format!(
                        "the exported constant `{name}` differs between {earlier_path} and {path}"
                    );
                    let problem = Problem::new(message)
                        .with_note("all sources of a library share one Rust module")
                        .with_help("give each a name of its own, and export those");
                    return Err(Error::new(ErrorKind::Check, problem));
                }
            }
        }
        add(&mut merged, interface)?;
    }
    Ok(merged)
}

/// The problem of a name that is a constant in a library's device code, and none for `target`.
/// `words` are the compiler's.
pub(crate) fn missing_from_image(name: &str, target: &str, words: &str) -> Problem {
    let message =
        format!("the exported constant `{name}` differs between images: {target} does not have it");
    Problem::new(message)
        .with_note(format!("the compiler says: {words}"))
        .with_help(SAME_CONSTANT_HELP)
}

/// Adds all that `merged` lacks.
fn add(merged: &mut Interface, other: &Interface) -> Result<()> {
    for (name, definition) in &other.definitions.by_name {
        merged.definitions.add(name, definition.clone())?;
    }
    merged.kernels.extend(other.kernels.clone());
    merged.skipped.extend(other.skipped.clone());
    for (symbol, variable) in &other.variables {
        merged.add_variable(symbol, variable);
    }
    merged.functions.extend(other.functions.clone());
    merged.constants.extend(other.constants.clone());
    merged.uncallable.extend(other.uncallable.clone());
    Ok(())
}

/// Each kernel, function and constant on which two images disagree, by its name.
fn disagreements(first: &ImageInterface, second: &ImageInterface) -> Vec<(String, Problem)> {
    let between = format!("between {} and {}", first.target, second.target);
    let (first, second) = (&first.interface, &second.interface);
    let sides = Sides {
        first: &first.definitions,
        second: &second.definitions,
    };
    let mut found = Vec::new();
    let mut report = |name: &str, message: String, difference: Option<String>, help: &str| {
        if let Some(difference) = difference {
            let problem = Problem::new(message).with_note(difference).with_help(help);
            found.push((name.to_owned(), problem));
        }
    };

    for (symbol, kernel) in &first.kernels {
        if let Some(other) = second.kernels.get(symbol) {
            let name = &kernel.cxx_name;
            let message = format!("the arguments of the kernel `{name}` differ {between}");
            let difference = sides.of_parameters(&kernel.parameters, &other.parameters);
            report(name, message, difference, SAME_ARGUMENTS_HELP);
        }
    }
    for (symbol, function) in &first.functions {
        if let Some(other) = second.functions.get(symbol) {
            let name = &function.cxx_name;
            let message = format!("the signature of the function `{name}` differs {between}");
            let difference = sides
                .of_parameters(&function.parameters, &other.parameters)
                .or_else(|| sides.of_types("its result", &function.result, &other.result));
            report(name, message, difference, SAME_ARGUMENTS_HELP);
        }
    }
    for name in first.constants.keys().chain(second.constants.keys()) {
        let message = format!("the exported constant `{name}` differs {between}");
        let difference = match (first.constants.get(name), second.constants.get(name)) {
            (Some(first), Some(second)) => sides.of_constants(first, second),
            _ if first.no_constants.contains(name) || second.no_constants.contains(name) => {
                Some("it is a constant in only one of them".to_owned())
            }
            // The other does not have the name, so none of its code can have another value for it.
            _ => None,
        };
        report(name, message, difference, SAME_CONSTANT_HELP);
    }
    found
}

/// The definitions of two images. Each method says how something differs in them, if it does.
struct Sides<'a> {
    first: &'a Definitions,
    second: &'a Definitions,
}

impl Sides<'_> {
    fn of_parameters(&self, first: &[Parameter], second: &[Parameter]) -> Option<String> {
        if first.len() != second.len() {
            return Some(format!(
                "their number is {} in the first, and {} in the second",
                first.len(),
                second.len()
            ));
        }
        first.iter().zip(second).find_map(|(first, second)| {
            let (name, other_name) = (&first.name, &second.name);
            if name != other_name {
                return Some(format!(
                    "`{name}` in the first is `{other_name}` in the second"
                ));
            }
            self.of_types(&format!("`{name}`"), &first.ty, &second.ty)
        })
    }

    fn of_constants(&self, first: &Constant, second: &Constant) -> Option<String> {
        if let Some(difference) = self.of_types("it", &first.ty, &second.ty) {
            return Some(difference);
        }
        if first.bytes == second.bytes {
            return None;
        }
        let shown = |constant, definitions| super::write::shown_value(constant, definitions);
        Some(format!(
            "it is {} in the first, and {} in the second",
            shown(first, self.first),
            shown(second, self.second)
        ))
    }

    /// `what` names the thing that has these types.
    fn of_types(&self, what: &str, first: &Type, second: &Type) -> Option<String> {
        if first != second {
            return Some(format!(
                "{what} is `{first}` in the first, and `{second}` in the second"
            ));
        }
        for name in self.first.used_by(first) {
            let own = &self.first.by_name[name];
            // An instance of a template is complete only in an image whose code looks into it.
            if let Some(other) = self.second.by_name.get(name)
                && !own.is_incomplete()
                && !other.is_incomplete()
                && !own.is_same_as(other)
            {
                return Some(format!(
                    "{what} uses the type `{}`, whose definition differs",
                    own.cxx_name
                ));
            }
        }
        None
    }
}
