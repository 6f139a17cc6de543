//! What several commands need: the package, the GPUs, the input files and this machine's
//! toolchains.

pub(super) mod build_script;
pub(super) mod cargo;
pub(super) mod environment;
mod file_contents;
pub(super) mod flags;
pub(super) mod gpus;
pub(super) mod input;
mod kpack_files;
pub(super) mod machine;
pub(super) mod packages;
pub(super) mod script_run;
pub(super) mod wildcards;
