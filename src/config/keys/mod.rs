//! The table of settings, and the parser and the words of each key.

pub(super) mod bindings;
pub(super) mod choices;
pub(super) mod defines;
pub(super) mod link_flags;
pub(super) mod parsers;
pub(super) mod relocatable_link;
pub(super) mod settings;
pub(super) mod targets;
pub(super) mod wave;
pub(super) mod words;
