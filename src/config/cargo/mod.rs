//! What Cargo knows of a package: its manifest, its features, its host and what it ships.

pub(super) mod anchors;
pub(crate) mod build_script;
pub(super) mod features;
pub(super) mod host;
pub(super) mod manifest;
pub(super) mod packaging;
pub(super) mod profiles;
pub(super) mod script_report;
#[cfg(feature = "cli")]
pub(super) mod script_report_reader;
