//! GPU memory on top of the crate `cubecl-hip-sys`. It stands for the binding of HIP that your own
//! program has, and knows nothing of hip-build or hip-launch.

use std::ffi::CStr;
use std::ptr::null_mut;

pub use cubecl_hip_sys as sys;

/// Values in the memory of the thread's current device.
pub struct Buffer<T> {
    start: *mut T,
    length: usize,
}

impl<T: Copy> Buffer<T> {
    /// Copies values to the GPU.
    ///
    /// # Errors
    ///
    /// If the GPU has no room for them.
    pub fn new(values: &[T]) -> Result<Self, String> {
        let (mut start, size) = (null_mut(), size_of_val(values));
        // SAFETY: the pointer is to a live pointer.
        check(unsafe { sys::hipMalloc(&raw mut start, size) })?;
        let buffer = Self {
            start: start.cast(),
            length: values.len(),
        };
        // SAFETY: both sides have `size` bytes, and the values are only read.
        check(unsafe { sys::hipMemcpyHtoD(start, values.as_ptr().cast_mut().cast(), size) })?;
        Ok(buffer)
    }

    /// The address of the first value, for a kernel.
    #[must_use]
    pub fn pointer(&self) -> *mut T {
        self.start
    }

    /// Waits for the kernels on the default stream, and copies the values back from the GPU.
    ///
    /// # Errors
    ///
    /// If one of those kernels has failed.
    pub fn to_vec(&self) -> Result<Vec<T>, String> {
        let mut values = Vec::<T>::with_capacity(self.length);
        let (to, size) = (values.as_mut_ptr(), self.length * size_of::<T>());
        // SAFETY: both sides have `size` bytes, and the copy fills them.
        unsafe {
            check(sys::hipMemcpyDtoH(to.cast(), self.start.cast(), size))?;
            values.set_len(self.length);
        }
        Ok(values)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `hipMalloc`, and nothing uses it after this.
        unsafe { sys::hipFree(self.start.cast()) };
    }
}

/// Turns a status into a result.
///
/// # Errors
///
/// The name of the status, unless it is success.
pub fn check(status: sys::hipError_t) -> Result<(), String> {
    if status == sys::hipError_t_hipSuccess {
        return Ok(());
    }
    // SAFETY: the runtime gives a static string for any status.
    let name = unsafe { CStr::from_ptr(sys::hipGetErrorName(status)) };
    Err(name.to_string_lossy().into_owned())
}
