//! Which shortcuts a job may take, and why not. The code that takes a shortcut asks here.
//!
//! [`Shortcuts`] decides for a job, from the machine's settings, the flags and the toolchain.
//! [`precompilable_headers`] lists the headers that a precompiled header may hold.
//!
//! A shortcut that is allowed may still not be taken: it may not pay, or the compile may show that
//! the job has inputs which we cannot know (see [`Untracked`](super::cache::Untracked)). Whether
//! chips share a generic target is no shortcut of a job, but part of the plan.

mod obstacle;
pub(super) mod precompilable_headers;
mod precompile_key;
#[cfg(feature = "cli")]
mod report;
mod shortcuts;

pub(super) use obstacle::shortcuts_lost_to;
pub(crate) use precompile_key::check_precompile;
#[cfg(feature = "cli")]
pub(crate) use report::{SourceShortcuts, shortcuts_of_source};
#[cfg(feature = "bindings")]
pub(super) use shortcuts::may_describe_images_together;
pub(super) use shortcuts::{Shortcuts, cache_for, may_cache, may_check_members_together};
