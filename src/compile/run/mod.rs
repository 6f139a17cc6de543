//! Running jobs: the queue, and the routes by which a job can run.

mod audit;
mod batch;
mod frontend;
mod last_run;
mod launcher;
mod plain;
mod queue;
mod routes;

pub(super) use audit::warn_if_it_reads_clock;
pub(super) use batch::run_batch;
pub(super) use plain::{compile_plainly, listing_of};
