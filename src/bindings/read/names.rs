//! The Rust names of C++ types, kernels, fields and parameters.
//!
//! A name is made only of the names in the source. So it does not change when other code is added,
//! or with the compiler, the headers or the host's spelling of `int64_t`.

use super::cxx_type::{self, resolved};
use super::ir::Node;
use crate::bindings::types::Scalar;
use crate::config::{rust_identifier, sanitized};
use crate::cxx::symbol;

/// What HIP calls the elements of its vector types, by their names in debug information.
const VECTOR_ELEMENTS: [(&str, &str); 13] = [
    ("char", "char"),
    ("signed char", "char"),
    ("unsigned char", "uchar"),
    ("short", "short"),
    ("unsigned short", "ushort"),
    ("int", "int"),
    ("unsigned int", "uint"),
    ("long", "long"),
    ("unsigned long", "ulong"),
    ("long long", "longlong"),
    ("unsigned long long", "ulonglong"),
    ("float", "float"),
    ("double", "double"),
];

/// The name of a type or a kernel in both languages.
#[derive(Clone, Debug, Default)]
pub(super) struct Name {
    /// As C++ writes it, such as `ops::Tile<float, 16>`.
    pub(super) cxx: String,
    /// The words that the Rust name is made of, such as `ops`, `Tile`, `f32` and `16`.
    words: Vec<String>,
}

impl Name {
    /// A name that is one text in both languages.
    fn plain(text: &str) -> Self {
        Self {
            cxx: text.to_owned(),
            words: vec![text.to_owned()],
        }
    }

    /// The name of something within this one.
    pub(super) fn join(&self, inner: &str) -> Self {
        self.join_name(Self::plain(inner))
    }

    fn join_name(&self, inner: Self) -> Self {
        let separator = if self.cxx.is_empty() { "" } else { "::" };
        Self {
            cxx: format!("{}{separator}{}", self.cxx, inner.cxx),
            words: [self.words.clone(), inner.words].concat(),
        }
    }

    /// The Rust name: the words and then `suffix`, each with a capital. `_` keeps numbers apart.
    pub(super) fn rust(&self, suffix: &str) -> String {
        let words = sanitized(&format!("{} {suffix}", self.words.join(" ")));
        let mut name = String::new();
        for word in words.split('_').filter(|word| !word.is_empty()) {
            let is_digit = |c: char| c.is_ascii_digit();
            if name.ends_with(is_digit) && word.starts_with(is_digit) {
                name.push('_');
            }
            let (first, rest) = word.split_at(1);
            name += &first.to_ascii_uppercase();
            name += rest;
        }
        if name.is_empty() {
            return "Underscore".into();
        }
        rust_identifier(&name)
    }
}

/// The full name of a function, a namespace, a record or an enum.
pub(super) fn qualified(node: Node<'_>) -> Name {
    if let Some(name) = vector_name(node) {
        return name;
    }
    let scope = scope_of(node);
    if node.is("DINamespace") && node.field("exportSymbols").is_some() {
        // A library's inline namespace is its version, which its users do not write.
        return scope;
    }
    let Some(cxx) = node.text("name") else {
        if node.is("DICompositeType") {
            return name_of_unnamed(node, &scope);
        }
        return scope;
    };
    let arguments = node.list("templateParams");
    if arguments.is_empty() {
        return scope.join(&cxx);
    }
    let mut words = vec![cxx.split('<').next().unwrap_or_default().to_owned()];
    match words_of_arguments(arguments) {
        Some(of_arguments) => words.extend(of_arguments),
        // A float or a struct is named as the compiler prints it.
        None => words = vec![cxx.replace('-', " minus ")],
    }
    scope.join_name(Name { cxx, words })
}

/// The name of the namespace, the record or the function in which something is declared.
pub(super) fn scope_of(node: Node<'_>) -> Name {
    match node.child("scope") {
        Some(scope) if !scope.is("DIFile") && !scope.is("DICompileUnit") => qualified(scope),
        _ => Name::default(),
    }
}

/// A name for a type that has none, where no typedef or member gives it one.
fn name_of_unnamed(node: Node<'_>, scope: &Name) -> Name {
    let identifier = node.text("identifier").unwrap_or_default();
    let kind = if node.tag() == "class_type" {
        "lambda"
    } else {
        "anonymous"
    };
    let Some(mangled) = identifier.strip_prefix("_ZTS") else {
        return scope.join(kind);
    };
    let readable = symbol::readable(&format!("_Z{mangled}"));
    // The function of a local type is its scope only if it has code, but is always in its symbol.
    if mangled.starts_with('Z') {
        return Name::plain(&readable).join(kind);
    }
    // This is how the symbol of a member type without any name ends.
    if mangled.ends_with("_E") {
        return scope.join(kind);
    }
    // The symbol of `typedef struct { … } Name;` has that name.
    scope.join(readable.rsplit("::").next().unwrap_or(kind))
}

/// The element type and the number of elements, if this is one of HIP's vector types.
pub(super) fn hip_vector(node: Node<'_>) -> Option<(Node<'_>, u64)> {
    if cxx_type::global_name(node)?.split('<').next() != Some("HIP_vector_type") {
        return None;
    }
    let [Some(element), Some(count)] = node.list("templateParams")[..] else {
        return None;
    };
    Some((resolved(element.child("type"))?, integer_argument(count)?))
}

/// The name by which HIP knows a vector type, such as `float4`.
fn vector_name(node: Node<'_>) -> Option<Name> {
    let (element, count) = hip_vector(node)?;
    let element = element.text("name")?;
    let (_, name) = VECTOR_ELEMENTS.iter().find(|(long, _)| *long == element)?;
    Some(Name::plain(&format!("{name}{count}")))
}

/// The value of a template's argument that is a number and not negative. It is written `i32 4`.
pub(super) fn integer_argument(argument: Node<'_>) -> Option<u64> {
    argument.field("value")?.rsplit(' ').next()?.parse().ok()
}

/// The name of any type, as the argument of a template or as a type that Rust lacks.
pub(super) fn of_type(ty: Option<Node<'_>>) -> Name {
    let Some(node) = resolved(ty) else {
        return Name::plain("void");
    };
    let cxx = node.text("name").unwrap_or_default();
    let inner = || of_type(node.child("baseType"));
    let bits = cxx_type::size_of(node) * 8;
    let word = if let Some(scalar) = cxx_type::scalar_of(node) {
        scalar.to_string()
    } else if cxx_type::is_pointer(node) {
        let is_const = cxx_type::is_const(node.child("baseType"));
        let qualifier = if is_const { "const " } else { "" };
        return Name::plain(&format!("{qualifier}{} ptr", inner().words.join(" ")));
    } else if node.tag() == "array_type" {
        let mut name = inner().words.join(" ");
        for length in cxx_type::lengths_of(node) {
            name = format!("{name}x{length}");
        }
        return Name::plain(&name);
    } else if node.is("DICompositeType") {
        return qualified(node);
    } else if node.is("DISubroutineType") {
        return Name::plain("function");
    } else if node.tag() == "ptr_to_member_type" {
        return Name::plain(&format!("member pointer {bits}"));
    } else if cxx == "complex" || cxx.ends_with("_BitInt") {
        // These names leave out the size.
        return Name::plain(&format!("{cxx} {bits}"));
    } else {
        cxx.clone()
    };
    Name {
        cxx,
        words: vec![word],
    }
}

/// The words for the arguments of a template, unless one is a value that we have no words for.
fn words_of_arguments(arguments: Vec<Option<Node<'_>>>) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for argument in arguments {
        words.extend(words_of_argument(argument?)?);
    }
    Some(words)
}

fn words_of_argument(argument: Node<'_>) -> Option<Vec<String>> {
    let ty = argument.child("type");
    if argument.is("DITemplateTypeParameter") {
        let mut words = of_type(ty).words;
        if cxx_type::is_const(ty) {
            words.insert(0, "const".into());
        }
        return Some(words);
    }
    if argument.tag() == "GNU_template_parameter_pack" {
        return words_of_arguments(argument.list("value"));
    }
    if let Some(template) = argument.text("value") {
        return Some(vec![template]);
    }
    // The value follows its type in LLVM, as in `i32 4` or `ptr @_Z3addff`.
    let written = argument.field("value").unwrap_or_default();
    let value = written.rsplit(' ').next().unwrap_or_default();
    let word = match value.strip_prefix('@') {
        Some(symbol) => symbol::readable(symbol),
        None => word_for_integer(value, ty)?,
    };
    Some(vec![word])
}

/// The word for an integer of this type: its enumerator, `true`, `false` or its digits.
fn word_for_integer(value: &str, ty: Option<Node<'_>>) -> Option<String> {
    let (bits, ty) = (cxx_type::integer_bits(value)?, resolved(ty)?);
    let scalar = cxx_type::scalar_of(ty).unwrap_or_else(|| cxx_type::underlying_type(ty));
    let digits = scalar.integer_text(bits);
    for (name, its_bits) in cxx_type::enumerators_of(ty) {
        if scalar.integer_text(its_bits) == digits {
            return Some(name);
        }
    }
    if scalar == Scalar::Bool {
        return Some((bits != 0).to_string());
    }
    Some(digits.replace('-', "minus "))
}

/// Rust names for the members or the parameters that have these names in C++, all different.
///
/// One that has no name is called `unnamed` and its position. Where several have the same name, as
/// the parameters of a pack do, they are numbered.
pub(in crate::bindings) fn distinct_identifiers(
    cxx_names: &[Option<String>],
    unnamed: &str,
) -> Vec<String> {
    let mut identifiers: Vec<String> = Vec::new();
    for (position, cxx_name) in cxx_names.iter().enumerate() {
        let count_in = |names: &[_]| names.iter().filter(|name| *name == cxx_name).count();
        let mut name = match cxx_name {
            None => format!("{unnamed}{position}"),
            Some(name) if count_in(cxx_names) == 1 => name.clone(),
            Some(name) => format!("{name}{}", count_in(&cxx_names[..position])),
        };
        // A name that we made up gives way to one that the source has.
        let is_made_up = cxx_name.as_ref() != Some(&name);
        while identifiers.contains(&rust_identifier(&name))
            || (is_made_up && cxx_names.contains(&Some(name.clone())))
        {
            name.push('_');
        }
        identifiers.push(rust_identifier(&name));
    }
    identifiers
}
