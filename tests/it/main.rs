//! The integration tests: one binary, a module per behaviour.

#[macro_use]
mod support;

mod builtin_headers;
mod bundle;
#[cfg(feature = "cli")]
mod cli;
mod downstream;
mod examples;
#[cfg(feature = "cli")]
mod publishing;
#[cfg(all(feature = "cli", unix))]
mod speed;
mod target;
mod target_table;
