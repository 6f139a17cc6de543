//! The real HIP runtimes that `cargo xtask setup` unpacks, for the simulator.

use simulator::Runtime;

use super::toolchains;

/// This is the one against which programs are linked, since it needs no newer C library.
pub(crate) fn hip_6_3() -> Option<Runtime> {
    runtime_in("runtime/lib")
}

pub(crate) fn hip_6_4() -> Option<Runtime> {
    runtime_in("runtime-6.4/lib/x86_64-linux-gnu")
}

pub(crate) fn hip_7_2() -> Option<Runtime> {
    runtime_in("runtime-7/lib/x86_64-linux-gnu")
}

fn runtime_in(directory: &str) -> Option<Runtime> {
    // The simulator's decoder comes with this clang.
    toolchains::program("clang-22")?;
    Some(Runtime::in_directory(&toolchains::unpacked(directory)?).unwrap())
}
