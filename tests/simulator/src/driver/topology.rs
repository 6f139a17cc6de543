//! The files of `/sys/devices/virtual/kfd/kfd/topology`, from which `ROCr` learns of the GPUs.
//!
//! Node 0 is the CPU, and each GPU is a node that is linked to it.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::gpu::Gpu;

/// The size of each GPU's memory.
pub(super) const GPU_MEMORY: u64 = 4 << 30;

/// The driver's ID of the first GPU. The others follow it.
pub(super) const FIRST_GPU_ID: u32 = 1001;

const CAPABILITY_AQL_DOORBELL: u64 = 0x2000;
const CAPABILITY_SRAMECC: u64 = 0x400_0000;

pub(super) fn write(root: &Path, gpus: &[Gpu]) -> Result {
    let cpu = root.join("nodes/0");
    write_file(&root.join("generation_id"), "1\n")?;
    write_file(&root.join("system_properties"), "platform_id 0\n")?;
    write_file(&cpu.join("gpu_id"), "0\n")?;
    let properties = [
        ("cpu_cores_count", 1),
        ("simd_count", 0),
        ("mem_banks_count", 1),
        ("io_links_count", gpus.len() as u64),
    ];
    write_properties(&cpu, &properties)?;
    let memory = [("heap_type", 0), ("size_in_bytes", 2 * GPU_MEMORY)];
    write_properties(&cpu.join("mem_banks/0"), &memory)?;

    for (index, gpu) in (0..).zip(gpus) {
        let node = u64::from(index) + 1;
        let directory = root.join(format!("nodes/{node}"));
        let id = FIRST_GPU_ID + index;
        write_file(&directory.join("gpu_id"), &format!("{id}\n"))?;
        write_gpu(&directory, node, gpu)?;
        write_link(&directory.join("io_links/0"), node, 0)?;
        write_link(&cpu.join(format!("io_links/{index}")), 0, node)?;
    }
    Ok(())
}

/// Describes the smallest GPU that the runtimes accept.
fn write_gpu(directory: &Path, node: u64, gpu: &Gpu) -> Result {
    let first_simd = 0x8000_0000 + node * 4096;
    let simds_per_unit = if gpu.major >= 10 { 2 } else { 4 };
    let version = gpu.major * 10_000 + gpu.minor * 100 + gpu.stepping;
    let sramecc = if gpu.sramecc { CAPABILITY_SRAMECC } else { 0 };
    let properties = [
        ("cpu_cores_count", 0),
        ("simd_count", 8),
        ("mem_banks_count", 1),
        ("caches_count", 2),
        ("io_links_count", 1),
        ("p2p_links_count", 0),
        ("simd_id_base", first_simd),
        ("max_waves_per_simd", 8),
        ("lds_size_in_kb", 64),
        ("wave_front_size", gpu.default_wave_size().into()),
        ("array_count", 1),
        ("simd_arrays_per_engine", 1),
        ("cu_per_simd_array", 8 / simds_per_unit),
        ("simd_per_cu", simds_per_unit),
        ("max_slots_scratch_cu", 32),
        ("gfx_target_version", version.into()),
        ("vendor_id", 0x1002),
        ("device_id", 1),
        ("location_id", node << 8),
        ("drm_render_minor", 127 + node),
        ("unique_id", node),
        ("num_sdma_engines", 0),
        ("num_cp_queues", 8),
        ("max_engine_clk_fcompute", 1000),
        ("fw_version", 999),
        ("capability", CAPABILITY_AQL_DOORBELL | sramecc),
        ("num_xcc", 1),
    ];
    write_properties(directory, &properties)?;

    let memory = [
        ("heap_type", 1),
        ("size_in_bytes", GPU_MEMORY),
        ("width", 256),
        ("mem_clk_max", 1000),
    ];
    write_properties(&directory.join("mem_banks/0"), &memory)?;
    for index in 0..2 {
        let cache = [
            ("processor_id_low", first_simd),
            ("level", index + 1),
            ("size", 32),
            ("cache_line_size", 64),
            ("type", 9),
        ];
        write_properties(&directory.join(format!("caches/{index}")), &cache)?;
    }
    Ok(())
}

/// Describes a PCI Express link between two nodes.
fn write_link(directory: &Path, from: u64, to: u64) -> Result {
    let link = [
        ("type", 2),
        ("node_from", from),
        ("node_to", to),
        ("weight", 20),
        ("flags", 1),
    ];
    write_properties(directory, &link)
}

fn write_properties(directory: &Path, properties: &[(&str, u64)]) -> Result {
    let mut text = String::new();
    for (name, value) in properties {
        writeln!(text, "{name} {value}")?;
    }
    write_file(&directory.join("properties"), &text)
}

fn write_file(path: &Path, text: &str) -> Result {
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    Ok(fs::write(path, text)?)
}
