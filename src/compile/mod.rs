//! Running a plan: from sources and planned images to device code and host objects.
//!
//! The plain compile, which is one run of clang for a source with its flags and its chip, defines
//! what is right. Much of this module consists of shortcuts to that result. Each rests on what the
//! compiler says, or on a short list of forms that are known to be safe. Whatever is not recognised
//! takes the plain route.
//!
//! Each part imports only from those before it: [`recipe`], [`cache`], [`context`], [`job`],
//! [`pch`], [`source_check`], [`run`], [`device`], [`library`].

mod cache;
mod context;
mod device;
mod event;
mod headers;
mod job;
mod library;
mod pch;
mod recipe;
mod run;
mod source_check;

pub(crate) use cache::{Inputs, InputTracker};
pub(crate) use context::{Context, Stores};
pub(crate) use device::{
    DeviceCode, Goal, TranslationUnit, audit_collapse, build_device_code, over_budget,
};
pub(crate) use event::Observer;
#[cfg(feature = "cli")]
pub(crate) use event::{Event, JobLabel};
pub(crate) use headers::write_own_headers;
pub(crate) use job::{JobResult, CompiledImage, CompilerFiles, Warnings};
pub(crate) use library::{HostUnit, LinkedImage, compile_hosts, embed, link_images};
pub(crate) use recipe::{CompilerDefaults, GroupSetup, CheckoutRoots, GroupEnvironment, complete_flags};
