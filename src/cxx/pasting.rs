//! Whether the preprocessor could paste a name together from the words that a source has.

/// The longest of the pieces that spell `name`, if two or more do. A digit is always at hand,
/// through `__LINE__`.
pub(crate) fn longest_piece<'a>(name: &'a str, is_word: &dyn Fn(&str) -> bool) -> Option<&'a str> {
    // At each length stands the longest piece of some way to spell that much of the name.
    let mut spelled: Vec<Option<&str>> = vec![None; name.len() + 1];
    spelled[0] = Some("");
    for start in 0..name.len() {
        let Some(longest_so_far) = spelled[start] else {
            continue;
        };
        for (end, best) in spelled.iter_mut().enumerate().skip(start + 1) {
            let Some(piece) = name.get(start..end).filter(|piece| *piece != name) else {
                continue;
            };
            let longest = if is_word(piece) {
                longer(longest_so_far, piece)
            } else if piece.bytes().all(|byte| byte.is_ascii_digit()) {
                longest_so_far
            } else {
                continue;
            };
            *best = Some(longer(best.unwrap_or(""), longest));
        }
    }
    spelled[name.len()]
}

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
        longest_piece("__gfx1030__", &|word| words.split(' ').any(|it| it == word))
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
