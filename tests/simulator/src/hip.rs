//! The few HIP calls that tests make, on a runtime in another process.

use std::fmt;

use crate::Result;
use crate::driver::Driver;
use crate::memory::c_string;
use crate::remote::Remote;

/// More than the size of `hipDeviceProp_t` in any release.
const PROPERTIES_SIZE: usize = 4096;

/// A running HIP runtime. Memory and modules are freed only when it is dropped.
pub struct Hip {
    remote: Remote,
    driver: Driver,
    /// Where a function may store its result.
    result_address: u64,
}

/// A loaded module.
pub struct Module {
    handle: u64,
    image: Vec<u8>,
}

/// Memory on the GPU.
#[derive(Clone, Copy)]
pub struct Buffer {
    address: u64,
    size: usize,
}

/// The shape of a launch.
#[derive(Clone, Copy)]
pub struct Launch {
    /// The number of blocks along each axis.
    pub grid: [u32; 3],
    /// The number of a block's threads along each axis.
    pub block: [u32; 3],
    /// The size of a block's `extern __shared__` memory.
    pub shared_bytes: u32,
}

/// The error that a HIP function returned. Any other error of this crate is a crash, or a fault of
/// the simulator.
#[derive(Debug)]
pub struct Refusal {
    function: &'static str,
    /// The `hipError_t`.
    pub code: u32,
}

impl Hip {
    pub(crate) fn new(mut remote: Remote, driver: Driver) -> Result<Self> {
        Ok(Self {
            result_address: remote.store(&[0; PROPERTIES_SIZE])?,
            remote,
            driver,
        })
    }

    /// The `gcnArchName` of each device that the runtime sees.
    pub fn device_names(&mut self) -> Result<Vec<String>> {
        self.call("hipGetDeviceCount", &[self.result_address])?;
        let mut names = Vec::new();
        for device in 0..self.remote.memory.read_u32(self.result_address)? {
            let arguments = [self.result_address, device.into()];
            self.call("hipGetDevicePropertiesR0600", &arguments)?;
            let memory = &self.remote.memory;
            let properties = memory.read(self.result_address, PROPERTIES_SIZE)?;
            // Searching for the name saves describing the whole struct.
            let start = properties.windows(3).position(|bytes| bytes == b"gfx");
            names.push(c_string(
                &properties[start.ok_or("a device has no name")?..],
            )?);
        }
        Ok(names)
    }

    /// Calls `hipModuleLoadData`.
    pub fn load(&mut self, bundle: &[u8]) -> Result<Module> {
        let address = self.remote.store(bundle)?;
        let handle = self.call_for_result("hipModuleLoadData", &[address])?;
        let image = self.driver.last_code_object();
        Ok(Module {
            handle,
            image: image.ok_or("HIP loaded a module, but gave ROCr no code object")?,
        })
    }

    /// Allocates a buffer that holds `bytes`.
    pub fn upload(&mut self, bytes: &[u8]) -> Result<Buffer> {
        let size = bytes.len();
        let address = self.call_for_result("hipMalloc", &[size as u64])?;
        // `hipMemcpy` would be an interpreted kernel. The examples cover that slower way.
        self.remote.memory.write(address, bytes)?;
        Ok(Buffer { address, size })
    }

    /// The content of a buffer.
    pub fn download(&mut self, buffer: Buffer) -> Result<Vec<u8>> {
        self.remote.memory.read(buffer.address, buffer.size)
    }

    /// Launches a kernel with the bytes of each of its arguments, and waits for it.
    pub fn launch(
        &mut self,
        module: &Module,
        kernel: &str,
        launch: Launch,
        arguments: &[&[u8]],
    ) -> Result {
        let name = self.remote.store_text(kernel)?;
        let function = self.call_for_result("hipModuleGetFunction", &[module.handle, name])?;
        let mut addresses = Vec::new();
        for argument in arguments {
            addresses.extend(self.remote.store(argument)?.to_le_bytes());
        }
        let (stream, extra) = (0, 0);
        let mut call = vec![function];
        call.extend(launch.grid.map(u64::from));
        call.extend(launch.block.map(u64::from));
        call.extend([launch.shared_bytes.into(), stream]);
        call.extend([self.remote.store(&addresses)?, extra]);
        self.call("hipModuleLaunchKernel", &call)?;
        self.call("hipDeviceSynchronize", &[])
    }

    /// Calls a function that stores a pointer through its first parameter, and returns the pointer.
    fn call_for_result(&mut self, function: &'static str, rest: &[u64]) -> Result<u64> {
        self.call(function, &[&[self.result_address], rest].concat())?;
        self.remote.memory.read_u64(self.result_address)
    }

    fn call(&mut self, function: &'static str, arguments: &[u64]) -> Result {
        let result = self.remote.call(function, arguments);
        if result.is_err() {
            // If the driver has failed, that is why the process ended, and its error says more.
            self.driver.finish()?;
        }
        match u32::try_from(result? & u64::from(u32::MAX))? {
            0 => Ok(()),
            code => Err(Refusal { function, code }.into()),
        }
    }
}

impl Module {
    /// The code object that the runtime chose from the bundle.
    #[must_use]
    pub fn image(&self) -> &[u8] {
        &self.image
    }
}

impl Buffer {
    /// The bytes of a kernel argument that points to this buffer.
    #[must_use]
    pub fn pointer(self) -> [u8; 8] {
        self.address.to_le_bytes()
    }
}

impl Launch {
    /// One block with this many threads in a row.
    #[must_use]
    pub fn threads(count: u32) -> Self {
        Self {
            grid: [1; 3],
            block: [count, 1, 1],
            shared_bytes: 0,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} returned error {}", self.function, self.code)
    }
}

impl std::error::Error for Refusal {}
