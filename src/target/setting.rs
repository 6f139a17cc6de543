//! The two modes of a GPU that a target ID can state, as in `gfx90a:sramecc+:xnack-`.

use std::fmt;

/// A mode that a target ID can state as on (`+`) or off (`-`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Setting {
    /// Error correction in on-chip memory.
    Sramecc,
    /// Retrying a memory access after a page fault.
    Xnack,
}

impl Setting {
    /// Both settings, in the order in which a canonical target ID states them.
    pub(super) const ALL: [Self; 2] = [Self::Sramecc, Self::Xnack];

    pub(super) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|setting| setting.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Sramecc => "sramecc",
            Self::Xnack => "xnack",
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
