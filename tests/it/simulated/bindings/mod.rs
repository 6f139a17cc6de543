//! Kernels with random signatures get every argument intact when Rust launches them through their
//! bindings.
//!
//! `BINDINGS_SEED` is the first seed, and `BINDINGS_SEEDS` their number:
//!
//! ```text
//! BINDINGS_SEEDS=50 cargo test --all-features --test it simulated::bindings
//! ```

mod signature;

use simulator::Machine;

use self::signature::Kernels;
use super::program::stdout_of;
use crate::support::project::Project;
use crate::support::random::number_in;
use crate::support::toolchains::{self, Toolchain};
use crate::support::{runtimes, rustc};

const KERNELS_PER_SEED: usize = 30;

/// A wave64 and a wave32 chip.
const GPUS: [&str; 2] = ["gfx90a", "gfx1100"];

fn check_seeds(toolchain: &Toolchain) {
    // The system's linker cannot link against 6.4, whose C library is newer than its own.
    let (linked, runtime) = (need!(runtimes::hip_6_3()), need!(runtimes::hip_6_4()));
    let search = format!("-L{}", linked.directory().display());
    let first = number_in("BINDINGS_SEED").unwrap_or(0);
    for seed in first..first + number_in("BINDINGS_SEEDS").unwrap_or(1) {
        let kernels = Kernels::generate(seed, KERNELS_PER_SEED, toolchain.root.is_some());
        // The harness shows this if the test fails.
        println!("seed {seed}");
        let project = Project::new(toolchain);
        project.modules(&GPUS.join(" "), "bindings = true");
        project
            .write("k/a.hip", &kernels.source)
            .build(&[])
            .says(0, &[]);

        let text = include_str!("launcher.rs.in").replace("@launches@", &kernels.launches);
        let program = rustc::compile(&project, &text, &[&search, "-lamdhip64"]);
        for gpu in GPUS {
            let output = stdout_of(&Machine::new(&runtime, gpu).unwrap(), &program);
            let counts = output.lines().map(|line| line.parse::<usize>().unwrap());
            assert_eq!(counts.sum::<usize>(), kernels.leaf_count, "{gpu}");
        }
    }
}

#[test]
fn arguments_arrive_with_the_builtin_headers() {
    check_seeds(&need!(toolchains::clang22_builtin()));
}

#[test]
fn arguments_arrive_with_hips_headers() {
    check_seeds(&need!(toolchains::clang22_hip64()));
}
