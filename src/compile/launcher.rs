//! Compiling through sccache or ccache.

use super::engine::{Engine, Product};
use super::job::Job;
use super::pch::Precompiled;
use crate::error::Result;

pub(super) fn compile(
    engine: &Engine<'_>,
    job: &Job<'_>,
    args: &[String],
    pch: Option<&Precompiled>,
) -> Result<Option<Product>> {
    Ok(None)
}
