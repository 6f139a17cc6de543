//! Running jobs: the cache first, then the queue, and for each job the quickest route that is safe.

mod audit;
mod batch;
mod early_stop;
mod forecast;
mod frontend;
mod last_run;
mod launcher;
mod pending;
mod plain;
mod queue;
mod routes;

#[cfg(feature = "bindings")]
pub(super) use audit::AUDIT_ADVICE;
pub(super) use audit::{explained, reference_of, warn_if_it_reads_clock};
pub(super) use batch::run_batch;
pub(super) use plain::{compile_plainly, listing_of};
