//! The names that AMD's packages give to sets of chips. A family is only an abbreviation for its
//! members: unlike a generic, it cannot be compiled for.

/// Each family's name, and its members separated by spaces. A member is a chip or another family.
const FAMILIES: &[(&str, &str)] = &[
    ("gfx900-dgpu", "gfx900"),
    ("gfx906-dgpu", "gfx906"),
    ("gfx908-dcgpu", "gfx908"),
    ("gfx90a-dcgpu", "gfx90a"),
    ("gfx90c-igpu", "gfx90c"),
    ("gfx94X-all", "gfx942"),
    ("gfx94X-dcgpu", "gfx942"),
    ("gfx950-all", "gfx950"),
    ("gfx950-dcgpu", "gfx950"),
    ("gfx101X-all", "gfx1010 gfx1011 gfx1012"),
    ("gfx101X-dgpu", "gfx1010 gfx1011 gfx1012"),
    ("gfx103X-all", "gfx103X-dgpu gfx103X-igpu"),
    ("gfx103X-dgpu", "gfx1030 gfx1031 gfx1032 gfx1034"),
    ("gfx103X-igpu", "gfx1033 gfx1035 gfx1036"),
    ("gfx110X-all", "gfx110X-dgpu gfx110X-igpu"),
    ("gfx110X-dgpu", "gfx1100 gfx1101 gfx1102"),
    ("gfx110X-igpu", "gfx1103"),
    ("gfx115X-all", "gfx115X-igpu"),
    ("gfx115X-igpu", "gfx1150 gfx1151 gfx1152 gfx1153"),
    ("gfx120X-all", "gfx1200 gfx1201"),
    ("gfx125X-all", "gfx1250"),
    ("gfx125X-dcgpu", "gfx1250"),
    ("dcgpu-all", "gfx908 gfx90a gfx942 gfx950 gfx1250"),
    (
        "dgpu-all",
        "gfx900 gfx906 gfx101X-dgpu gfx103X-dgpu gfx110X-dgpu gfx120X-all",
    ),
    ("igpu-all", "gfx90c gfx103X-igpu gfx110X-igpu gfx115X-igpu"),
];

/// The names of all families.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(|&(name, _)| name)
}

/// The chips of the family with this name, ignoring case. `None` if there is no such family.
pub(super) fn chips(name: &str) -> Option<Vec<&'static str>> {
    let (_, members) = FAMILIES
        .iter()
        .find(|(family, _)| family.eq_ignore_ascii_case(name))?;
    let mut all_chips = Vec::new();
    for member in members.split(' ') {
        match chips(member) {
            Some(chips_of_member) => all_chips.extend(chips_of_member),
            None => all_chips.push(member),
        }
    }
    Some(all_chips)
}
