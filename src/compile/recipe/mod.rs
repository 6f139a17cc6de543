//! Command lines: all that a compile is told, except for its source and its output.

mod command_line;
mod defaults;
mod group_setup;
mod roots;
mod search_path;
mod toolchain_headers;

pub(crate) use command_line::{Recipe, for_frontend};
pub(crate) use defaults::{CompilerDefaults, GroupEnvironment, complete_flags};
pub(crate) use group_setup::{GroupSetup, asks_for_narrowing_warnings};
pub(crate) use roots::CheckoutRoots;
pub(crate) use search_path::{SearchPath, files_named};
