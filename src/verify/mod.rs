//! Whether a bundle serves a GPU, by the rules with which a HIP runtime loads code. No I/O.

mod coverage;
mod summary;

pub(crate) use coverage::Coverage;
pub(crate) use summary::{Image, Summary, Totals};
