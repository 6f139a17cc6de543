//! The functions of the HIP runtime that a launcher calls.

use std::error::Error as _;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fmt::Display;
use std::ptr::null_mut;

use libloading::Library;

use crate::error::{Error, ErrorKind, Result};
use crate::grid::{Extent, Grid};
use crate::library;

/// A `hipError_t`.
pub(crate) type Status = c_int;

type Pointer = *mut c_void;

/// `HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK`.
const MAX_THREADS_PER_BLOCK: c_int = 0;

/// `hipDeviceProp_tR0600`, whose layout is fixed for all releases from 6.0 on.
#[repr(C, align(8))]
struct DeviceProperties {
    before: [u8; 1160],
    gcn_arch_name: [u8; 256],
    after: [u8; 56],
}

/// A `hipModule_t` or a `hipFunction_t`.
#[derive(Clone, Copy)]
pub(crate) struct Handle(pub(crate) Pointer);

// SAFETY: any thread may use the runtime's handles, and we never read through them or free them.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

/// Makes the struct `Runtime` and the function that fills it from one list of signatures.
macro_rules! runtime_functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        /// An open runtime.
        #[expect(non_snake_case, reason = "these are the names in HIP's manual")]
        pub(crate) struct Runtime {
            $($name: unsafe extern "C" fn($($parameter),*) -> $result,)*
            /// The functions are valid for as long as this is open.
            _library: Library,
        }

        impl Runtime {
            /// The error is the name of a function that the library lacks.
            fn in_library(library: Library) -> std::result::Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: each type is that of the function in `hip_runtime_api.h`.
                    $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| stringify!($name))?,)*
                    _library: library,
                })
            }
        }
    };
}

runtime_functions! {
    hipGetDevicePropertiesR0600(*mut DeviceProperties, c_int) -> Status;
    hipGetErrorName(Status) -> *const c_char;
    hipRuntimeGetVersion(*mut c_int) -> Status;
    hipGetDeviceCount(*mut c_int) -> Status;
    hipGetDevice(*mut c_int) -> Status;
    hipSetDevice(c_int) -> Status;
    hipStreamGetDevice(Pointer, *mut c_int) -> Status;
    hipModuleLoadData(*mut Pointer, *const u8) -> Status;
    hipModuleGetFunction(*mut Pointer, Pointer, *const c_char) -> Status;
    hipModuleGetGlobal(*mut Pointer, *mut usize, Pointer, *const c_char) -> Status;
    hipFuncGetAttribute(*mut c_int, c_int, Pointer) -> Status;
    hipMemcpyHtoD(Pointer, *const c_void, usize) -> Status;
    hipMemcpyDtoH(Pointer, Pointer, usize) -> Status;
    hipModuleLaunchKernel(
        Pointer, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Pointer, *mut Pointer, *mut Pointer
    ) -> Status;
}

impl Runtime {
    /// Opens the runtime that the program uses already, or else the first that will do.
    pub(crate) fn open() -> Result<Self> {
        let too_old = |name: &dyn Display, function| {
            format!("{name} lacks {function}, so it is older than HIP 6.0")
        };
        if let Some((name, library)) = library::already_loaded() {
            return Self::in_library(library).map_err(|f| no_runtime(&[too_old(&name, f)]));
        }
        let mut failures = Vec::new();
        for path in library::candidates() {
            // SAFETY: a library of this name is the HIP runtime, whose initialisers ask nothing of us.
            match unsafe { library::open(&path) }.map(Self::in_library) {
                Ok(Ok(runtime)) => return Ok(runtime),
                Ok(Err(function)) => failures.push(too_old(&path.display(), function)),
                Err(error) => {
                    let cause = error.source().unwrap_or(&error);
                    failures.push(format!("tried {}: {cause}", path.display()));
                }
            }
        }
        Err(no_runtime(&failures))
    }

    /// Turns a status other than success into an error. `what` completes the words "cannot …".
    fn check(&self, status: Status, what: impl Display) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        Err(self.error(status, &what))
    }

    #[cold]
    fn error(&self, status: Status, what: &dyn Display) -> Error {
        // SAFETY: the runtime gives a static string for any status.
        let name = unsafe { CStr::from_ptr((self.hipGetErrorName)(status)) }.to_string_lossy();
        Error {
            kind: ErrorKind::Runtime,
            message: format!("cannot {what}: {name} ({status})"),
            status: Some(status),
        }
    }

    /// Its major and minor version, such as `6.4`.
    pub(crate) fn version(&self) -> Result<String> {
        let mut number = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { (self.hipRuntimeGetVersion)(&raw mut number) };
        self.check(status, "ask for the runtime's version")?;
        Ok(format!(
            "{}.{}",
            number / 10_000_000,
            number / 100_000 % 100
        ))
    }

    /// How many GPUs the runtime finds. It fails if there is none.
    pub(crate) fn device_count(&self) -> Result<i32> {
        let mut count = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { (self.hipGetDeviceCount)(&raw mut count) };
        self.check(status, "find an AMD GPU")?;
        Ok(count)
    }

    /// The number of the calling thread's device.
    #[inline]
    pub(crate) fn current_device(&self) -> Result<i32> {
        let mut device = 0;
        // SAFETY: the pointer is to a live integer.
        let status = unsafe { (self.hipGetDevice)(&raw mut device) };
        self.check(status, "ask for the current device")?;
        Ok(device)
    }

    /// The number of the device that a stream belongs to.
    ///
    /// # Safety
    ///
    /// `stream` must be a stream of this runtime.
    #[inline]
    pub(crate) unsafe fn device_of(&self, stream: Pointer) -> Result<i32> {
        let mut device = 0;
        // SAFETY: the caller vouches for the stream, and the pointer is to a live integer.
        let status = unsafe { (self.hipStreamGetDevice)(stream, &raw mut device) };
        self.check(status, "ask for the device of the stream")?;
        Ok(device)
    }

    /// Runs `work` with this device as the thread's current one, and then goes back to the earlier one.
    pub(crate) fn on_device<T>(&self, device: i32, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let earlier = self.current_device()?;
        if earlier == device {
            return work();
        }
        self.set_device(device)?;
        let result = work();
        self.set_device(earlier)?;
        result
    }

    fn set_device(&self, device: i32) -> Result<()> {
        // SAFETY: the runtime checks the number.
        let status = unsafe { (self.hipSetDevice)(device) };
        self.check(status, format_args!("switch to device {device}"))
    }

    /// The `gcnArchName` of a device, such as `gfx90a:sramecc+:xnack-`.
    pub(crate) fn name_of(&self, device: i32) -> Result<String> {
        let mut properties = DeviceProperties {
            before: [0; _],
            gcn_arch_name: [0; _],
            after: [0; _],
        };
        // SAFETY: the struct has the size and the alignment of the runtime's.
        let status = unsafe { (self.hipGetDevicePropertiesR0600)(&raw mut properties, device) };
        self.check(status, format_args!("ask for the name of device {device}"))?;
        let name = CStr::from_bytes_until_nul(&properties.gcn_arch_name).unwrap_or_default();
        Ok(name.to_string_lossy().into_owned())
    }

    /// Loads a fat binary of hip-build's on the current device.
    pub(crate) fn load(&self, bundle: &'static [u8], what: impl Display) -> Result<Handle> {
        let mut module = null_mut();
        // SAFETY: the bytes are a whole fat binary, and outlive the module.
        let status = unsafe { (self.hipModuleLoadData)(&raw mut module, bundle.as_ptr()) };
        self.check(status, what)?;
        Ok(Handle(module))
    }

    /// A kernel of a module of the current device, and the most threads that its blocks can have.
    pub(crate) fn function(
        &self,
        module: Handle,
        name: &CStr,
        what: impl Display,
    ) -> Result<(Handle, u32)> {
        let (mut function, mut threads) = (null_mut(), 0);
        // SAFETY: the module is loaded, and the pointers are to live values.
        unsafe {
            let status = (self.hipModuleGetFunction)(&raw mut function, module.0, name.as_ptr());
            self.check(status, &what)?;
            let status =
                (self.hipFuncGetAttribute)(&raw mut threads, MAX_THREADS_PER_BLOCK, function);
            self.check(status, &what)?;
        }
        Ok((Handle(function), threads.cast_unsigned()))
    }

    /// The address and the size of a variable of a module of the current device.
    pub(crate) fn variable(
        &self,
        module: Handle,
        name: &CStr,
        what: impl Display,
    ) -> Result<(Pointer, usize)> {
        let (mut address, mut size) = (null_mut(), 0);
        // SAFETY: the module is loaded, and the pointers are to live values.
        let status = unsafe {
            (self.hipModuleGetGlobal)(&raw mut address, &raw mut size, module.0, name.as_ptr())
        };
        self.check(status, what)?;
        Ok((address, size))
    }

    /// Copies a value to the GPU.
    ///
    /// # Safety
    ///
    /// `address` must be that of a `T` on a GPU.
    pub(crate) unsafe fn write<T>(
        &self,
        address: *mut T,
        value: &T,
        what: impl Display,
    ) -> Result<()> {
        let from = std::ptr::from_ref(value).cast();
        // SAFETY: both sides have this many bytes.
        let status = unsafe { (self.hipMemcpyHtoD)(address.cast(), from, size_of::<T>()) };
        self.check(status, what)
    }

    /// Copies a value from the GPU.
    ///
    /// # Safety
    ///
    /// `address` must be that of a valid `T` on a GPU.
    pub(crate) unsafe fn read<T>(&self, address: *mut T, what: impl Display) -> Result<T> {
        let mut value = std::mem::MaybeUninit::<T>::uninit();
        // SAFETY: both sides have this many bytes, and a copy that succeeds has filled them.
        unsafe {
            let to = value.as_mut_ptr().cast();
            self.check(
                (self.hipMemcpyDtoH)(to, address.cast(), size_of::<T>()),
                what,
            )?;
            Ok(value.assume_init())
        }
    }

    /// Queues a kernel.
    ///
    /// # Safety
    ///
    /// `params` must point to the arguments that the kernel declares, with values that suit it.
    pub(crate) unsafe fn launch(
        &self,
        function: Handle,
        grid: &Grid,
        Extent { blocks, threads }: Extent,
        params: &mut [Pointer],
        what: impl Display,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments and the stream.
        let status = unsafe {
            (self.hipModuleLaunchKernel)(
                function.0,
                blocks[0],
                blocks[1],
                blocks[2],
                threads[0],
                threads[1],
                threads[2],
                grid.shared_bytes,
                grid.stream,
                params.as_mut_ptr(),
                null_mut(),
            )
        };
        self.check(status, what)
    }
}

fn no_runtime(failures: &[String]) -> Error {
    let help = if cfg!(windows) {
        "install AMD's graphics driver or HIP SDK, or set HIP_PATH to the SDK's directory"
    } else {
        "install ROCm 6.0 or later, and set ROCM_PATH or LD_LIBRARY_PATH if it is in an unusual place"
    };
    let message = format!(
        "cannot open a HIP runtime\n  {}\n  help: {help}",
        failures.join("\n  ")
    );
    Error::new(ErrorKind::NoRuntime, message)
}
