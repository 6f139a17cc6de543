//! What a code object's metadata says about one kernel.

use rmpv::ValueRef;

use super::cursor::printable;
use crate::target::WaveSize;

/// What to do about a kernel whose arguments differ between images.
pub(crate) const SAME_ARGUMENTS_HELP: &str = "give it the same parameters on every GPU, such as \
     arrays for the largest wave size or a `void*`; or split the group with `only` or `requires`; or name the \
     kernel in `skip-kernels`";

/// A kernel and the resources that it uses on one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    name: String,
    wave_size: WaveSize,
    vgprs: u64,
    agprs: u64,
    sgprs: u64,
    lds_bytes: u64,
    scratch_bytes: u64,
    spills: u64,
    arguments: Vec<KernelArgument>,
    max_threads: Option<u64>,
}

/// Where one of a kernel's declared parameters lies among its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KernelArgument {
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

impl Kernel {
    /// Reads one item of `amdhsa.kernels`.
    pub(super) fn from_metadata(item: &ValueRef<'_>) -> Result<Self, String> {
        let name = kernel_name(item).ok_or("a kernel has no name")?;
        let name = printable(name.as_bytes());
        let lanes = required_number(item, ".wavefront_size", &name)?;
        let Some(wave_size) = u32::try_from(lanes).ok().and_then(WaveSize::from_lanes) else {
            return Err(format!("kernel `{name}` has a wave size of {lanes}"));
        };
        let vgpr_spills = number_field(item, ".vgpr_spill_count").unwrap_or(0);
        let sgpr_spills = number_field(item, ".sgpr_spill_count").unwrap_or(0);
        Ok(Self {
            wave_size,
            vgprs: required_number(item, ".vgpr_count", &name)?,
            agprs: number_field(item, ".agpr_count").unwrap_or(0),
            sgprs: required_number(item, ".sgpr_count", &name)?,
            lds_bytes: required_number(item, ".group_segment_fixed_size", &name)?,
            scratch_bytes: required_number(item, ".private_segment_fixed_size", &name)?,
            spills: vgpr_spills.saturating_add(sgpr_spills),
            arguments: declared_arguments(item),
            max_threads: number_field(item, ".max_flat_workgroup_size"),
            name,
        })
    }

    /// The arguments that a launch must give, in their order.
    pub(crate) fn arguments(&self) -> &[KernelArgument] {
        &self.arguments
    }

    /// The number of threads in the largest block with which it can be launched.
    #[cfg(feature = "bindings")]
    pub(crate) fn max_threads(&self) -> Option<u64> {
        self.max_threads
    }

    /// The name to give `hipModuleGetFunction`: mangled, unless the kernel is `extern "C"`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The wave size that it was compiled for.
    #[must_use]
    pub fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    /// Vector registers for each lane. On chips with one register file for vector and accumulator
    /// registers, this includes [`agprs`](Self::agprs).
    #[must_use]
    pub fn vgprs(&self) -> u64 {
        self.vgprs
    }

    /// Accumulator registers for each lane, on chips with MFMA.
    #[must_use]
    pub fn agprs(&self) -> u64 {
        self.agprs
    }

    /// Scalar registers for each wave.
    #[must_use]
    pub fn sgprs(&self) -> u64 {
        self.sgprs
    }

    /// Static shared memory for each block. A launch may ask for more.
    #[must_use]
    pub fn lds_bytes(&self) -> u64 {
        self.lds_bytes
    }

    /// Stack memory for each lane, as far as the compiler can know it.
    #[must_use]
    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }

    /// Spilled vector and scalar registers together.
    #[must_use]
    pub fn spills(&self) -> u64 {
        self.spills
    }
}

/// The arguments in a kernel's metadata, without the hidden ones that the runtime adds.
fn declared_arguments(item: &ValueRef<'_>) -> Vec<KernelArgument> {
    let mut arguments = Vec::new();
    let Some(ValueRef::Array(listed)) = field(item, ".args") else {
        return arguments;
    };
    for argument in listed {
        let kind = text_field(argument, ".value_kind").unwrap_or_default();
        if !kind.starts_with("hidden_")
            && let Some(offset) = number_field(argument, ".offset")
            && let Some(size) = number_field(argument, ".size")
        {
            arguments.push(KernelArgument { offset, size });
        }
    }
    arguments
}

/// The name in a kernel's metadata, or else the name that the symbol of its descriptor implies.
fn kernel_name<'v>(item: &'v ValueRef<'_>) -> Option<&'v str> {
    if let Some(name) = text_field(item, ".name") {
        return Some(name);
    }
    text_field(item, ".symbol")?.strip_suffix(".kd")
}

/// The number under `key` in a kernel's metadata, or an error that names the kernel.
fn required_number(item: &ValueRef<'_>, key: &str, kernel_name: &str) -> Result<u64, String> {
    number_field(item, key).ok_or_else(|| format!("kernel `{kernel_name}` has no `{key}`"))
}

/// The number under `key` in a metadata map.
fn number_field(map: &ValueRef<'_>, key: &str) -> Option<u64> {
    field(map, key)?.as_u64()
}

/// The value under `key` in a metadata map.
pub(super) fn field<'v, 'a>(map: &'v ValueRef<'a>, key: &str) -> Option<&'v ValueRef<'a>> {
    let ValueRef::Map(pairs) = map else {
        return None;
    };
    pairs
        .iter()
        .find(|(name, _)| as_text(name) == Some(key))
        .map(|(_, value)| value)
}

/// The string under `key` in a metadata map.
pub(super) fn text_field<'v>(map: &'v ValueRef<'_>, key: &str) -> Option<&'v str> {
    as_text(field(map, key)?)
}

pub(super) fn as_text<'v>(value: &'v ValueRef<'_>) -> Option<&'v str> {
    match value {
        ValueRef::String(text) => text.as_str(),
        _ => None,
    }
}
