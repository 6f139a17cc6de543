//! The command line of `cargo xtask bench`.

use std::num::NonZeroUsize;

use crate::Result;

pub(super) struct Options<'a> {
    /// The name of the HIP installation in `target/toolchains`.
    pub(super) hip: &'a str,
    pub(super) jobs: NonZeroUsize,
    /// How many kernels of each set to use at most.
    pub(super) max_kernels: NonZeroUsize,
    /// The arguments that are not options, which should be names of rows.
    pub(super) rows: Vec<&'a str>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(arguments: &[&'a str]) -> Result<Self> {
        let mut options = Self {
            hip: "hip-7",
            jobs: std::thread::available_parallelism()?,
            max_kernels: NonZeroUsize::MAX,
            rows: Vec::new(),
        };
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match argument {
                "--hip" => options.hip = required_value(argument, arguments.next())?,
                "--jobs" => options.jobs = positive_number(argument, arguments.next())?,
                "--kernels" => options.max_kernels = positive_number(argument, arguments.next())?,
                _ => options.rows.push(argument),
            }
        }
        Ok(options)
    }
}

fn required_value<'a>(option: &str, value: Option<&'a str>) -> Result<&'a str> {
    value.ok_or_else(|| format!("`{option}` needs a value").into())
}

fn positive_number(option: &str, value: Option<&str>) -> Result<NonZeroUsize> {
    let text = required_value(option, value)?;
    text.parse()
        .map_err(|_| format!("`{option}` needs a positive number, not `{text}`").into())
}
