//! A group with its final settings, and the spec of its output.

pub(super) mod built_targets;
pub(super) mod crate_features;
pub(super) mod gpu_names;
pub(super) mod group;
pub(super) mod launch_crate;
pub(super) mod resolution;
pub(super) mod spec;
pub(super) mod spec_words;
