//! What a build did.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::account::Account;
use crate::emit::Directive;
use crate::plan::Plan;

/// The result of a build that has succeeded.
#[derive(Debug)]
pub(crate) struct BuildOutcome {
    /// The plan that was carried out, with the build's warnings.
    pub(crate) plan: Plan,
    /// The notes on how it could be faster.
    pub(crate) notes: Vec<String>,
    pub(crate) out_dir: PathBuf,
    /// The files that were published.
    pub(crate) files: Vec<PathBuf>,
    /// The HIP runtime, if one was found.
    pub(crate) runtime: Option<PathBuf>,
    /// The account of each group, by its name.
    pub(super) accounts: BTreeMap<String, Account>,
    /// The paths to watch and the libraries to link, for a build script.
    pub(super) directives: Vec<Directive>,
}
