//! What a code object's metadata says about one kernel.

use rmpv::ValueRef;

use super::cursor::printable;
use crate::target::WaveSize;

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
}

impl Kernel {
    /// Reads one item of `amdhsa.kernels`.
    pub(super) fn from_metadata(item: &ValueRef<'_>) -> Result<Self, String> {
        let name = text(item, ".name").or_else(|| text(item, ".symbol")?.strip_suffix(".kd"));
        let name = printable(name.ok_or("a kernel has no name")?.as_bytes());
        let optional = |key| field(item, key).and_then(ValueRef::as_u64);
        let required = |key| optional(key).ok_or_else(|| format!("kernel `{name}` has no `{key}`"));
        let lanes = required(".wavefront_size")?;
        let wave_size = u32::try_from(lanes).ok().and_then(WaveSize::from_lanes);
        Ok(Self {
            wave_size: wave_size
                .ok_or_else(|| format!("kernel `{name}` has a wave size of {lanes}"))?,
            vgprs: required(".vgpr_count")?,
            agprs: optional(".agpr_count").unwrap_or(0),
            sgprs: required(".sgpr_count")?,
            lds_bytes: required(".group_segment_fixed_size")?,
            scratch_bytes: required(".private_segment_fixed_size")?,
            spills: [".vgpr_spill_count", ".sgpr_spill_count"]
                .into_iter()
                .filter_map(optional)
                .fold(0, u64::saturating_add),
            name,
        })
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

    /// Vector registers for each lane. On chips with one file for both kinds, this includes
    /// [`agprs`](Self::agprs).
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
pub(super) fn text<'v>(map: &'v ValueRef<'_>, key: &str) -> Option<&'v str> {
    as_text(field(map, key)?)
}

fn as_text<'v>(value: &'v ValueRef<'_>) -> Option<&'v str> {
    match value {
        ValueRef::String(text) => text.as_str(),
        _ => None,
    }
}
