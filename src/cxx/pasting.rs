//! Whether the preprocessor could paste a name together, with `##`, from the words of a source.

/// Finds out whether two or more pieces spell `name`, and if so returns the longest word among the
/// pieces of any such spelling.
///
/// A piece is a word that `is_word` accepts, or a run of digits. Digits need not be in the source,
/// since `__LINE__` can supply them.
pub(crate) fn longest_piece<'a>(name: &'a str, is_word: &dyn Fn(&str) -> bool) -> Option<&'a str> {
    // `longest_up_to[n]` is the longest word in any spelling of the first `n` bytes of the name, or
    // `None` if they cannot be spelled.
    let mut longest_up_to: Vec<Option<&str>> = vec![None; name.len() + 1];
    longest_up_to[0] = Some("");
    for start in 0..name.len() {
        let Some(longest_before) = longest_up_to[start] else {
            continue;
        };
        for (end, longest_at_end) in longest_up_to.iter_mut().enumerate().skip(start + 1) {
            let Some(piece) = name.get(start..end) else {
                continue;
            };
            // The whole name as one piece is not pasted.
            if piece == name {
                continue;
            }
            let longest = if is_word(piece) {
                longer(longest_before, piece)
            } else if piece.bytes().all(|byte| byte.is_ascii_digit()) {
                longest_before
            } else {
                continue;
            };
            *longest_at_end = Some(longer(longest_at_end.unwrap_or(""), longest));
        }
    }
    longest_up_to[name.len()]
}

/// The longer of two strings, or the first if they are equally long.
fn longer<'a>(first: &'a str, second: &'a str) -> &'a str {
    if second.len() > first.len() {
        second
    } else {
        first
    }
}

#[cfg(test)]
mod tests {
    use super::longest_piece;

    fn piece_among(words: &str) -> Option<&'static str> {
        let words: Vec<&str> = words.split(' ').collect();
        longest_piece("__gfx1030__", &|piece| words.contains(&piece))
    }

    #[test]
    fn a_name_needs_all_its_pieces() {
        assert_eq!(piece_among("__gf x1030__"), Some("x1030__"));
        assert_eq!(piece_among("_ gf x1030"), Some("x1030"));
        assert_eq!(piece_among("__gf x1031__"), None);
        assert_eq!(piece_among("__gfx1030__"), None);
        assert_eq!(piece_among("g f x 1030"), None);
    }

    #[test]
    fn any_number_of_pieces_counts_and_digits_are_free() {
        assert_eq!(piece_among("_ g f x"), Some("_"));
        assert_eq!(piece_among("__gfx __"), Some("__gfx"));
    }
}
