//! Running a plan: jobs, their cache, precompiled headers, the source check, and host code.

mod batch;
mod breakdown;
mod cache;
mod check;
mod depfile;
mod diagnostics;
mod engine;
mod files;
mod hazards;
mod headers;
mod host;
mod images;
mod inputs;
mod job;
mod launcher;
mod links;
mod mentions;
mod old_macro;
mod pasting;
mod pch;
mod predefined;
mod prefix;
mod rdc;
mod readback;
mod statics;
mod steps;
mod symbol;
pub(crate) mod text;
mod tokens;
mod wrapper;

pub(crate) use diagnostics::warnings_of;
#[cfg(feature = "cli")]
pub(crate) use engine::Event;
pub(crate) use engine::{Engine, Observer};
pub(crate) use headers::write_own_headers;
pub(crate) use host::{HostUnit, compile_hosts};
pub(crate) use images::{Goal, Settled, Unit, settle};
pub(crate) use inputs::Inputs;
pub(crate) use job::Built;
pub(crate) use old_macro::old_macro_warnings;
pub(crate) use rdc::{embed, link_images};
pub(crate) use readback::{Code, over_budget};
