//! The Rust names of C++ types, kernels, fields and parameters.
//!
//! A name is made only of the names in the source. So it does not change when other code is added,
//! or with the compiler, the headers or the host's spelling of `int64_t`.

use super::cxx_type::{self, resolved};
use super::ir::Node;
use super::printed::printed_arguments;
use crate::bindings::types::Scalar;
use crate::config::{rust_constant, rust_identifier, sanitized};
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
    pub(super) fn plain(text: &str) -> Self {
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

    /// The Rust name of a variable: the words in capitals.
    pub(super) fn rust_constant(&self) -> String {
        constant_name(&self.words.join("_"))
    }
}

/// The Rust name for a type that is named after this text: `ops::mul_mat` becomes `OpsMulMat`.
pub(in crate::bindings) fn type_name(text: &str) -> String {
    Name::plain(text).rust("")
}

/// The Rust name for a name in `export`: `ops::kMaxRows` becomes `OPS_K_MAX_ROWS`.
pub(in crate::bindings) fn constant_name(cxx_name: &str) -> String {
    let mut words = String::new();
    for letter in cxx_name.replace("::", "_").chars() {
        let follows_lower_case = words.ends_with(|last: char| last.is_ascii_lowercase());
        if letter.is_ascii_uppercase() && follows_lower_case {
            words.push('_');
        }
        words.push(letter);
    }
    rust_constant(&words)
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
    let Some(cxx) = own_name(node) else {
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

/// The name of something without its scope, and with its template's arguments.
///
/// The compiler prints `copy<&convert>` for every instance of `convert`, so we fill those in.
pub(super) fn own_name(node: Node<'_>) -> Option<String> {
    let name = node.text("name")?;
    if !name.contains('&') {
        return Some(name);
    }
    let mut texts: Vec<_> = printed_arguments(&name)
        .into_iter()
        .map(str::to_owned)
        .collect();
    let mut is_changed = false;
    for (text, argument) in texts
        .iter_mut()
        .zip(without_packs(node.list("templateParams")))
    {
        if let Some(function) = instance_of_function(argument) {
            *text = format!("&{}", qualified(function).cxx);
            is_changed = true;
        }
    }
    let (template, _) = name.split_once('<').unwrap_or_default();
    Some(if is_changed {
        format!("{template}<{}>", texts.join(", "))
    } else {
        name
    })
}

/// The arguments of a template, with those of each pack in its place.
fn without_packs(arguments: Vec<Option<Node<'_>>>) -> Vec<Node<'_>> {
    let mut single = Vec::new();
    for argument in arguments.into_iter().flatten() {
        if argument.tag() == "GNU_template_parameter_pack" {
            single.extend(without_packs(argument.list("value")));
        } else {
            single.push(argument);
        }
    }
    single
}

/// The symbol in a template's argument that is written as `ptr @_Z3addff`.
fn symbol_in(argument: Node<'_>) -> Option<&str> {
    argument
        .field("value")?
        .rsplit(' ')
        .next()?
        .strip_prefix('@')
}

/// Whether a symbol's readable name tells it from all others but its overloads.
fn is_no_instance(symbol: &str) -> bool {
    !symbol.starts_with("_Z") || symbol::is_plain_function(symbol)
}

/// The `DISubprogram` of a template's argument, if that is a function from a template.
fn instance_of_function(argument: Node<'_>) -> Option<Node<'_>> {
    let symbol = symbol_in(argument).filter(|symbol| !is_no_instance(symbol))?;
    argument.module.description_of(symbol)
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
    } else if node.tag() == "atomic_type" {
        return Name {
            cxx: format!("_Atomic({})", inner().cxx),
            words: [vec!["atomic".into()], inner().words].concat(),
        };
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

/// The name of a template's argument as a variant of a Rust enum. `printed` is its text in C++.
pub(super) fn variant_for(argument: Node<'_>, printed: &str) -> String {
    let words =
        words_of_argument(argument).unwrap_or_else(|| vec![printed.replace('-', " minus ")]);
    if printed == "nullptr" {
        return "Null".into();
    }
    if words.is_empty() {
        return "Empty".into();
    }
    type_name(&words.join(" "))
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
    match symbol_in(argument) {
        Some(symbol) if is_no_instance(symbol) => Some(vec![symbol::readable(symbol)]),
        Some(_) => Some(qualified(instance_of_function(argument)?).words),
        // The value follows its type in LLVM, as in `i32 4`.
        None => Some(vec![word_for_integer(
            argument.field("value")?.rsplit(' ').next()?,
            ty,
        )?]),
    }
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
