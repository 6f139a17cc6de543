//! Command lines. A recipe is all that a compile is told, except for its source and its output.
//!
//! [`defaults`] asks the compiler what it does by itself for a group. A [`GroupSetup`] holds that
//! with the group's settings. [`passes`] starts each recipe with the arguments of its pass, and
//! [`common_arguments`] adds the rest.

mod command_line;
mod common_arguments;
mod cxxflags_check;
mod defaults;
mod environment;
mod group_setup;
mod hipcc_flags;
mod passes;
mod roots;
mod search_path;
mod toolchain_headers;

pub(crate) use command_line::{Recipe, for_frontend};
pub(crate) use defaults::{CompilerDefaults, complete_flags};
pub(crate) use environment::GroupEnvironment;
pub(crate) use group_setup::GroupSetup;
pub(crate) use passes::asks_for_narrowing_warnings;
pub(crate) use roots::CheckoutRoots;
pub(crate) use search_path::{SearchPath, files_named};
