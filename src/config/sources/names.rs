//! The names that groups and sources get in files and in Rust.

/// The module of the generated types, which no group can be called.
pub(in crate::config) const TYPES_MODULE: &str = "hip_build_types";

/// Rust's keywords in all editions, the reserved ones too.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
                        extern false final fn for gen if impl in let loop macro match mod move \
                        mut override priv pub ref return static struct trait true try type typeof \
                        unsafe unsized use virtual where while yield";

/// The fix for a name of which [`is_device_of_windows`] is true.
pub(in crate::config) const WHY_NO_DEVICE: &str =
    "Windows takes that name for a device, so your users there could not build; rename it";

/// Whether Windows has no file of this name, whatever its case and its suffix.
pub(in crate::config) fn is_device_of_windows(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    ["aux", "con", "nul", "prn"].contains(&name.as_str())
        || port.is_some_and(|number| matches!(number.as_bytes(), [b'1'..=b'9']))
}

/// The text in ASCII letters, digits and `_`: `a/sum` becomes `a_sum`, and `é` becomes `ue9`.
pub(crate) fn sanitized(text: &str) -> String {
    let mut name = String::new();
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            name.push(c);
        } else if c.is_ascii() {
            name.push('_');
        } else {
            let code_point = format!("u{:x}", u32::from(c));
            name.push_str(&code_point);
        }
    }
    name
}

/// The name of a source's static in the generated Rust.
pub(crate) fn rust_constant(name: &str) -> String {
    identifier(sanitized(name).to_ascii_uppercase())
}

/// The name of a group's module in the generated Rust.
pub(crate) fn rust_module(name: &str) -> String {
    let name = rust_identifier(&name.to_ascii_lowercase());
    // These would hide a crate.
    if name == "core" || name == "std" {
        return name + "_";
    }
    name
}

/// A name as a Rust identifier, with its case as it is.
pub(crate) fn rust_identifier(name: &str) -> String {
    let name = identifier(sanitized(name));
    match name.as_str() {
        // These cannot be raw identifiers.
        "crate" | "self" | "Self" | "super" => name + "_",
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword == name) => format!("r#{name}"),
        _ => name,
    }
}

/// Puts `_` before a sanitized name that is not an identifier yet: one that starts with a digit, is
/// empty or is `_`.
fn identifier(name: String) -> String {
    if name.starts_with(|c: char| !c.is_ascii_digit()) && name != "_" {
        name
    } else {
        format!("_{name}")
    }
}
