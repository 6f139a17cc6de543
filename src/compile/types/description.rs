//! What the compiler says of one source.

use std::sync::Arc;

use crate::bindings::Interface;
use crate::compile::cache::Inputs;
use crate::error::Problem;

/// The result of all jobs for a source and its variants.
#[derive(Debug, Default)]
pub(crate) struct Description {
    pub(crate) interface: Interface,
    /// Each exported name that the source mentions but has as no constant, and the compiler's words.
    pub(crate) rejected_exports: Vec<(String, String)>,
    /// Each exported macro that has no one value, and the reason.
    pub(crate) ambiguous_macros: Vec<(String, String)>,
    /// The warnings about what the source has for GPUs that are not built.
    pub(crate) warnings: Vec<Problem>,
    /// The files that were read for it.
    pub(crate) inputs: Vec<Arc<Inputs>>,
}
