//! Showing a C++ symbol by the name that it has in the source.
//!
//! Messages need only the name, so build scripts are spared a full demangler. The command, which
//! shows whole signatures, uses `cpp_demangle`.

/// The qualified name in an Itanium or a Microsoft symbol, without its arguments. Other symbols
/// stay as they are.
pub(crate) fn readable(symbol: &str) -> String {
    let parts = if let Some(mangled) = symbol.strip_prefix('?') {
        microsoft_name_parts(mangled)
    } else if let Some(mangled) = symbol.strip_prefix("_Z") {
        split_itanium_name(mangled).0
    } else {
        Vec::new()
    };
    let name = if parts.is_empty() {
        symbol.to_owned()
    } else {
        parts.join("::")
    };
    // Clang gives this prefix to the host function that launches a kernel.
    name.replace("__device_stub__", "")
}

/// A symbol as a message shows it: the readable name in backticks, and the symbol too if that
/// differs. The symbol says more, such as which instance of a template it is.
pub(crate) fn shown(symbol: &str) -> String {
    let name = readable(symbol);
    if name == symbol {
        format!("`{name}`")
    } else {
        format!("`{name}` ({symbol})")
    }
}

/// Whether an Itanium symbol is that of a function which is no template. Two such symbols with the
/// same [`readable`] name differ in their parameters only.
pub(crate) fn is_plain_function(symbol: &str) -> bool {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return false;
    };
    let (parts, rest) = split_itanium_name(mangled);
    // `I` starts the arguments of a template.
    !parts.is_empty() && !rest.starts_with('I')
}

/// The parts of the qualified name in an Itanium symbol, outermost first, and the text after them.
/// `mangled` is the text after `_Z`.
fn split_itanium_name(mangled: &str) -> (Vec<&str>, &str) {
    // A guard variable (`GV`) is shown as the variable that it guards, and a local variable or a
    // lambda (`Z`) as the function that it is in.
    let mangled = mangled.trim_start_matches("GV").trim_start_matches('Z');
    // `N` starts a name of several parts, and `K` marks a `const` method.
    let is_nested = mangled.starts_with('N');
    let mut rest = mangled.trim_start_matches(['N', 'K']);
    let mut parts = Vec::new();
    // `L` marks a name with internal linkage.
    while let Some((part, after)) = split_length_prefixed(rest.trim_start_matches('L')) {
        let is_anonymous_namespace = part.starts_with("_GLOBAL__N");
        if !is_anonymous_namespace {
            parts.push(part);
        }
        rest = after;
        if !is_nested {
            break;
        }
    }
    (parts, rest)
}

/// Reads a name that follows its own length, as in `6launch`. Returns the name and what follows it.
fn split_length_prefixed(text: &str) -> Option<(&str, &str)> {
    let digit_count = text.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, rest) = text.split_at(digit_count);
    let length = digits.parse().ok()?;
    rest.split_at_checked(length)
}

/// The parts of the qualified name in a Microsoft symbol, outermost first. `mangled` is the text
/// after the first `?`.
fn microsoft_name_parts(mangled: &str) -> Vec<&str> {
    // A template's arguments come before its scopes, so only its own name is read.
    if let Some(template) = mangled.strip_prefix("?$") {
        return vec![text_before(template, "@")];
    }
    // Operators, constructors and other special names have a code in place of a name.
    if mangled.starts_with('?') {
        return Vec::new();
    }
    // The symbol has the innermost part first, as in `blocks@Plan@ops@@`.
    text_before(mangled, "@@").rsplit('@').collect()
}

/// The text before the first `separator`, or all of it if there is none.
fn text_before<'a>(text: &'a str, separator: &str) -> &'a str {
    match text.split_once(separator) {
        Some((before, _)) => before,
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::readable;

    #[test]
    fn symbols_read_as_in_the_source() {
        for (symbol, name) in [
            ("launch", "launch"),
            ("_Z6launchPf", "launch"),
            ("_ZL5table", "table"),
            ("_ZNK3ops4Plan6blocksEv", "ops::Plan::blocks"),
            ("_ZN3ops12_GLOBAL__N_14fillILi32EEEvPf", "ops::fill"),
            ("_Z19__device_stub__fillPf", "fill"),
            ("_ZZ3runvE5sizes", "run"),
            ("?blocks@Plan@ops@@QEBAHXZ", "ops::Plan::blocks"),
            ("_Z99cut", "_Z99cut"),
        ] {
            assert_eq!(readable(symbol), name);
        }
    }
}
