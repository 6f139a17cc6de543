//! Launching kernels, and reading and writing variables.

use std::ffi::{CStr, c_void};
use std::fmt;

use crate::error::{Error, ErrorKind, Result};
use crate::explain;
use crate::grid::Grid;
use crate::loaded::Loaded;
use crate::types::{Facts, Kernel, Member, Module, Variable, c_str};

/// Launches kernels on any device, from any thread.
///
/// It is a handle: all launchers of a program share the loaded modules, and so their variables.
/// Modules stay loaded until the program ends, so do not call `hipDeviceReset` and then launch again.
#[derive(Clone, Copy)]
pub struct Launcher {
    loaded: &'static Loaded,
}

impl Launcher {
    /// Opens the HIP runtime. If the program has loaded one already, it is that one.
    ///
    /// # Errors
    ///
    /// If there is no runtime of HIP 6.0 or later, or it finds no GPU.
    pub fn new() -> Result<Self> {
        Loaded::of_program().map(|loaded| Self { loaded })
    }

    /// Queues the kernel whose arguments these are, and does not wait for it.
    ///
    /// # Errors
    ///
    /// If the program has no code of this kernel for the GPU, if the block is larger than the kernel
    /// takes there, or if the runtime refuses the launch.
    ///
    /// # Safety
    ///
    /// The arguments and the grid must suit the kernel: all memory that it uses must be the device's,
    /// and must live until it has run. The stream must be a live one.
    pub unsafe fn launch<K: Kernel>(&self, grid: Grid, mut args: K) -> Result<()> {
        let kernel = Facts {
            module: K::MODULE,
            symbol: K::NAME.to_bytes_with_nul(),
            max_threads: K::MAX_THREADS,
            defined_for: K::DEFINED_FOR,
        };
        // SAFETY: the bindings give the kernel the arguments that it declares.
        args.with_params(|params| unsafe { self.queue(kernel, &grid, params) })
    }

    /// Like [`Self::launch`], for a member of one of the `kernel-sets`.
    ///
    /// # Errors
    ///
    /// As for [`Self::launch`].
    ///
    /// # Safety
    ///
    /// As for [`Self::launch`]. A pointer to `c_void` must be to what this member takes.
    pub unsafe fn launch_member<M: Member>(
        &self,
        member: M,
        grid: Grid,
        mut args: M::Args,
    ) -> Result<()> {
        let kernel = member.facts();
        // SAFETY: all members declare these arguments.
        M::with_params(&mut args, |params| unsafe {
            self.queue(kernel, &grid, params)
        })
    }

    /// The part of a launch that is the same for all kernels.
    #[inline]
    unsafe fn queue(self, kernel: Facts, grid: &Grid, params: &mut [*mut c_void]) -> Result<()> {
        let queue_on = |device| {
            let function = self.loaded.kernel(device, kernel)?;
            let what = Action("launch the kernel", kernel.symbol);
            let extent = grid.checked_extent(function.max_threads).map_err(|cause| {
                Error::new(ErrorKind::InvalidInput, format!("cannot {what}: {cause}"))
            })?;
            if extent.blocks.contains(&0) {
                return Ok(());
            }
            // SAFETY: the caller vouches for the arguments.
            unsafe {
                self.loaded
                    .runtime
                    .launch(function.handle, grid, extent, params, what)
            }
            .map_err(|error| explain::not_launched(error, kernel, grid.shared_bytes))
        };
        // SAFETY: the caller vouches for the stream.
        unsafe { self.loaded.on_device_of(grid.stream, queue_on) }
    }

    /// Sets a variable on the thread's current device, and waits until it is set.
    ///
    /// Like `hipMemcpy`, this first waits for the work on that device's blocking streams.
    ///
    /// # Errors
    ///
    /// If the program has no code with this variable for the GPU.
    pub fn write<T: Copy>(&self, variable: Variable<T>, value: &T) -> Result<()> {
        let what = Action("write the variable", variable.name().to_bytes_with_nul());
        let address = self.address(variable)?;
        // SAFETY: the address is that of the variable.
        unsafe { self.loaded.runtime.write(address, value, what) }
    }

    /// The value of a variable on the thread's current device. It waits as [`Self::write`] does.
    ///
    /// # Errors
    ///
    /// If the program has no code with this variable for the GPU.
    pub fn read<T: Copy>(&self, variable: Variable<T>) -> Result<T> {
        let address = self.address(variable)?;
        let what = Action("read the variable", variable.name().to_bytes_with_nul());
        // SAFETY: the variable holds a `T`, and whoever launches a kernel vouches for what that writes.
        unsafe { self.loaded.runtime.read(address, what) }
    }

    /// Where a variable lies on the thread's current device. With this, your binding of HIP can copy
    /// a part of it, copy on a stream, or read one that is too large for the stack.
    ///
    /// # Errors
    ///
    /// If the program has no code with this variable for the GPU.
    pub fn address<T>(&self, variable: Variable<T>) -> Result<*mut T> {
        let device = self.loaded.runtime.current_device()?;
        let (address, size) = (self.loaded)
            .variable(device, variable.module(), variable.name())
            .map_err(|error| explain::no_variable(error, variable.defined_for))?;
        if size < size_of::<T>() {
            let what = Action("use the variable", variable.name().to_bytes_with_nul());
            let message = format!(
                "cannot {what}: it has {size} bytes on this GPU, and its type in Rust has {}",
                size_of::<T>()
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(address.cast())
    }

    /// The `hipFunction_t` of any kernel of a module on the thread's current device. With this, your
    /// binding of HIP can launch a kernel that has no bindings, or ask for its occupancy.
    ///
    /// # Errors
    ///
    /// If the program has no code with such a kernel for the GPU.
    pub fn function(&self, module: &'static Module, name: &CStr) -> Result<*mut c_void> {
        let device = self.loaded.runtime.current_device()?;
        Ok(self.loaded.function(device, module, name)?.handle.0)
    }

    /// The name of the thread's current device, such as `gfx90a:sramecc+:xnack-`. Every `select`
    /// takes it, and so tells the wave size of the code that runs, and whether a kernel is there.
    ///
    /// # Errors
    ///
    /// If the runtime fails.
    pub fn device_name(&self) -> Result<String> {
        let runtime = &self.loaded.runtime;
        runtime.name_of(runtime.current_device()?)
    }
}

impl fmt::Debug for Launcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launcher").finish_non_exhaustive()
    }
}

/// What is being done to a kernel or a variable. It becomes text only in an error, so that a launch
/// allocates nothing.
#[derive(Clone, Copy)]
struct Action(&'static str, &'static [u8]);

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.0, c_str(self.1).to_string_lossy())
    }
}
