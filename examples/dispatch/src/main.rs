//! Picks an instance of a kernel template from a data type and a size, as a tensor library does.
//!
//! Each GPU gets a thread, a stream and weights of its own. One launcher serves them all.

use std::ptr::null_mut;
use std::thread;

use hip_launch::{Grid, Launcher};
use kernels::matvec::{Gemv, GemvArgs, GemvT, variables::WEIGHTS};
use memory::{Buffer, check, sys};

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ROWS: u16 = 100;

/// What one thread works with.
struct Device {
    gpu: Launcher,
    stream: sys::hipStream_t,
    weights: [f32; 16],
}

fn main() -> Result {
    let gpu = match Launcher::new() {
        Ok(gpu) => gpu,
        Err(error) => {
            println!("No AMD GPU or no HIP runtime, so nothing was launched\n{error}");
            return Ok(());
        }
    };
    let mut count = 0;
    // SAFETY: the pointer is to a live integer.
    check(unsafe { sys::hipGetDeviceCount(&raw mut count) })?;

    let mut threads = Vec::new();
    for number in 0..u8::try_from(count)? {
        threads.push(thread::spawn(move || run_on_device(gpu, number)));
    }
    for thread in threads {
        println!("{}", thread.join().map_err(|_| "a thread has panicked")??);
    }
    Ok(())
}

/// Runs every kernel on one device, and says so.
fn run_on_device(gpu: Launcher, number: u8) -> Result<String> {
    let mut device = Device {
        gpu,
        stream: null_mut(),
        weights: [0.0; 16],
    };
    // SAFETY: the pointer is to a live handle.
    unsafe {
        check(sys::hipSetDevice(number.into()))?;
        check(sys::hipStreamCreate(&raw mut device.stream))?;
    }
    for (weight, col) in device.weights.iter_mut().zip(1_u8..) {
        *weight = f32::from(col) + f32::from(number) * 100.0;
    }
    gpu.write(WEIGHTS, &device.weights)?;

    let mut products = 0;
    for cols in [4, 8, 16] {
        device.multiply::<f32>(GemvT::F32, cols)?;
        device.multiply::<i16>(GemvT::I16, cols)?;
        products += 2;
    }
    // SAFETY: nothing uses the stream after this.
    check(unsafe { sys::hipStreamDestroy(device.stream) })?;
    let name = gpu.device_name()?;
    Ok(format!(
        "Device {number} ({name}) computed {products} products correctly"
    ))
}

impl Device {
    /// Multiplies a matrix of `T`, which must be the type that `ty` names, and checks the result.
    fn multiply<T: Copy + From<i16>>(&self, ty: GemvT, cols: u16) -> Result {
        let kernel = Gemv::find(ty, cols.into()).ok_or("there is no such instance")?;
        let values: Vec<_> = (-50..50)
            .cycle()
            .step_by(7)
            .take((ROWS * cols).into())
            .collect();
        let x = Buffer::new(&values.iter().copied().map(T::from).collect::<Vec<_>>())?;
        let y = Buffer::new(&[0.0; ROWS as usize])?;

        let grid = Grid::linear(ROWS, kernel.max_threads()).stream(self.stream);
        let args = GemvArgs {
            x: x.pointer().cast(),
            y: y.pointer(),
            rows: ROWS.into(),
        };
        // SAFETY: both buffers have `rows` rows of the kernel's types, and live until it has run.
        unsafe {
            self.gpu.launch_member(kernel, grid, args)?;
            check(sys::hipStreamSynchronize(self.stream))?;
        }

        // All numbers are small integers, so the order of the additions does not matter.
        let product = |row: &[i16]| -> f32 {
            let pairs = row.iter().zip(self.weights);
            pairs
                .map(|(&value, weight)| f32::from(value) * weight)
                .sum()
        };
        let expected: Vec<_> = values.chunks(cols.into()).map(product).collect();
        if y.to_vec()? != expected {
            return Err(format!("{kernel:?} gave a wrong product").into());
        }
        Ok(())
    }
}
