//! Holding the kernels of an interface against the metadata of the images that are shipped.
//!
//! The types come from another run of the compiler than the code does. What the HIP runtime copies
//! in a launch is what the code's own metadata says, so that has the last word.

use std::collections::BTreeMap;

use super::interface::{Interface, Kernel};
use super::types::{Definitions, Type};
use crate::bundle::{self, CodeObject, KernelArgument};
use crate::cxx::symbol;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;

/// A kernel that gets a binding. Its types agree with each image that has it.
#[derive(Debug)]
pub(super) struct BoundKernel<'a> {
    pub(super) symbol: &'a str,
    pub(super) kernel: &'a Kernel,
    /// The largest block that each of those images takes.
    pub(super) max_threads: u64,
    pub(super) presence: Presence<'a>,
}

/// Which images have a kernel.
#[derive(Debug)]
pub(super) enum Presence<'a> {
    InAll,
    /// Those for this list of targets.
    OnlyIn(String),
    /// None. The source defines it for this GPU, which is not built.
    DefinedFor(&'a str),
}

/// Each kernel of these images with its types, and then those of other GPUs. It fails if the types
/// are unknown or do not fit.
pub(super) fn bound_kernels<'a>(
    interface: &'a Interface,
    images: &[&'a CodeObject],
) -> Result<Vec<BoundKernel<'a>>> {
    let mut places = BTreeMap::<&str, Vec<(&CodeObject, &bundle::Kernel)>>::new();
    for image in images {
        for compiled in image.kernels() {
            places
                .entry(compiled.name())
                .or_default()
                .push((image, compiled));
        }
    }

    places.retain(|symbol, _| !interface.skipped.contains_key(*symbol));
    let mut bound = Vec::new();
    for (symbol, places) in places {
        let Some(kernel) = interface.kernels.get(symbol) else {
            return Err(Error::new(ErrorKind::Check, without_types(symbol)));
        };
        let mut max_threads = u64::from(u32::MAX);
        for (image, compiled) in &places {
            if let Some(misfit) = misfit(kernel, compiled.arguments(), &interface.definitions) {
                let problem = misfit_problem(kernel, image, misfit);
                return Err(Error::new(ErrorKind::Check, problem));
            }
            max_threads = max_threads.min(compiled.max_threads().unwrap_or(kernel.max_threads));
        }
        let mut presence = Presence::InAll;
        if places.len() < images.len() {
            let targets = places.iter().map(|(image, _)| image.target());
            presence = Presence::OnlyIn(comma_separated(targets));
        }
        bound.push(BoundKernel {
            symbol,
            kernel,
            max_threads,
            presence,
        });
    }
    for (symbol, gpu) in &interface.of_other_gpus {
        bound.extend(interface.kernels.get(symbol).map(|kernel| BoundKernel {
            symbol,
            kernel,
            max_threads: kernel.max_threads,
            presence: Presence::DefinedFor(gpu),
        }));
    }
    Ok(bound)
}

/// How the parameters of a kernel disagree with the arguments in its metadata, if they do.
fn misfit(
    kernel: &Kernel,
    arguments: &[KernelArgument],
    definitions: &Definitions,
) -> Option<String> {
    if kernel.parameters.len() != arguments.len() {
        return Some(format!(
            "it has {} parameters, and the image takes {} arguments",
            kernel.parameters.len(),
            arguments.len()
        ));
    }
    let mut end: u64 = 0;
    for (parameter, argument) in kernel.parameters.iter().zip(arguments) {
        let (name, layout) = (&parameter.name, definitions.layout_of(&parameter.ty));
        if layout.size != argument.size {
            return Some(format!(
                "`{name}` has {} bytes, and the image takes {}",
                layout.size, argument.size
            ));
        }
        // An earlier offset does no harm. It is that of a packed struct without any gap to lose.
        let is_named = matches!(parameter.ty, Type::Named(_));
        if is_named && argument.offset > end.next_multiple_of(layout.alignment) {
            return Some(format!(
                "`{name}` is aligned to {} bytes, and the image aligns it to more",
                layout.alignment
            ));
        }
        end = argument.offset + argument.size;
    }
    None
}

fn without_types(symbol: &str) -> Problem {
    let message = format!(
        "the compiler gives no types for the kernel {}",
        symbol::shown(symbol)
    );
    Problem::new(message).with_help(
        "take `nodebug` off the kernel if it has that attribute, or name it in `skip-kernels`",
    )
}

fn misfit_problem(kernel: &Kernel, image: &CodeObject, misfit: String) -> Problem {
    let message = format!(
        "the types of the kernel `{}` do not fit its image for {}",
        kernel.cxx_name,
        image.target()
    );
    Problem::new(message)
        .with_note(misfit)
        .with_help("pass that parameter through a pointer, or name the kernel in `skip-kernels`")
}
