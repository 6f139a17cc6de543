//! The public Rust API. Apart from `values`, these files are checked by being compiled.
//!
//! A function is held to its signature by a constant of its pointer type. One that is generic, or that returns an
//! `impl Trait`, is called from a function with the released signature. A `const fn` is also called in a constant.

#![allow(dead_code, reason = "the compiler checks these functions, so nothing has to call them")]
#![allow(clippy::type_complexity, reason = "each signature is written out in full")]

/// Compiles only if the type has these traits, and the automatic ones that every released type has.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn has_listed_traits<T: $($bounds)+>() {}
            has_listed_traits::<$type>();
            super::has_automatic_traits::<$type>();
        };
    };
}

mod builder;
mod bundle;
mod plan;
mod target;
mod values;

use std::panic::{RefUnwindSafe, UnwindSafe};

/// A private field can take any of these away without a change to a signature.
const fn has_automatic_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
