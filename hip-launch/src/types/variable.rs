//! A variable in the memory of the GPU.

use ::core::ffi::CStr;
use ::core::fmt;
use ::core::marker::PhantomData;

use super::module::Module;

/// A `__constant__` or `__device__` variable that holds a `T`. Each device has a value of its own.
pub struct Variable<T> {
    #[doc(hidden)]
    pub module: &'static Module,
    #[doc(hidden)]
    pub name: &'static CStr,
    /// A GPU for which the source defines it, if some image lacks it.
    #[doc(hidden)]
    pub defined_for: &'static str,
    #[doc(hidden)]
    pub holds: PhantomData<fn(T) -> T>,
}

impl<T> Variable<T> {
    /// The fat binary that has the variable, for `hipModuleLoadData`.
    #[must_use]
    pub const fn module(&self) -> &'static Module {
        self.module
    }

    /// The variable's name, for `hipModuleGetGlobal`.
    #[must_use]
    pub const fn name(&self) -> &'static CStr {
        self.name
    }
}

// A derive would demand these of `T` too.
impl<T> Copy for Variable<T> {}

impl<T> Clone for Variable<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variable")
            .field("module", &self.module.name())
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
