//! Launches a kernel through its generated bindings, and checks the result.
//!
//! The HIP runtime is opened at run time, so the program builds and starts on a machine without
//! one.

use std::error::Error;

use hip_launch::{Grid, Launcher};
use kernels::squares::{BLOCK, SquaresArgs};
use memory::Buffer;

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

const COUNT: u32 = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    if let Err(error) = Launcher::new() {
        println!("No AMD GPU or no HIP runtime, so nothing was launched\n{error}");
        return Ok(());
    }
    compute_squares()
}

fn compute_squares() -> Result<(), Box<dyn Error>> {
    let gpu = Launcher::new()?;
    let buffer = Buffer::new(&[0; COUNT as usize])?;
    let args = SquaresArgs {
        out: buffer.pointer(),
        count: COUNT,
    };
    // SAFETY: the kernel writes `count` values, which the buffer has room for.
    unsafe { gpu.launch(Grid::linear(COUNT, BLOCK), args) }?;

    for (index, square) in (0..COUNT).zip(buffer.to_vec()?) {
        if square != index * index {
            return Err(format!("the GPU gave {square} as the square of {index}").into());
        }
    }
    println!("The GPU computed {COUNT} squares correctly");
    Ok(())
}
