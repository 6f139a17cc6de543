//! Showing a C++ symbol by the name that it has in the source.

/// The qualified name in an Itanium or a Microsoft symbol, without its arguments. Other symbols
/// stay as they are.
pub(crate) fn readable(symbol: &str) -> String {
    let parts = match symbol.strip_prefix('?') {
        Some(rest) => microsoft(rest),
        None => symbol.strip_prefix("_Z").map(itanium).unwrap_or_default(),
    };
    let name = if parts.is_empty() {
        symbol.to_owned()
    } else {
        parts.join("::")
    };
    name.replace("__device_stub__", "")
}

/// The readable name in quotes, and the symbol too if it says more, as it does for the instance of
/// a template.
pub(crate) fn shown(symbol: &str) -> String {
    let name = readable(symbol);
    if name == symbol {
        format!("`{name}`")
    } else {
        format!("`{name}` ({symbol})")
    }
}

fn itanium(text: &str) -> Vec<&str> {
    // A local variable or a lambda goes by its function, and a guard by its variable.
    let text = text.trim_start_matches("GV").trim_start_matches('Z');
    let (is_nested, mut rest, mut parts) = (
        text.starts_with('N'),
        text.trim_start_matches(['N', 'K']),
        Vec::new(),
    );
    loop {
        rest = rest.trim_start_matches('L');
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let Some((part, after)) = digits
            .parse()
            .ok()
            .and_then(|length| after.split_at_checked(length))
        else {
            break;
        };
        parts.extend((!part.starts_with("_GLOBAL__N")).then_some(part));
        rest = after;
        if !is_nested {
            break;
        }
    }
    parts
}

fn microsoft(text: &str) -> Vec<&str> {
    match text.strip_prefix("?$") {
        Some(template) => template.split('@').take(1).collect(),
        None if text.starts_with('?') => Vec::new(),
        None => text
            .split("@@")
            .take(1)
            .flat_map(|path| path.rsplit('@'))
            .collect(),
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
