//! Running a plan: from sources and planned images to device code and host objects.
//!
//! The plain compile defines what is right. It is one run of clang for a source, with its flags and
//! its chip. Much of this module consists of shortcuts to that result. Each rests on what the
//! compiler says, or on a short list of forms that are known to be safe. Whatever is not recognised
//! takes the plain route.
//!
//! Each part imports only from those before it, and this is a good order to read them in:
//!
//! 1. [`recipe`] makes command lines.
//! 2. [`cache`] knows which files a compile read, and stores results by their content.
//! 3. [`context`] holds what all jobs share.
//! 4. [`job`] defines one compile, runs the compiler once, and explains how that failed.
//! 5. [`shortcut_policy`] decides which shortcuts a job may take, and which headers may be
//!    precompiled.
//! 6. [`pch`] precompiles those headers.
//! 7. [`source_check`] finds out whether a generic target gives a source its chips' code.
//! 8. [`run`] runs many jobs, each by the quickest route that the policy allows.
//! 9. [`device`] gets every source the images that it needs.
//! 10. [`library`] adds host code, and links relocatable device code.
//! 11. `types` has the compiler describe sources, for their bindings.
//! 12. `other_hosts` compares device code between hosts, for `any-host`.

mod cache;
mod context;
mod device;
mod event;
mod headers;
mod includes;
mod job;
mod library;
#[cfg(feature = "cli")]
mod other_hosts;
mod pch;
mod recipe;
mod run;
mod shortcut_policy;
mod source_check;
#[cfg(feature = "bindings")]
mod types;

pub(crate) use cache::{InputFile, InputTracker, Inputs, Untracked};
pub(crate) use context::{Context, Stores};
pub(crate) use device::{
    DeviceCode, Goal, SourceId, TranslationUnit, audit_collapse, build_device_code,
};
pub(crate) use event::Observer;
#[cfg(feature = "cli")]
pub(crate) use event::{Event, JobLabel, Route};
pub(crate) use headers::{own_header, write_own_headers};
#[cfg(feature = "cli")]
pub(crate) use includes::follow_includes;
pub(crate) use job::{BundleFile, CompiledImage, CompilerFiles, JobResult, Warnings};
pub(crate) use library::{
    HostResults, HostUnit, LinkedImage, compile_host_code, embed_bundle, link_device_code,
};
#[cfg(feature = "cli")]
pub(crate) use other_hosts::check_other_hosts;
pub(crate) use recipe::{
    CheckoutRoots, CompilerDefaults, GroupEnvironment, GroupSetup, complete_flags,
};
pub(crate) use shortcut_policy::check_precompile;
#[cfg(feature = "cli")]
pub(crate) use shortcut_policy::{SourceShortcuts, shortcuts_of_source};
#[cfg(feature = "bindings")]
pub(crate) use types::{Description, describe, stand_in_code};
