//! Joining the values that a name of `export-by-image` has in the images of a source.

use super::interface::{Constant, Interface};
use super::write::{is_string, shown_value};
use crate::error::{Error, ErrorKind, Problem, Result};

/// What one compile has shown of the names.
#[derive(Clone, Debug)]
pub(crate) struct ImageValues {
    /// The target of the image that is shipped.
    pub(crate) image: String,
    /// The target of the compile: that of the image, or a chip that gets it.
    pub(crate) asked_for: String,
    pub(crate) interface: Interface,
}

impl Interface {
    /// Adds each of the `names` that any image has. Each image must come before its chips.
    pub(crate) fn add_constants_by_image(
        &mut self,
        names: &[String],
        compiles: &[ImageValues],
    ) -> Result<()> {
        for name in names {
            let Some(first) = compiles.iter().find(|it| it.interface.has_constant(name)) else {
                continue;
            };
            let values = values_of(name, first, compiles)?;
            self.constants_by_image.insert(name.clone(), values);
        }
        for compile in compiles {
            for (name, definition) in &compile.interface.definitions.by_name {
                self.definitions.add(name, definition.clone())?;
            }
        }
        Ok(())
    }
}

/// The target of each image with its value. `first` is a compile that has the name.
fn values_of(
    name: &str,
    first: &ImageValues,
    compiles: &[ImageValues],
) -> Result<Vec<(String, Constant)>> {
    let fail = |problem| Err(Error::new(ErrorKind::Check, problem));
    let ty = &first.interface.constants[name].ty;
    let mut values: Vec<(String, Constant)> = Vec::new();
    for compile in compiles {
        let (one, other) = (&first.asked_for, &compile.asked_for);
        let Some(constant) = compile.interface.constants.get(name) else {
            let cause = format!(
                "`{name}` of `export-by-image` is a constant for {one}, and none for {other}"
            );
            return fail(Problem::new(cause).with_help("give it a value for every GPU"));
        };
        if constant.ty != *ty
            && !(is_string(constant) && is_string(&first.interface.constants[name]))
        {
            let cause = format!(
                "`{name}` of `export-by-image` has the type `{ty}` for {one}, and `{}` for {other}",
                constant.ty
            );
            return fail(Problem::new(cause).with_help("give it one type for all GPUs"));
        }
        match values.iter().find(|(image, _)| *image == compile.image) {
            None => values.push((compile.image.clone(), constant.clone())),
            Some((_, of_image)) if of_image == constant => {}
            Some((_, of_image)) => return fail(differs_from_generic(name, compile, of_image)),
        }
    }
    Ok(values)
}

fn differs_from_generic(name: &str, chip: &ImageValues, of_generic: &Constant) -> Problem {
    let Interface {
        constants,
        definitions,
        ..
    } = &chip.interface;
    Problem::new(format!(
        "`{name}` of `export-by-image` is {} for {}, which gets the image of {}, where it is {}",
        shown_value(&constants[name], definitions),
        chip.asked_for,
        chip.image,
        shown_value(of_generic, definitions)
    ))
    .with_note("no code uses the macro, so the chips share an image")
    .with_help("make it a `constexpr` variable, or set it in a table under `gpus`")
}
