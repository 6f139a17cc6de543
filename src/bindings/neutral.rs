//! Taking AMD's types out of an interface, so that it holds for a CUDA build of the same sources too.
//!
//! A pointer to one becomes an untyped pointer, and an enum becomes its integer, whose values differ
//! between the vendors. A small float has the same layout in CUDA, and only loses HIP's name.

use std::collections::BTreeMap;

use super::interface::Interface;
use super::read::type_name;
use super::types::{Definition, Definitions, Shape, Type};
use crate::error::{Error, ErrorKind, Problem, Result};

/// How the names of AMD's types begin, beside `hip` with a capital after it.
const STARTS: [&str; 10] = [
    "ihip",
    "__hip_",
    "hip_",
    "HIP_",
    "hipblas",
    "hipfft",
    "hiprand",
    "hipsparse",
    "rocblas_",
    "_rocblas_",
];

/// How the names of HIP's small floats begin.
const OF_NUMBERS: &str = "__hip_";

/// The vectors that CUDA aligns to [`CUDA_ALIGNMENT`], although they are larger.
const LARGE_VECTORS: [&str; 5] = ["double4", "long4", "ulong4", "longlong4", "ulonglong4"];
const CUDA_ALIGNMENT: u64 = 16;

fn is_vendors(cxx_name: &str) -> bool {
    let after_hip = cxx_name.strip_prefix("hip").unwrap_or_default();
    after_hip.starts_with(|letter: char| letter.is_ascii_uppercase())
        || STARTS.iter().any(|start| cxx_name.starts_with(start))
}

/// Whether a mangled symbol has the name of one of AMD's types. Each name follows its length there.
pub(super) fn has_vendors_type(symbol: &str) -> bool {
    // The first name is the kernel's own or its namespace's, which the vendors have in common.
    let names = symbol.split(|letter: char| letter.is_ascii_digit());
    symbol.starts_with("_Z") && names.filter(|it| !it.is_empty()).skip(2).any(is_vendors)
}

/// C++ text for a comment, without the parts that only HIP's names have.
fn without_vendor(text: &str) -> String {
    let text = text
        .replace(OF_NUMBERS, "")
        .replace("hip_bfloat16", "bfloat16");
    text.replace("HIP_vector_type", "vector")
}

impl Interface {
    /// A copy for both vendors. It fails if a value has a type that CUDA is not known to have alike.
    pub(super) fn without_vendors_types(&self, warnings: &mut Vec<Problem>) -> Result<Self> {
        let mut rewriter = Rewriter {
            definitions: &self.definitions,
            used: BTreeMap::new(),
        };
        let mut neutral = self.clone();
        neutral.constants_by_image.clear();
        for kernel in neutral.kernels.values_mut() {
            kernel.cxx_name = without_vendor(&kernel.cxx_name);
            for parameter in &mut kernel.parameters {
                rewriter.rewrite(&mut parameter.ty)?;
            }
        }
        for function in neutral.functions.values_mut() {
            let parameters = function.parameters.iter_mut().map(|it| &mut it.ty);
            for ty in parameters.chain([&mut function.result]) {
                rewriter.rewrite(ty)?;
            }
        }
        for constant in neutral.constants.values_mut() {
            rewriter.rewrite(&mut constant.ty)?;
        }
        neutral.definitions = rewriter.finish()?;
        warnings.extend(
            neutral
                .definitions
                .by_name
                .values()
                .filter_map(other_alignment),
        );
        Ok(neutral)
    }
}

/// Rewrites types, and gathers the definitions that they still use.
struct Rewriter<'a> {
    definitions: &'a Definitions,
    /// The new name of each of those, by its old one.
    used: BTreeMap<String, String>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, ty: &mut Type) -> Result<()> {
        match ty {
            Type::Void | Type::Scalar(_) => {}
            Type::Pointer { to, .. } if self.is_only_for_hip(to) => **to = Type::Void,
            Type::Pointer { to: inner, .. } | Type::Array { element: inner, .. } => {
                self.rewrite(inner)?;
            }
            Type::Callback { parameters, result } => {
                for inner in parameters.iter_mut().chain([&mut **result]) {
                    self.rewrite(inner)?;
                }
            }
            Type::Named(name) => *ty = self.in_place_of(&name.clone())?,
        }
        Ok(())
    }

    /// Whether it is a record of AMD's, such as what a stream points to.
    fn is_only_for_hip(&self, ty: &Type) -> bool {
        let Type::Named(name) = ty else {
            return false;
        };
        let Definition {
            cxx_name, shape, ..
        } = &self.definitions.by_name[name];
        is_vendors(cxx_name)
            && !cxx_name.starts_with(OF_NUMBERS)
            && !matches!(shape, Shape::Enum { .. } | Shape::Mapped { .. })
    }

    /// The type that stands for a definition.
    fn in_place_of(&mut self, name: &str) -> Result<Type> {
        let Definition {
            cxx_name, shape, ..
        } = &self.definitions.by_name[name];
        let mut new_name = name.to_owned();
        if self.is_only_for_hip(&Type::Named(name.to_owned())) {
            let problem = Problem::new(format!(
                "a value has HIP's type `{cxx_name}`, for which CUDA has another layout or none"
            ))
            .with_help("pass a pointer to it, or map it to a type of your own in `rust-types`");
            return Err(Error::new(ErrorKind::Check, problem));
        }
        if is_vendors(cxx_name) {
            if let Shape::Enum { underlying, .. } = shape {
                return Ok(Type::Scalar(*underlying));
            }
            new_name = type_name(&without_start(cxx_name));
        }
        self.used.insert(name.to_owned(), new_name.clone());
        Ok(Type::Named(new_name))
    }

    /// The definitions that are used, with those that they use in turn.
    fn finish(mut self) -> Result<Definitions> {
        let mut done = BTreeMap::new();
        while let Some(name) = self.used.keys().find(|it| !done.contains_key(*it)).cloned() {
            let mut definition = self.definitions.by_name[&name].clone();
            definition.cxx_name = without_vendor(&without_start(&definition.cxx_name));
            if let Shape::Record(record) = &mut definition.shape {
                for field in &mut record.fields {
                    self.rewrite(&mut field.ty)?;
                }
            }
            done.insert(name, definition);
        }
        let mut definitions = Definitions::default();
        for (name, definition) in done {
            definitions.add(&self.used[&name], definition)?;
        }
        Ok(definitions)
    }
}

/// The `Stream_t` of `hipStream_t`. The name of a user's type stays as it is.
fn without_start(cxx_name: &str) -> String {
    let rest = cxx_name.split_once("hip").filter(|_| is_vendors(cxx_name));
    rest.map_or(cxx_name, |(_, rest)| rest.trim_start_matches('_'))
        .to_owned()
}

fn other_alignment(definition: &Definition) -> Option<Problem> {
    let (name, alignment) = (&definition.cxx_name, definition.layout.alignment);
    (LARGE_VECTORS.contains(&name.as_str()) && alignment != CUDA_ALIGNMENT).then(|| {
        Problem::new(format!(
            "HIP aligns `{name}` to {alignment} bytes and CUDA to {CUDA_ALIGNMENT}, so a struct that \
             holds one may have another layout there"
        ))
        .with_help("use a struct of your own with `alignas`")
    })
}
