//! Bundles and kernels under AMD's real runtimes, on the pretend GPUs of `tests/simulator`.

mod bindings;
mod examples;
mod failures;
mod functions;
mod kernels;
mod launcher;
mod libraries;
mod loading;
mod one_unit_id;
mod program;
mod rig;
mod wave64;

use simulator::{Hip, Launch, Machine, Module, Runtime};

use crate::support::project::Project;
use crate::support::toolchains::Toolchain;

/// The GPUs on which results are checked, each with the image that it gets and that image's wave
/// size.
const CONFIGURATIONS: [Configuration; 8] = [
    Configuration::new("gfx90a:sramecc+", "gfx90a", 64),
    Configuration::new("gfx942:sramecc+", "gfx942", 64),
    Configuration::new("gfx1031", "gfx10-3-generic", 32),
    Configuration::new("gfx1031", "gfx10-3-generic", 64),
    Configuration::new("gfx1100", "gfx1100", 32),
    Configuration::new("gfx1100", "gfx1100", 64),
    Configuration::new("gfx1201", "gfx12-generic", 32),
    Configuration::new("gfx1201", "gfx12-generic", 64),
];

#[derive(Clone, Copy, Debug)]
struct Configuration {
    gpu: &'static str,
    target: &'static str,
    wave_size: usize,
}

impl Configuration {
    const fn new(gpu: &'static str, target: &'static str, wave_size: usize) -> Self {
        Self {
            gpu,
            target,
            wave_size,
        }
    }

    /// Builds a source as a module.
    fn build(self, toolchain: &Toolchain, source: &str) -> Vec<u8> {
        let project = Project::new(toolchain);
        project.modules(self.target, &format!("wave-size = {}", self.wave_size));
        project.write("k/a.hip", source).build(&[]).says(0, &[]);
        project.output("k/a.hipfb")
    }
}

/// A module on a pretend GPU.
struct Loaded {
    hip: Hip,
    module: Module,
}

impl Loaded {
    fn new(runtime: &Runtime, gpu: &str, bundle: &[u8]) -> Self {
        let mut hip = Machine::new(runtime, gpu).unwrap().start_hip().unwrap();
        let module = hip.load(bundle).unwrap();
        Self { hip, module }
    }

    /// Launches a kernel whose only argument points to a copy of `data`, and returns what it leaves
    /// there.
    fn try_run(&mut self, kernel: &str, launch: Launch, data: &[u8]) -> simulator::Result<Vec<u8>> {
        let buffer = self.hip.upload(data)?;
        let arguments: [&[u8]; 1] = [&buffer.pointer()];
        self.hip.launch(&self.module, kernel, launch, &arguments)?;
        self.hip.download(buffer)
    }

    /// The same for data that is `int`s, and a kernel that must run.
    #[track_caller]
    fn run(&mut self, kernel: &str, launch: Launch, data: &[i32]) -> Vec<i32> {
        ints_in(&self.try_run(kernel, launch, &bytes_of(data)).unwrap())
    }
}

fn bytes_of(ints: &[i32]) -> Vec<u8> {
    ints.iter().flat_map(|int| int.to_le_bytes()).collect()
}

fn ints_in(bytes: &[u8]) -> Vec<i32> {
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(i32::from_le_bytes).collect()
}
