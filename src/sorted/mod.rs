//! Ordered maps and sets, and sorting, that take little time to compile.
//!
//! Every user compiles this crate before their first kernel. The compiler makes a new copy of
//! `BTreeMap` for each pair of types, and of the sorting algorithm for each call, and those copies
//! would be two fifths of all our machine code. Our collections are small, so sorted vectors serve
//! as well. `clippy.toml` keeps the standard ones out.

mod map;
mod order;
mod set;

pub(crate) use map::SortedMap;
pub(crate) use order::Order;
pub(crate) use set::SortedSet;
