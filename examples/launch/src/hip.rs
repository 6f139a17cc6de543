//! The few calls of the HIP runtime that this program needs.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

use libloading::Library;

const NO_DEVICE: c_int = 100;
const BLOCK: u32 = 256;

/// The runtime's file names, newest first. The plain name comes only with HIP's development files.
const FILES: &[&str] = if cfg!(windows) {
    &["amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"]
} else {
    &["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6"]
};

type Handle = *mut c_void;

/// Calls a function of the runtime, with the types of its C declaration, and gives its status.
macro_rules! status {
    ($runtime:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        let function = $runtime.library.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name));
        function.map(|function| function($($argument),*)).map_err(|error| error.to_string())
    }};
}

/// The same, with a status other than success as an error.
macro_rules! call {
    ($runtime:expr, $name:ident $arguments:tt) => {
        status!($runtime, $name $arguments).and_then(|status| check(stringify!($name), status))
    };
}

fn check(function: &str, status: c_int) -> Result<(), String> {
    if status == 0 {
        Ok(())
    } else {
        Err(format!("{function} failed with HIP error {status}"))
    }
}

/// An opened HIP runtime. It stays loaded, since its threads outlive any use of it.
pub struct Runtime {
    library: &'static Library,
}

impl Runtime {
    /// Opens the first runtime that the system's loader finds.
    pub fn open() -> Result<Self, String> {
        // SAFETY: loading the runtime runs only its own initialisers.
        let library = FILES
            .iter()
            .find_map(|file| unsafe { Library::new(*file) }.ok());
        let library =
            library.ok_or_else(|| format!("none of {} could be opened", FILES.join(", ")))?;
        Ok(Self {
            library: Box::leak(Box::new(library)),
        })
    }

    /// Whether the runtime finds a GPU.
    pub fn has_gpu(&self) -> Result<bool, String> {
        let mut count = 0;
        // SAFETY: the types are those of the C declaration, and the pointer is to a live integer.
        match unsafe { status!(self, hipGetDeviceCount(&raw mut count => *mut c_int)) }? {
            NO_DEVICE => Ok(false),
            status => check("hipGetDeviceCount", status).map(|()| count > 0),
        }
    }

    /// Loads a fat binary onto the current GPU. The runtime picks the image, and keeps pointers
    /// into the bytes.
    pub fn load(&self, fat_binary: &'static [u8]) -> Result<Module<'_>, String> {
        let mut handle = null_mut();
        // SAFETY: the types are those of the C declaration, and the bytes live for ever.
        unsafe {
            call!(self, hipModuleLoadData(&raw mut handle => *mut Handle, fat_binary.as_ptr() => *const u8))
        }?;
        Ok(Module {
            runtime: self,
            handle,
        })
    }
}

/// A fat binary on the GPU.
pub struct Module<'a> {
    runtime: &'a Runtime,
    handle: Handle,
}

impl Module<'_> {
    /// Runs `kernel` with a thread for each of `count` words, and returns the words.
    ///
    /// # Safety
    ///
    /// The kernel must take `(unsigned* out, unsigned count)` and stay inside that buffer.
    pub unsafe fn fill(&self, kernel: &CStr, mut count: u32) -> Result<Vec<u32>, String> {
        let runtime = self.runtime;
        let mut words = vec![0_u32; count as usize];
        let bytes = size_of_val(&words[..]);
        let (mut function, mut buffer): (Handle, Handle) = (null_mut(), null_mut());
        // SAFETY: the types are those of the C declarations, both buffers have `bytes` bytes, and
        // the caller vouches for the kernel. The copy waits for the kernel, since both use the
        // default stream.
        unsafe {
            call!(runtime, hipModuleGetFunction(
                &raw mut function => *mut Handle, self.handle => Handle, kernel.as_ptr() => *const c_char
            ))?;
            call!(runtime, hipMalloc(&raw mut buffer => *mut Handle, bytes => usize))?;
            let mut arguments: [Handle; 2] = [(&raw mut buffer).cast(), (&raw mut count).cast()];
            let launched = call!(runtime, hipModuleLaunchKernel(
                function => Handle,
                count.div_ceil(BLOCK) => u32, 1 => u32, 1 => u32,
                BLOCK => u32, 1 => u32, 1 => u32,
                0 => u32, null_mut() => Handle, arguments.as_mut_ptr() => *mut Handle, null_mut() => *mut Handle
            ));
            let copied = launched.and_then(
                |()| call!(runtime, hipMemcpyDtoH(words.as_mut_ptr() => *mut u32, buffer => Handle, bytes => usize)),
            );
            let freed = call!(runtime, hipFree(buffer => Handle));
            copied.and(freed).map(|()| words)
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle came from `hipModuleLoadData`, and nothing uses it after this.
        let _ = unsafe { call!(self.runtime, hipModuleUnload(self.handle => Handle)) };
    }
}
