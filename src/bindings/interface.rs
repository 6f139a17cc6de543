//! What Rust gets to see of C++ code: kernels, variables, functions, constants, and their types.

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Definitions, Shape, Type};
use crate::config::{KernelPattern, Settings};
use crate::error::Problem;

/// What is to be read from the result of one compile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted<'a> {
    /// Whether to read kernels, and the variables of the device.
    pub(crate) kernels: bool,
    pub(crate) functions: bool,
    /// The names that the compile's probe asked for, in the same order.
    pub(crate) exports: &'a [String],
    /// Those of the group, for the keys that shape its bindings.
    pub(crate) settings: &'a Settings,
    /// Whether Rust's `c_char` is signed on the host. Without a host, every `char` is a `c_char`.
    pub(crate) has_signed_char: Option<bool>,
}

/// The interface of one image of a source, of the whole source, or of a library.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interface {
    /// By their symbols.
    pub(super) kernels: BTreeMap<String, Kernel>,
    /// The C++ name of each kernel that `skip-kernels` leaves out, by its symbol.
    pub(super) skipped: BTreeMap<String, String>,
    /// By their symbols.
    pub(super) variables: BTreeMap<String, Variable>,
    /// The symbol of each kernel and variable that the source defines only for GPUs which are not
    /// built, with one such GPU.
    pub(super) of_other_gpus: BTreeMap<String, String>,
    /// By their symbols.
    pub(super) functions: BTreeMap<String, Function>,
    /// By their names in `export`.
    pub(super) constants: BTreeMap<String, Constant>,
    /// The target of each image with its value, by the name in `export-by-image`.
    pub(super) constants_by_image: BTreeMap<String, Vec<(String, Constant)>>,
    /// Those of the constants that are macros, each with what it expands to.
    pub(super) macros: BTreeMap<String, String>,
    /// The names in `export` that it has as something else than a constant.
    pub(super) no_constants: BTreeSet<String>,
    pub(super) definitions: Definitions,
    /// The name of each exported function that Rust cannot call, with the reason.
    pub(super) uncallable: BTreeMap<String, String>,
}

impl Interface {
    /// Whether it has a constant for this name in `export` or `export-by-image`.
    pub(crate) fn has_constant(&self, name: &str) -> bool {
        self.constants.contains_key(name) || self.constants_by_image.contains_key(name)
    }

    /// Notes that it has this name of `export` as something else than a constant.
    pub(crate) fn add_no_constant(&mut self, name: &str) {
        self.no_constants.insert(name.to_owned());
    }

    /// The exported names that are macros, each with what it expands to.
    pub(crate) fn exported_macros(&self) -> &BTreeMap<String, String> {
        &self.macros
    }

    /// Whether one of its kernels is in this one of the `kernel-sets`.
    pub(crate) fn has_set(&self, name: &str) -> bool {
        let mut sets = self.kernels.values().flat_map(|kernel| &kernel.sets);
        sets.any(|set| set == name)
    }

    /// Whether this pattern of `skip-kernels` has left a kernel out.
    pub(crate) fn has_skipped(&self, pattern: &KernelPattern) -> bool {
        let mut skipped = self.skipped.iter();
        skipped.any(|(symbol, cxx_name)| pattern.fits(symbol, cxx_name))
    }

    /// Whether it uses the type that has this key in `rust-types`.
    pub(crate) fn has_mapped(&self, wanted: &str) -> bool {
        let mut shapes = self.definitions.by_name.values().map(|ty| &ty.shape);
        shapes.any(|shape| matches!(shape, Shape::Mapped { key, .. } if key == wanted))
    }

    /// The C++ name of each kernel, without the arguments of its template and with them.
    pub(crate) fn kernel_names(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let kernels = self.kernels.values();
        kernels.map(|kernel| (kernel.name_without_arguments(), kernel.cxx_name.as_str()))
    }

    /// The name of the first constant, kernel, variable or type that `other` has with another value or layout.
    ///
    /// Types of other names are passed over: `Vector<size_t>` has another name on each host.
    #[cfg(feature = "cli")]
    pub(crate) fn first_other_type<'a>(&'a self, other: &Self) -> Option<&'a str> {
        for (name, constant) in &self.constants {
            if other.constants.get(name) != Some(constant) {
                return Some(name);
            }
        }
        for (symbol, kernel) in &self.kernels {
            let of_other = other.kernels.get(symbol).into_iter();
            let mut pairs = kernel
                .parameters
                .iter()
                .zip(of_other.flat_map(|it| &it.parameters));
            if pairs.any(|(a, b)| a.ty != b.ty && a.ty.named_parts() == b.ty.named_parts()) {
                return Some(&kernel.cxx_name);
            }
        }
        for (symbol, own) in &self.variables {
            if let Some(other) = other.variables.get(symbol)
                && own.ty.named_parts() == other.ty.named_parts()
                && (own.ty != other.ty || own.definitions.first_other(&other.definitions).is_some())
            {
                return Some(&own.cxx_name);
            }
        }
        self.definitions.first_other(&other.definitions)
    }

    /// What the user of a library should know of the functions that its bindings lack.
    pub(crate) fn warnings_about_functions(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for (name, reason) in &self.uncallable {
            let problem = Problem::new(format!("`{name}` gets no binding, since {reason}"))
                .with_help("use pointers and plain structs, which Rust passes as C++ does");
            warnings.push(problem);
        }
        if self.functions.is_empty() && warnings.is_empty() {
            let help = "declare those that Rust is to call `extern \"C\"`";
            warnings.push(Problem::new("no function gets a binding").with_help(help));
        }
        warnings
    }
}

/// A parameter of a kernel or a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Parameter {
    /// Its name in Rust.
    pub(super) name: String,
    /// Absent if it has none.
    pub(super) cxx_name: Option<String>,
    pub(super) ty: Type,
}

/// A `__global__` function, or one instance of such a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Kernel {
    pub(super) cxx_name: String,
    /// The name of the struct of its arguments, which it gets only if it is in no set.
    pub(super) rust_name: String,
    pub(super) parameters: Vec<Parameter>,
    /// The largest block that its source allows. An image's own word on that comes first.
    pub(super) max_threads: u64,
    /// The names of the `kernel-sets` that it is in.
    pub(super) sets: Vec<String>,
    /// The arguments of its template. They are read only for a member of a set.
    pub(super) template_arguments: Vec<TemplateArgument>,
}

impl Kernel {
    /// The `ops::gemv` of `ops::gemv<float, 4>`.
    pub(super) fn name_without_arguments(&self) -> &str {
        self.cxx_name.split('<').next().unwrap_or_default()
    }
}

/// One argument of a template. A whole pack counts as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TemplateArgument {
    /// The name of its parameter, if that has one.
    pub(super) parameter: Option<String>,
    /// As C++ writes it.
    pub(super) cxx_text: String,
    /// Its name as a variant of a Rust enum.
    pub(super) variant: String,
    /// Its type and its value, if it is an integer, a `bool` or an enumerator.
    pub(super) number: Option<(Type, i128)>,
}

/// A `__constant__` or `__device__` variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Variable {
    pub(super) cxx_name: String,
    pub(super) rust_name: String,
    pub(super) ty: Type,
    /// The types that it uses. They are kept apart at first, since a variable must not cost a source
    /// the bindings of its kernels.
    pub(super) definitions: Definitions,
    /// Why it can have no binding, as the end of a sentence.
    pub(super) obstacle: Option<String>,
}

/// An `extern "C"` function of a library.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Function {
    pub(super) cxx_name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) is_variadic: bool,
    pub(super) result: Type,
    /// Whether a C++ exception may leave it.
    pub(super) may_throw: bool,
}

/// The value of a name in `export`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Constant {
    pub(super) ty: Type,
    /// The bytes of the value. For a pointer, they are the string that it points to.
    pub(super) bytes: Vec<u8>,
}
