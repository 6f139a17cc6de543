//! A list of targets, as people and tools write it.

use super::{Target, TargetError, family, name};

/// Distinct targets that can share one fat binary, and whether the list also asks for this
/// machine's GPUs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetList {
    targets: Vec<Target>,
    native: bool,
}

impl TargetList {
    /// Reads targets, AMD's family names (`gfx110X-all`) and `native`, separated by commas,
    /// semicolons or white space.
    ///
    /// Order, case, repeats and quotes make no difference. `gfx000`, which `rocm_agent_enumerator`
    /// prints for the CPU, is skipped. Text without any name gives an empty list.
    ///
    /// # Errors
    ///
    /// With a line for each word that is not a target, and for each chip that states a setting on
    /// only some of its entries. `gfx000` alone is an error too: it means that no GPU was found.
    pub fn parse(text: &str) -> Result<Self, TargetError> {
        Self::parse_items(&[text]).map_err(without_places)
    }

    /// Like [`parse`](Self::parse) for the items of an array. Each error comes with the index of
    /// its item.
    pub(crate) fn parse_items(items: &[&str]) -> Result<Self, Vec<(usize, TargetError)>> {
        let (mut targets, mut errors) = (Vec::new(), Vec::new());
        let (mut native, mut cpu) = (false, None);
        for (index, item) in items.iter().enumerate() {
            for word in item.split(is_separator).filter(|word| !word.is_empty()) {
                if word.eq_ignore_ascii_case("native") {
                    native = true;
                } else if word.eq_ignore_ascii_case("gfx000") {
                    cpu = Some(index);
                } else {
                    match expand(word) {
                        Ok(found) => {
                            targets.extend(found.into_iter().map(|target| (index, target)));
                        }
                        Err(error) => errors.push((index, error)),
                    }
                }
            }
        }
        if let Some(index) = cpu.filter(|_| targets.is_empty() && errors.is_empty() && !native) {
            errors.push((index, name::refuse("gfx000", "gfx000")));
        }
        Self::checked(targets, native, errors)
    }

    /// Sorts the targets, drops repeats, and checks that they can share a fat binary.
    pub(crate) fn from_targets(targets: Vec<Target>) -> Result<Self, TargetError> {
        Self::checked(targets.into_iter().enumerate().collect(), false, Vec::new())
            .map_err(without_places)
    }

    fn checked(
        mut targets: Vec<(usize, Target)>,
        native: bool,
        mut errors: Vec<(usize, TargetError)>,
    ) -> Result<Self, Vec<(usize, TargetError)>> {
        targets.sort_by(|(_, a), (_, b)| a.cmp(b));
        targets.dedup_by(|(_, a), (_, b)| a == b);
        errors.extend(
            targets
                .chunk_by(|(_, a), (_, b)| a.processor() == b.processor())
                .filter_map(conflict),
        );
        if errors.is_empty() {
            return Ok(Self {
                targets: targets.into_iter().map(|(_, target)| target).collect(),
                native,
            });
        }
        errors.sort_by_key(|&(index, _)| index);
        errors.dedup();
        Err(errors)
    }

    /// The named targets, sorted and distinct. The GPUs that `native` stands for are not among
    /// them.
    #[must_use]
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Whether the list has `native`, which stands for the GPUs of the machine that builds.
    #[must_use]
    pub fn has_native(&self) -> bool {
        self.native
    }

    /// Whether the list has neither a target nor `native`.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && !self.native
    }
}

/// Quotes count too, since shells and CI files often pass them on as part of the value.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'')
}

/// The targets that one word stands for. Settings after a family's name go to each of its chips.
fn expand(word: &str) -> Result<Vec<Target>, TargetError> {
    let (head, settings) = word.split_at(word.find(':').unwrap_or(word.len()));
    match family::members(head) {
        Some(chips) => chips
            .iter()
            .map(|chip| format!("{chip}{settings}").parse())
            .collect(),
        None => Ok(vec![word.parse()?]),
    }
}

/// Among one processor's entries, a setting that only some state. The runtime would take whichever
/// entry came first.
fn conflict(entries: &[(usize, Target)]) -> Option<(usize, TargetError)> {
    let check = |key: &str, setting: fn(&Target) -> Option<bool>| {
        let (first, silent) = entries
            .iter()
            .find(|(_, target)| setting(target).is_none())?;
        let (second, stated) = entries
            .iter()
            .find(|(_, target)| setting(target).is_some())?;
        let problem = format!(
            "conflicts with `{silent}`: state {key} on all of a chip's entries or on none; keep \
             `{silent}`, which runs under either setting, or list `{key}+` and `{key}-`"
        );
        Some((
            *first.max(second),
            TargetError::new(&stated.to_string(), problem),
        ))
    };
    check("sramecc", Target::sramecc).or_else(|| check("xnack", Target::xnack))
}

fn without_places(errors: Vec<(usize, TargetError)>) -> TargetError {
    TargetError::joined(errors.into_iter().map(|(_, error)| error))
}

#[cfg(test)]
mod tests {
    use super::{TargetList, family};

    #[test]
    fn errors_point_at_their_item() {
        let errors =
            TargetList::parse_items(&["gfx900:xnack-", "gfx1030 sm_80", "gfx1100", "gfx900"])
                .unwrap_err();
        assert_eq!(
            errors.iter().map(|&(index, _)| index).collect::<Vec<_>>(),
            [1, 3]
        );
    }

    #[test]
    fn families_hold_only_known_chips() {
        for name in family::names() {
            assert!(
                TargetList::parse(name)
                    .unwrap()
                    .targets()
                    .iter()
                    .all(|chip| chip.info().is_some()),
                "{name}"
            );
        }
    }
}
