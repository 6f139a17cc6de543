//! The system on which the host program runs.

use std::env::consts::{ARCH, OS};
use std::fmt;

/// A host, parsed from its triple. No other code looks into a triple's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Host {
    triple: String,
    architecture: String,
    system: System,
    abi: Abi,
}

/// An operating system, as far as a build tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum System {
    Linux,
    Android,
    Windows,
    Apple,
    Bsd,
    Other,
}

/// The C library and the linker's conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Abi {
    Msvc,
    Musl,
    /// MinGW with LLVM's C++ library.
    GnuLlvm,
    /// The GNU one, or whichever the system has.
    Default,
}

/// The text by which each system is recognised in a triple. Android's triple has `linux` too, so it
/// comes first.
const SYSTEMS: [(&str, System); 5] = [
    ("android", System::Android),
    ("linux", System::Linux),
    ("windows", System::Windows),
    ("-apple-", System::Apple),
    ("bsd", System::Bsd),
];

/// The text by which each ABI is recognised in a triple.
const ABIS: [(&str, Abi); 3] = [
    ("msvc", Abi::Msvc),
    ("musl", Abi::Musl),
    ("gnullvm", Abi::GnuLlvm),
];

impl Host {
    /// Reads a Rust target triple.
    pub(crate) fn parse(triple: &str) -> Self {
        Self {
            triple: triple.to_owned(),
            architecture: triple.split('-').next().unwrap_or_default().to_owned(),
            system: first_named_in(triple, &SYSTEMS).unwrap_or(System::Other),
            abi: first_named_in(triple, &ABIS).unwrap_or(Abi::Default),
        }
    }

    /// Reads the triple that a clang prints, and gives the host the name that it has in Rust.
    pub(crate) fn of_clang_triple(triple: &str) -> Self {
        let mut host = Self::parse(triple);
        host.architecture = host.architecture.replace("arm64", "aarch64");
        let rest = match (host.system, host.abi) {
            (_, Abi::Msvc) => "pc-windows-msvc",
            (System::Windows, _) => "pc-windows-gnu",
            (_, Abi::Musl) => "unknown-linux-musl",
            (System::Linux, _) => "unknown-linux-gnu",
            _ => return host,
        };
        Self {
            triple: format!("{}-{rest}", host.architecture),
            ..host
        }
    }

    /// The system on which this code runs.
    pub(crate) fn of_this_machine() -> Self {
        let abi = if cfg!(target_env = "msvc") {
            "msvc"
        } else if cfg!(target_env = "musl") {
            "musl"
        } else {
            "gnu"
        };
        Self::of_clang_triple(&format!("{ARCH}-unknown-{OS}-{abi}"))
    }

    /// The triple as Rust spells it.
    pub(crate) fn triple(&self) -> &str {
        &self.triple
    }

    /// The triple as clang's `--target` takes it.
    pub(crate) fn clang_triple(&self) -> String {
        self.triple
            .replace("riscv64gc", "riscv64")
            .replace("gnullvm", "gnu")
    }

    /// The first part of the triple, such as `x86_64`.
    pub(crate) fn architecture(&self) -> &str {
        &self.architecture
    }

    /// Whether it is Windows, with MSVC or with MinGW.
    pub(crate) fn is_windows(&self) -> bool {
        self.system == System::Windows
    }

    /// Whether Rust's `c_char` is signed there.
    #[cfg(feature = "bindings")]
    pub(crate) fn has_signed_char(&self) -> bool {
        let with_unsigned_char = ["aarch64", "powerpc", "riscv", "s390x"];
        let is_named = |start: &&str| self.architecture.starts_with(start);
        matches!(self.system, System::Windows | System::Apple)
            || !with_unsigned_char.iter().any(is_named)
    }

    /// Whether programs are built with Microsoft's libraries and linker.
    pub(crate) fn is_msvc(&self) -> bool {
        self.abi == Abi::Msvc
    }

    /// Whether the system's C++ library is LLVM's.
    pub(crate) fn uses_libcxx(&self) -> bool {
        matches!(self.system, System::Apple | System::Bsd) || self.abi == Abi::GnuLlvm
    }

    /// Whether a compiler for this host makes code for `other` without being told to.
    pub(crate) fn is_same_system_as(&self, other: &Self) -> bool {
        self.architecture == other.architecture
            && self.system == other.system
            && self.is_msvc() == other.is_msvc()
            && (self.abi == Abi::Musl) == (other.abi == Abi::Musl)
    }

    /// Whether the host has 64-bit pointers. Device code has them, and takes the sizes of its types
    /// from the host.
    pub(in crate::config) fn can_run_hip(&self) -> bool {
        let architecture = self.architecture();
        (architecture.contains("64") && !architecture.starts_with("wasm"))
            || architecture == "s390x"
    }

    /// Whether we can read this host's object files, which the checks of a library need.
    pub(in crate::config) fn can_have_libraries(&self) -> bool {
        self.architecture == "x86_64" || (self.architecture == "aarch64" && !self.is_windows())
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.triple)
    }
}

/// The value of the first entry whose text is part of the triple.
fn first_named_in<T: Copy>(triple: &str, entries: &[(&str, T)]) -> Option<T> {
    let (_, value) = entries.iter().find(|(text, _)| triple.contains(text))?;
    Some(*value)
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn a_clang_triple_gets_its_rust_name() {
        for (of_clang, of_rust) in [
            ("x86_64-pc-linux-gnu", "x86_64-unknown-linux-gnu"),
            ("x86_64-alpine-linux-musl", "x86_64-unknown-linux-musl"),
            ("x86_64-pc-windows-msvc19.33.0", "x86_64-pc-windows-msvc"),
            ("x86_64-w64-windows-gnu", "x86_64-pc-windows-gnu"),
        ] {
            assert_eq!(Host::of_clang_triple(of_clang), Host::parse(of_rust));
        }
    }

    #[test]
    fn another_architecture_system_or_c_library_is_a_cross_build() {
        let linux = Host::of_clang_triple("x86_64-pc-linux-gnu");
        assert!(linux.is_same_system_as(&Host::parse("x86_64-unknown-linux-gnu")));
        for other in [
            "aarch64-unknown-linux-gnu",
            "x86_64-unknown-linux-musl",
            "x86_64-linux-android",
            "x86_64-pc-windows-gnu",
        ] {
            assert!(!linux.is_same_system_as(&Host::parse(other)), "{other}");
        }
        let mac = Host::of_clang_triple("arm64-apple-darwin23.0.0");
        assert!(mac.is_same_system_as(&Host::parse("aarch64-apple-darwin")));
    }
}
