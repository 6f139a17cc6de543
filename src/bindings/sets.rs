//! `kernel-sets`: kernels that share one struct of arguments, and are told apart at run time.

use std::collections::{BTreeMap, BTreeSet};

use super::interface::{Interface, Kernel, Parameter, TemplateArgument};
use super::read::{distinct_identifiers, type_name};
use super::shipped::BoundKernel;
use super::types::{Scalar, Type, clash};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;

/// With this many instances of one template, a struct for each is more of a burden than a help.
const MANY_INSTANCES: usize = 16;

/// The kernels of one source that are in one set.
#[derive(Debug)]
pub(super) struct KernelSet<'a> {
    pub(super) name: &'a str,
    /// The name of the struct of arguments.
    pub(super) args_name: String,
    pub(super) parameters: Vec<Parameter>,
    /// The parameters of the members' template. There are none unless all have the same template.
    pub(super) selectors: Vec<Selector>,
    /// Each member with a number for each selector, in the order of those numbers.
    pub(super) members: Vec<(Vec<i128>, &'a BoundKernel<'a>)>,
}

/// A parameter of a template, by which a member is found.
#[derive(Debug)]
pub(super) struct Selector {
    /// Its name as a parameter in Rust.
    pub(super) name: String,
    pub(super) cxx_name: Option<String>,
    pub(super) values: Values,
}

/// How Rust gives the argument for a [`Selector`].
#[derive(Debug)]
pub(super) enum Values {
    /// As a value of this type.
    Numbers(Type),
    /// As a variant of an enum that is made for it. Each variant has its text in C++.
    Variants {
        enum_name: String,
        variants: BTreeMap<String, String>,
    },
    /// Not at all: it has no name and one value, as the parameter of an `enable_if` does.
    Fixed,
}

impl<'a> KernelSet<'a> {
    /// The set of these kernels, of which there must be one or more. The names that it makes up give way
    /// to those that are taken.
    pub(super) fn new(
        name: &'a str,
        kernels: &[&'a BoundKernel<'a>],
        is_name_taken: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let described: Vec<_> = kernels.iter().map(|bound| bound.kernel).collect();
        let parameters = shared_parameters(&described)
            .map_err(|it| Error::new(ErrorKind::Check, it.problem(name)))?;
        // The instances of a template `gemm` often take a struct `GemmArgs`.
        let mut args_name = format!("{name}Args");
        if is_name_taken(&args_name) {
            args_name = format!("{name}KernelArgs");
        }
        let is_taken = |name: &str| name == args_name || is_name_taken(name);
        let selectors = selectors_of(name, &described, &is_taken)?;

        let mut members = Vec::new();
        for &bound in kernels {
            let pairs = selectors.iter().zip(&bound.kernel.template_arguments);
            let key = pairs.map(|(selector, argument)| selector.number_of(argument));
            members.push((key.collect::<Vec<_>>(), bound));
        }
        members.sort_by(|a, b| (&a.0, &a.1.kernel.cxx_name).cmp(&(&b.0, &b.1.kernel.cxx_name)));
        let mut neighbours = members.iter().zip(&members[1..]);
        if !selectors.is_empty()
            && let Some((first, second)) = neighbours.find(|(first, second)| first.0 == second.0)
        {
            return Err(Error::new(
                ErrorKind::Check,
                not_told_apart(name, first.1, second.1),
            ));
        }
        Ok(Self {
            name,
            args_name,
            parameters,
            selectors,
            members,
        })
    }
}

impl Selector {
    /// The number by which the generated code knows an argument.
    fn number_of(&self, argument: &TemplateArgument) -> i128 {
        match &self.values {
            Values::Numbers(_) => argument.number.as_ref().map_or(0, |(_, value)| *value),
            Values::Variants { variants, .. } => {
                let earlier = variants
                    .values()
                    .take_while(|text| **text != argument.cxx_text);
                earlier.count() as i128
            }
            Values::Fixed => 0,
        }
    }
}

/// The selectors for these kernels, if they are all instances of one template.
fn selectors_of(
    set: &str,
    kernels: &[&Kernel],
    is_taken: &dyn Fn(&str) -> bool,
) -> Result<Vec<Selector>> {
    let first = kernels[0];
    let is_of_same_template = |other: &&Kernel| {
        other.name_without_arguments() == first.name_without_arguments()
            && other.template_arguments.len() == first.template_arguments.len()
    };
    if !kernels.iter().all(is_of_same_template) {
        return Ok(Vec::new());
    }

    let arguments_at = |position: usize| {
        kernels
            .iter()
            .map(move |it| &it.template_arguments[position])
    };
    let mut cxx_names = Vec::new();
    for position in 0..first.template_arguments.len() {
        cxx_names.push(arguments_at(position).find_map(|argument| argument.parameter.clone()));
    }
    let in_lower_case = cxx_names
        .iter()
        .map(|name| Some(name.as_ref()?.to_lowercase()));
    let names = distinct_identifiers(&in_lower_case.collect::<Vec<_>>(), "arg");

    let mut selectors = Vec::new();
    for (position, (name, cxx_name)) in names.into_iter().zip(cxx_names).enumerate() {
        let mut enum_name = set.to_owned() + &type_name(cxx_name.as_ref().unwrap_or(&name));
        // A pack is often called `Args`.
        if is_taken(&enum_name) {
            enum_name += "Parameter";
        }
        let arguments: Vec<_> = arguments_at(position).collect();
        let is_first = |argument: &&TemplateArgument| argument.cxx_text == arguments[0].cxx_text;
        let values = if cxx_name.is_none() && arguments.iter().all(is_first) {
            Values::Fixed
        } else {
            values_of(&arguments, enum_name)?
        };
        selectors.push(Selector {
            name,
            cxx_name,
            values,
        });
    }
    Ok(selectors)
}

/// Numbers, if all arguments for a parameter are numbers of one type, and otherwise an enum.
fn values_of(arguments: &[&TemplateArgument], enum_name: String) -> Result<Values> {
    let has_type = |argument: &TemplateArgument, wanted: &Type| {
        argument.number.as_ref().is_some_and(|(ty, _)| ty == wanted)
    };
    if let Some((ty, _)) = &arguments[0].number
        && arguments.iter().all(|argument| has_type(argument, ty))
    {
        return Ok(Values::Numbers(ty.clone()));
    }
    let mut texts_by_variant = BTreeMap::<&str, BTreeSet<&str>>::new();
    for argument in arguments {
        texts_by_variant
            .entry(&argument.variant)
            .or_default()
            .insert(&argument.cxx_text);
    }
    let mut variants = BTreeMap::new();
    for (variant, texts) in texts_by_variant {
        for &text in &texts {
            // Types that are one in Rust, such as `long` and `long long`, are named as C++ names them.
            let variant = if texts.len() == 1 {
                variant.to_owned()
            } else {
                type_name(text)
            };
            if let Some(other) = variants.insert(variant.clone(), text.to_owned()) {
                let [first, second] = [&other, text].map(|it| format!("the argument `{it}`"));
                let problem = clash(&format!("{enum_name}::{variant}"), &first, &second);
                return Err(Error::new(ErrorKind::Check, problem));
            }
        }
    }
    Ok(Values::Variants {
        enum_name,
        variants,
    })
}

fn not_told_apart(set: &str, first: &BoundKernel<'_>, second: &BoundKernel<'_>) -> Problem {
    let message = format!(
        "`{set}::find` could not tell `{}` ({}) from `{}` ({}), since they have the same arguments \
         of their template",
        first.kernel.cxx_name, first.symbol, second.kernel.cxx_name, second.symbol
    );
    Problem::new(message).with_help("leave one out with `skip-kernels`, or put them in two sets")
}

/// Two kernels that cannot share a struct.
struct Difference<'a> {
    first: &'a Kernel,
    second: &'a Kernel,
    detail: String,
}

impl Difference<'_> {
    fn problem(self, set: &str) -> Problem {
        let message = format!(
            "the kernels `{}` and `{}` of the set `{set}` take different arguments",
            self.first.cxx_name, self.second.cxx_name
        );
        Problem::new(message).with_note(self.detail).with_help(
            "only the targets of pointers may differ; make several sets with narrower patterns, \
             such as \"gemv<float, *>\", or leave some kernels out with `skip-kernels`",
        )
    }
}

/// The parameters that serve all of these kernels.
fn shared_parameters<'a>(kernels: &[&'a Kernel]) -> Result<Vec<Parameter>, Difference<'a>> {
    let first = kernels[0];
    let mut shared = first.parameters.clone();
    // A parameter that a kernel does not use may have no name there.
    let mut named_by = vec![first; shared.len()];
    for &second in kernels {
        let differs = |first, detail| {
            Err(Difference {
                first,
                second,
                detail,
            })
        };
        let (count, other_count) = (shared.len(), second.parameters.len());
        if count != other_count {
            let detail =
                format!("their number is {count} in the first, and {other_count} in the second");
            return differs(first, detail);
        }
        for (position, other) in second.parameters.iter().enumerate() {
            let own = &mut shared[position];
            if own.cxx_name.is_none() {
                own.cxx_name.clone_from(&other.cxx_name);
                named_by[position] = second;
            } else if other.cxx_name.is_some() && own.cxx_name != other.cxx_name {
                let name = &named_by[position].parameters[position].name;
                let detail = format!("`{name}` in the first is `{}` in the second", other.name);
                return differs(named_by[position], detail);
            }
            let Some(ty) = shared_type(&own.ty, &other.ty) else {
                let Parameter { name, ty, .. } = &first.parameters[position];
                let detail = format!(
                    "`{name}` is `{ty}` in the first, and `{}` in the second",
                    other.ty
                );
                return differs(first, detail);
            };
            own.ty = ty;
        }
    }
    let cxx_names: Vec<_> = shared.iter().map(|it| it.cxx_name.clone()).collect();
    for (parameter, name) in shared
        .iter_mut()
        .zip(distinct_identifiers(&cxx_names, "arg"))
    {
        parameter.name = name;
    }
    Ok(shared)
}

/// The type that can stand for both, if there is one.
fn shared_type(first: &Type, second: &Type) -> Option<Type> {
    match (first, second) {
        _ if first == second => Some(first.clone()),
        (
            Type::Pointer {
                to,
                is_const,
                is_reference,
            },
            Type::Pointer {
                to: other,
                is_const: is_other_const,
                is_reference: is_other_reference,
            },
        ) => Some(Type::Pointer {
            to: Box::new(if to == other {
                (**to).clone()
            } else {
                Type::Void
            }),
            is_const: *is_const && *is_other_const,
            is_reference: *is_reference || *is_other_reference,
        }),
        // These are one type in C++, which one of the kernels calls by a name such as `size_t`.
        (Type::Scalar(one), Type::Scalar(other)) => {
            let of_fixed_size = |scalar: &Scalar| match scalar {
                Scalar::Usize => Scalar::Unsigned(8),
                Scalar::Isize => Scalar::Signed(8),
                other => *other,
            };
            let shared = of_fixed_size(one);
            (shared == of_fixed_size(other)).then_some(Type::Scalar(shared))
        }
        _ => None,
    }
}

impl Interface {
    /// A note that suggests a set for each template that has many instances and could have one.
    pub(crate) fn note_about_sets(&self) -> Option<Problem> {
        let mut by_template = BTreeMap::<&str, Vec<&Kernel>>::new();
        for kernel in self
            .kernels
            .values()
            .filter(|kernel| kernel.sets.is_empty())
        {
            let name = kernel.name_without_arguments();
            by_template.entry(name).or_default().push(kernel);
        }
        by_template.retain(|_, all| all.len() >= MANY_INSTANCES && shared_parameters(all).is_ok());
        if by_template.is_empty() {
            return None;
        }
        let count: usize = by_template.values().map(Vec::len).sum();
        let sets = by_template
            .keys()
            .map(|name| format!("{} = {name:?}", type_name(name)));
        Some(Problem::new(format!(
            "{count} instances of templates each get a struct of their own; with `kernel-sets = {{ {} }}` \
             those of a template share one, and are found at run time",
            comma_separated(sets)
        )))
    }
}
