//! The modules that are loaded on each device, and the kernels that have been looked up in them.
//!
//! A program has one such record. With two, a variable that was written through one launcher would
//! lie in another copy of its module than the kernel that reads it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::{CStr, CString, c_void};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result};
use crate::explain;
use crate::runtime::{Handle, Runtime};
use crate::types::{Facts, Module};

/// The handles up to this one are not streams of their own, but name a default stream of the current
/// device: null, `hipStreamLegacy` and `hipStreamPerThread`.
const LAST_DEFAULT_STREAM: usize = 2;

/// The runtime, and all that we have loaded into it. Nothing is ever unloaded.
///
/// Each `device` that its methods take must be the thread's current one.
pub(crate) struct Loaded {
    pub(crate) runtime: Runtime,
    /// By the device and the address of the `Module`. The lock is held while a module loads.
    modules: Mutex<BTreeMap<(i32, usize), LoadedModule>>,
    /// It cannot change while the program runs.
    device_count: i32,
}

thread_local! {
    /// The kernels that this thread has launched, by the device and the addresses of the `Module` and the
    /// symbol. A repeated launch reads only this, so it compares no text and takes no lock.
    static LAUNCHED: RefCell<FxHashMap<(i32, usize, usize), Function>> = RefCell::default();
}

struct LoadedModule {
    handle: Handle,
    functions: BTreeMap<CString, Function>,
}

/// A kernel on one device.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub(crate) handle: Handle,
    /// This can be more than the bindings' `MAX_THREADS`, which must hold for all GPUs.
    pub(crate) max_threads: u32,
}

impl Loaded {
    /// The program's record. A failure is not kept, so a later call tries again.
    pub(crate) fn of_program() -> Result<&'static Self> {
        static LOADED: OnceLock<Loaded> = OnceLock::new();
        if let Some(loaded) = LOADED.get() {
            return Ok(loaded);
        }
        // Two threads may both get here. They open the same library, which counts its users.
        let runtime = Runtime::open()?;
        let device_count = runtime.device_count().map_err(explain::no_device)?;
        Ok(LOADED.get_or_init(|| Self {
            runtime,
            modules: Mutex::default(),
            device_count,
        }))
    }

    /// Runs `work` with the number of a stream's device, which is the thread's current one meanwhile.
    /// HIP 7.2 launches on no other.
    ///
    /// # Safety
    ///
    /// `stream` must be a stream of the runtime, or name a default one.
    #[inline]
    pub(crate) unsafe fn on_device_of(
        &self,
        stream: *mut c_void,
        work: impl FnOnce(i32) -> Result<()>,
    ) -> Result<()> {
        // Each question to the runtime adds some percent to a launch, and most machines have one GPU.
        if self.device_count == 1 {
            return work(0);
        }
        if stream.addr() <= LAST_DEFAULT_STREAM {
            return work(self.runtime.current_device()?);
        }
        // SAFETY: the caller vouches for the stream.
        let device = unsafe { self.runtime.device_of(stream) }?;
        self.runtime.on_device(device, || work(device))
    }

    /// A kernel that has bindings.
    #[inline]
    pub(crate) fn kernel(&self, device: i32, kernel: Facts) -> Result<Function> {
        let key = (
            device,
            address_of(kernel.module),
            kernel.symbol.as_ptr().addr(),
        );
        // A destructor may launch a kernel when the thread's map is gone already.
        if let Ok(Some(function)) = LAUNCHED.try_with(|known| known.borrow().get(&key).copied()) {
            return Ok(function);
        }
        let function = self
            .function(device, kernel.module, kernel.name())
            .map_err(|error| explain::no_kernel(error, &self.runtime, kernel, device))?;
        let _ = LAUNCHED.try_with(|known| known.borrow_mut().insert(key, function));
        Ok(function)
    }

    /// Any kernel of a module.
    pub(crate) fn function(
        &self,
        device: i32,
        module: &'static Module,
        name: &CStr,
    ) -> Result<Function> {
        self.with_module(device, module, |loaded| {
            if let Some(function) = loaded.functions.get(name) {
                return Ok(*function);
            }
            let what = finding("kernel", name, module, device);
            let (handle, max_threads) = self.runtime.function(loaded.handle, name, what)?;
            let function = Function {
                handle,
                max_threads,
            };
            loaded.functions.insert(name.to_owned(), function);
            Ok(function)
        })
    }

    /// The address and the size of a module's variable.
    pub(crate) fn variable(
        &self,
        device: i32,
        module: &'static Module,
        name: &CStr,
    ) -> Result<(*mut c_void, usize)> {
        self.with_module(device, module, |loaded| {
            let what = finding("variable", name, module, device);
            self.runtime.variable(loaded.handle, name, what)
        })
    }

    /// Runs `work` on a module, after loading it if it is not yet on this device.
    fn with_module<T>(
        &self,
        device: i32,
        module: &'static Module,
        work: impl FnOnce(&mut LoadedModule) -> Result<T>,
    ) -> Result<T> {
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        match modules.entry((device, address_of(module))) {
            Entry::Occupied(loaded) => work(loaded.into_mut()),
            Entry::Vacant(place) => work(place.insert(self.load(device, module)?)),
        }
    }

    fn load(&self, device: i32, module: &'static Module) -> Result<LoadedModule> {
        let what = format!("load the module `{}` on device {device}", module.name());
        let bundle = module
            .try_bytes()
            .map_err(|reason| Error::new(ErrorKind::NoCode, format!("cannot {what}: {reason}")))?;
        let handle = (self.runtime.load(bundle, what))
            .map_err(|error| explain::not_loaded(error, &self.runtime, module, device))?;
        Ok(LoadedModule {
            handle,
            functions: BTreeMap::new(),
        })
    }
}

/// Each `Module` is a static, so its address tells it from all others.
fn address_of(module: &'static Module) -> usize {
    std::ptr::from_ref(module).addr()
}

/// The words for a search, to follow "cannot".
fn finding(noun: &str, name: &CStr, module: &Module, device: i32) -> String {
    let (name, module) = (name.to_string_lossy(), module.name());
    format!("find the {noun} `{name}` of the module `{module}` on device {device}")
}
