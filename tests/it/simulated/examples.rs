//! The examples, on a chip of each wave size.

use simulator::Machine;

use super::program::stdout_of;
use crate::examples::Examples;
use crate::support::cargo::artifacts;
use crate::support::runtimes;

const GPUS: [&str; 2] = ["gfx90a:sramecc+", "gfx1100"];

/// Demands that the example ends its output with `line` on each of [`GPUS`], under both runtimes
/// that can run what HIP 6.4 built.
fn assert_ends_with(example: &str, line: &str) {
    need!(Examples::built());
    for runtime in [runtimes::hip_6_3(), runtimes::hip_6_4()] {
        let runtime = need!(runtime);
        for gpu in GPUS {
            let machine = Machine::new(&runtime, gpu).unwrap();
            let output = stdout_of(&machine, &artifacts().join(example));
            assert_eq!(output.lines().last(), Some(line), "{gpu}, {runtime:?}");
        }
    }
}

#[test]
fn launch_computes_its_squares() {
    assert_ends_with("launch", "The GPU computed 1000 squares correctly");
}

#[test]
fn dispatch_computes_on_two_devices_from_two_threads_under_each_runtime() {
    need!(Examples::built());
    for runtime in [
        runtimes::hip_6_3(),
        runtimes::hip_6_4(),
        runtimes::hip_7_2(),
    ] {
        let machine = Machine::new(&need!(runtime), "gfx942:sramecc+,gfx1201").unwrap();
        assert_eq!(
            stdout_of(&machine, &artifacts().join("dispatch")),
            "Device 0 (gfx942:sramecc+:xnack-) computed 6 products correctly\n\
             Device 1 (gfx1201) computed 6 products correctly\n"
        );
    }
}

#[test]
fn ops_activates_and_squares() {
    assert_ends_with("ops", "[0.0, 0.25, 9.0]");
}

#[test]
fn vendors_sums_its_rows() {
    assert_ends_with("vendors", "[4950.0, 14950.0, 24950.0]");
}

#[test]
fn rdc_counts_the_primes() {
    assert_ends_with("rdc", "1229 primes");
}

#[test]
fn shared_opens_its_library_and_adds_up() {
    assert_ends_with("shared", "4950 on the GPU");
}

#[test]
fn launch_notices_a_gpu_that_computes_nothing() {
    need!(Examples::built());
    let machine = Machine::new(&need!(runtimes::hip_6_4()), "gfx1100").unwrap();
    let output = machine
        .without_running_kernels()
        .run(&artifacts().join("launch"), &[])
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && stderr.contains("as the square of"),
        "{stderr}"
    );
}
