//! Finding a group's files, and giving each its name and its own flags, and each GPU its own.

pub(super) mod file_matches;
pub(super) mod file_settings;
pub(super) mod gpu_settings;
pub(super) mod list;
pub(super) mod names;
pub(super) mod path_pattern;
pub(super) mod variants;
