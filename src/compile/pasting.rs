//! Whether the preprocessor could paste a name together from the words that a source has.

/// More pieces than this would find every name in the one-letter variables of any source.
const MAX_PIECES: usize = 6;

/// The longest of the words that spell `name`, if two or more of them do.
pub(super) fn longest_piece<'a>(name: &'a str, is_word: &impl Fn(&str) -> bool) -> Option<&'a str> {
    pieces(name, name.len() - 1, MAX_PIECES, is_word)?.into_iter().max_by_key(|piece| piece.len())
}

fn pieces<'a>(rest: &'a str, longest: usize, count: usize, is_word: &impl Fn(&str) -> bool) -> Option<Vec<&'a str>> {
    if rest.is_empty() || count == 0 {
        return rest.is_empty().then(Vec::new);
    }
    let splits = (1..=longest).rev().filter_map(|at| rest.split_at_checked(at));
    splits.filter(|(first, _)| is_word(first)).find_map(|(first, rest)| {
        let mut found = pieces(rest, rest.len(), count - 1, is_word)?;
        found.push(first);
        Some(found)
    })
}

#[cfg(test)]
mod tests {
    use super::longest_piece;

    #[test]
    fn a_name_needs_all_its_pieces() {
        let piece = |words: &str| longest_piece("__gfx1030__", &|word| words.split(' ').any(|it| it == word));
        assert_eq!(piece("__gf x1030__"), Some("x1030__"));
        assert_eq!(piece("_ gf x1030"), Some("x1030"));
        assert_eq!(piece("__gf x1031__"), None);
        assert_eq!(piece("__gfx1030__"), None);
        assert_eq!(piece("_ g f x 0 1 3"), None);
    }
}
