//! What the commands print: messages, tables, progress and the descriptions of bundles.

pub(super) mod bundles;
pub(super) mod output;
pub(super) mod progress;
pub(super) mod table;
