//! What release 0.1.0 offers, which all later code must go on offering.
//!
//! These tests and their fixtures are not edited: if one fails, a user's build would fail too, so mend the code. They
//! allow additions, and they look neither at the wording of messages nor at private files.

mod api;
mod bundles;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod cpp;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod fields;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod fixture;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod flags;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod generated;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod library;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod manifest;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod reports;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod variables;
