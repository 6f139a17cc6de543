//! Pretend GPUs for AMD's real HIP runtime. This is a test rig, for Linux on x86-64.
//!
//! A [`Machine`] starts a program with a real libamdhip64 and `ROCr`, and stands in for the kernel
//! driver below them. So choosing an image, unpacking and loading it, and packing a kernel's
//! arguments are AMD's code. What an instruction does is our model, which has never been compared
//! with a chip, and has no timing, caches or races.
//!
//! | Part | Runs in | Job |
//! |---|---|---|
//! | `interpose.c` | the program | passes the driver's requests to its parent |
//! | `driver/` | the parent | answers them, and takes packets off the queues |
//! | `interpreter/` | the parent | runs a dispatch on the program's memory |
//! | `bin/call_server.rs` | a child | calls HIP, or LLVM's disassembler, for the parent |
//!
//! The interpreter has the instructions that the tests need. Any other is an error that names it.

#![expect(
    clippy::missing_errors_doc,
    reason = "any step can fail, and the error is a message for the developer"
)]

mod driver;
mod gpu;
mod hip;
mod interpreter;
mod machine;
mod memory;
mod remote;
mod runtime;

pub use hip::{Buffer, Hip, Launch, Module, Refusal};
pub use machine::Machine;
pub use runtime::Runtime;

/// The result of any step. The error is a message for the developer.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
