//! What the commands print: messages, tables, progress and the descriptions of bundles.

pub(super) mod bundles;
pub(super) mod console;
pub(super) mod progress;
pub(super) mod style;
pub(super) mod table;
pub(super) mod text;
