//! Kernels that share one struct of arguments, and are chosen at run time.

use ::core::ffi::{CStr, c_void};

use super::image::{Image, SelectError};
use super::kernel::{c_str, sealed, static_shared_bytes};
use super::module::Module;

/// A member of one of the `kernel-sets`. Its own type has the methods that describe it.
pub trait Member: Copy + sealed::Sealed {
    /// The struct of arguments that all members take.
    type Args;

    #[doc(hidden)]
    fn facts(self) -> Facts;

    #[doc(hidden)]
    fn with_params<R>(args: &mut Self::Args, launch: impl FnOnce(&mut [*mut c_void]) -> R) -> R;
}

/// What is known of one member.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Facts {
    pub module: &'static Module,
    /// It ends in a zero. To make a `CStr` of it would add to the time of each launch.
    pub symbol: &'static [u8],
    pub max_threads: u32,
    /// A GPU for which the source defines it, if no image has it.
    pub defined_for: &'static str,
}

#[doc(hidden)]
impl Facts {
    #[must_use]
    pub fn name(self) -> &'static CStr {
        c_str(self.symbol)
    }

    #[must_use]
    pub fn static_shared_bytes(self) -> u32 {
        static_shared_bytes(self.module, self.name())
    }

    pub fn select(self, device: &str) -> Result<&'static Image, SelectError> {
        let coverage = &self.module.coverage;
        coverage.select_with_kernel(device, self.name(), self.defined_for)
    }
}

/// One member: the position of its symbol, its template's arguments as numbers, its `max_threads` and
/// `defined_for`, and its name in C++ if nothing else gives that. A set can have hundreds, so this is a
/// tuple, which takes less text than a struct.
type Row<const N: usize> = (usize, [i128; N], u32, &'static str, &'static str);

/// The members of a set whose template has `N` parameters.
#[doc(hidden)]
pub struct Set<const N: usize> {
    pub module: &'static Module,
    /// The symbols of the module's kernels, each with a final zero.
    pub symbols: &'static [&'static str],
    /// The name of the members' template, if they have one.
    pub template: &'static str,
    /// For each of its parameters, every argument as C++ writes it and as a number.
    pub spellings: [&'static [(&'static str, i128)]; N],
    /// In the order of their template's arguments.
    pub rows: &'static [Row<N>],
}

impl<const N: usize> Set<N> {
    /// The row of the member with these arguments.
    #[must_use]
    pub fn find(&self, arguments: [i128; N]) -> Option<usize> {
        let search = |(_, own, ..): &Row<N>| own.cmp(&arguments);
        self.rows.binary_search_by(search).ok()
    }

    /// The row of the member that has this symbol, or this name in C++ with no overload beside it.
    #[must_use]
    pub fn by_name(&self, name: &str) -> Option<usize> {
        if let Some(arguments) = self.arguments_in(name) {
            return self.find(arguments);
        }
        self.rows.iter().position(|&(symbol, .., cxx_name)| {
            (name == cxx_name && !name.is_empty())
                || self.symbols[symbol].strip_suffix('\0') == Some(name)
        })
    }

    /// The numbers for the arguments in a name such as `gemv<float, 4>`.
    fn arguments_in(&self, name: &str) -> Option<[i128; N]> {
        let list = name.strip_prefix(self.template)?.strip_prefix('<');
        let mut rest = list.filter(|_| N > 0)?.strip_suffix('>')?.trim();
        let mut arguments = [0; N];
        for (argument, spellings) in arguments.iter_mut().zip(self.spellings) {
            let is_next = |text: &str| {
                let after = rest.strip_prefix(text);
                after.is_some_and(|after| after.is_empty() || after.starts_with(','))
            };
            // One pack can be the start of another.
            let fitting = spellings.iter().filter(|(text, _)| is_next(text));
            let (text, number) = fitting.max_by_key(|(text, _)| text.len())?;
            *argument = *number;
            rest = rest[text.len()..].trim_start_matches([',', ' ']);
        }
        rest.is_empty().then_some(arguments)
    }

    #[must_use]
    pub fn facts(&self, row: usize) -> Facts {
        let (symbol, _, max_threads, defined_for, _) = self.rows[row];
        Facts {
            module: self.module,
            symbol: self.symbols[symbol].as_bytes(),
            max_threads,
            defined_for,
        }
    }
}

/// The first `N` symbols without their final zeros, which are the names of a module's kernels.
#[doc(hidden)]
#[must_use]
pub const fn names_of<const N: usize>(symbols: &[&'static str]) -> [&'static str; N] {
    let mut names = [""; N];
    let mut index = 0;
    while index < N {
        names[index] = symbols[index].split_at(symbols[index].len() - 1).0;
        index += 1;
    }
    names
}
