//! The names that AMD's packages give to sets of chips. A family is only an abbreviation for its
//! members: unlike a generic, it cannot be compiled for.

use super::table::FAMILIES;

/// The names of all families.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(|&(name, _)| name)
}

/// The chips of the family with this name, ignoring case. `None` if there is no such family.
pub(super) fn chips(name: &str) -> Option<Vec<&'static str>> {
    // AMD's wheels write `gfx12_0` in the names of their files, and `gfx115x` for `gfx115X-all`.
    let mut name = name.replace('_', "-");
    if name.ends_with(['X', 'x']) {
        name.push_str("-all");
    }
    let (_, members) = FAMILIES
        .iter()
        .find(|(family, _)| family.eq_ignore_ascii_case(&name))?;
    let mut all_chips = Vec::new();
    for member in members.split(' ') {
        match chips(member) {
            Some(chips_of_member) => all_chips.extend(chips_of_member),
            None => all_chips.push(member),
        }
    }
    Some(all_chips)
}
