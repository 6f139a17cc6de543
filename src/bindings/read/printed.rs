//! Taking apart the name that the compiler prints for an instance of a template.

/// The texts between the outer commas of a name such as `f<Pair<int, int>, ','>`.
pub(super) fn printed_arguments(name: &str) -> Vec<&str> {
    let Some((_, list)) = name.strip_suffix('>').and_then(|name| name.split_once('<')) else {
        return Vec::new();
    };
    let mut arguments = Vec::new();
    let (mut start, mut depth, mut is_quoted) = (0, 0, false);
    let mut bytes = list.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'<' | b'(' | b'{' => depth += 1,
            b'>' | b')' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                arguments.push(list[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    arguments.push(list[start..].trim());
    arguments
}
