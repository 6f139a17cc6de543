//! Times repeated launches through hip-launch and through a bare `hipModuleLaunchKernel`, and prints the
//! nanoseconds of each.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::time::Instant;

use hip_launch::{Grid, Launcher};
use kernels::gemv::{Gemv, GemvArgs};

include!("../ours/hip_build.rs");

type Pointer = *mut c_void;
type Launch = unsafe extern "C" fn(
    Pointer,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    Pointer,
    *mut Pointer,
    Pointer,
) -> i32;

/// So few launches fit into the queue, so none waits for the pretend GPU.
const BATCH: u32 = 100;
const ROUNDS: usize = 400;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Launcher::new()?;
    // The launcher has a cache of kernels, which must not be timed while it is nearly empty.
    for kernel in Gemv::ALL {
        unsafe { gpu.launch_member(kernel, Grid::linear(0, 64), GemvArgs::default()) }?;
    }
    let kernel = Gemv::ALL[Gemv::ALL.len() / 2];
    let function = gpu.function(kernel.module(), kernel.name())?;

    let library = unsafe { libloading::Library::new("libamdhip64.so") }?;
    let launch = *unsafe { library.get::<Launch>("hipModuleLaunchKernel") }?;
    let create =
        *unsafe { library.get::<unsafe extern "C" fn(*mut Pointer) -> i32>("hipStreamCreate") }?;
    let wait =
        *unsafe { library.get::<unsafe extern "C" fn(Pointer) -> i32>("hipStreamSynchronize") }?;
    let mut own_stream = null_mut();
    assert_eq!(unsafe { create(&mut own_stream) }, 0);

    for stream in [null_mut(), own_stream] {
        let ours = || {
            let grid = Grid::linear(64, 64).stream(stream);
            unsafe { gpu.launch_member(kernel, grid, GemvArgs::default()) }.unwrap();
        };
        let bare = || {
            let status = GemvArgs::default().with_params(|params| unsafe {
                launch(
                    function,
                    1,
                    1,
                    1,
                    64,
                    1,
                    1,
                    0,
                    stream,
                    params.as_mut_ptr(),
                    null_mut(),
                )
            });
            assert_eq!(status, 0);
        };
        // Taking turns spreads any drift over both, and each goes first in every other round.
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS {
            for side in [round % 2, 1 - round % 2] {
                let call: &dyn Fn() = if side == 0 { &ours } else { &bare };
                let start = Instant::now();
                for _ in 0..BATCH {
                    call();
                }
                times[side].push(start.elapsed() / BATCH);
                assert_eq!(unsafe { wait(stream) }, 0);
            }
        }
        for mut side in times {
            side.sort();
            println!("{}", side[ROUNDS / 2].as_nanos());
        }
    }
    Ok(())
}
