//! The Cargo profile of a build.

/// One of the two profiles from which all of Cargo's inherit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// `dev`, which `cargo build` and `cargo test` use.
    Dev,
    /// `release`, which `--release` and `cargo bench` use.
    Release,
}

impl Profile {
    /// The name of its table.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Release => "release",
        }
    }
}

impl AsRef<str> for Profile {
    fn as_ref(&self) -> &str {
        self.name()
    }
}
