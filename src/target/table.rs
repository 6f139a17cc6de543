//! The table of chips and generics, and the look-ups in it.
//!
//! `cargo xtask codegen` rewrites each `isa(…)` call from what the installed compilers say, and
//! leaves the rows that they do not know. What follows the call comes from LLVM's AMDGPU guide and
//! the HIP runtime's source. `docs/architecture.md` has the steps to add a chip.

use super::feature::Feature::{
    self, AtomicFaddF32, AtomicFaddF64, Dot4, Fp8Fnuz, Fp8Ocp, Mfma, Wmma, Xf32,
};
use super::generation::Generation::{
    self, Cdna1, Cdna2, Cdna3, Cdna4, Gcn1, Gcn2, Gcn3, Gcn5, Gfx11_7, Gfx12_5, Gfx13, Rdna1,
    Rdna2, Rdna3, Rdna3_5, Rdna4,
};
use super::note::Note::{
    self, Common, FirstClang, LastClang, MisreadByOldLoader, MissingOnWindows, OutsideMajorSubarch,
    Subarch, Supported, Unseen,
};
use super::processor::{Isa, Membership, Processor};
use super::release::{
    FROM_6_4_TO_7_2, HIP_6_4, HIP_7_2, HIP_7_17, NEVER, UP_TO_6_3, UP_TO_6_4, UP_TO_7_2,
};
use super::setting::Setting::{self, Sramecc, Xnack};
use super::version::HipVersion;
use super::wave::WaveSize;

#[rustfmt::skip]
static PROCESSORS: &[Processor] = &[
    isa("gfx600", 0x20, W64, &[], &[]).of(Gcn1),
    isa("gfx601", 0x21, W64, &[], &[]).of(Gcn1),
    isa("gfx602", 0x3a, W64, &[], &[]).of(Gcn1),
    isa("gfx700", 0x22, W64, &[], &[]).of(Gcn2),
    isa("gfx701", 0x23, W64, &[], &[]).of(Gcn2),
    isa("gfx702", 0x24, W64, &[], &[]).of(Gcn2),
    isa("gfx703", 0x25, W64, &[], &[]).of(Gcn2),
    isa("gfx704", 0x26, W64, &[], &[]).of(Gcn2),
    isa("gfx705", 0x3b, W64, &[], &[]).of(Gcn2),
    isa("gfx801", 0x28, W64, &[Xnack], &[]).of(Gcn3),
    isa("gfx802", 0x29, W64, &[], &[]).of(Gcn3),
    isa("gfx803", 0x2a, W64, &[], &[]).of(Gcn3),
    isa("gfx805", 0x3c, W64, &[], &[]).of(Gcn3),
    isa("gfx810", 0x2b, W64, &[Xnack], &[]).of(Gcn3)
        .with(&[OutsideMajorSubarch]),
    isa("gfx900", 0x2c, W64, &[Xnack], &[]).of(Gcn5)
        .member("gfx9-generic", HIP_6_4, MAD_MIX),
    isa("gfx902", 0x2d, W64, &[Xnack], &[]).of(Gcn5)
        .member("gfx9-generic", HIP_6_4, MAD_MIX),
    isa("gfx904", 0x2e, W64, &[Xnack], &[]).of(Gcn5)
        .member("gfx9-generic", HIP_6_4, Some("mixed-precision FMA instructions")),
    // Newer runtimes ask for the generic with this chip's sramecc setting, which gfx9-generic
    // cannot have.
    isa("gfx906", 0x2f, W64, &[Sramecc, Xnack], &[Dot4]).of(Gcn5)
        .member("gfx9-generic", NEVER, Some("dot products, v_fmac_f32, v_xnor_b32 and the sramecc setting")),
    isa("gfx908", 0x30, W64, &[Sramecc, Xnack], &[Mfma, Dot4]).of(Cdna1)
        .with(&[Supported]),
    isa("gfx909", 0x31, W64, &[Xnack], &[]).of(Gcn5)
        .member("gfx9-generic", HIP_6_4, MAD_MIX)
        .with(&[Unseen(UP_TO_7_2)]),
    isa("gfx90a", 0x3f, W64, &[Sramecc, Xnack], &[Mfma, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna2)
        .with(&[Supported]),
    isa("gfx90c", 0x32, W64, &[Xnack], &[]).of(Gcn5)
        .member("gfx9-generic", HIP_6_4, MAD_MIX),
    isa("gfx940", 0x40, W64, &[Sramecc, Xnack], &[Mfma, Xf32, Fp8Fnuz, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna3)
        .with(&[LastClang(19), Unseen(FROM_6_4_TO_7_2)]),
    isa("gfx941", 0x4b, W64, &[Sramecc, Xnack], &[Mfma, Xf32, Fp8Fnuz, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna3)
        .with(&[LastClang(19), Unseen(FROM_6_4_TO_7_2)]),
    isa("gfx942", 0x4c, W64, &[Sramecc, Xnack], &[Mfma, Xf32, Fp8Fnuz, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna3)
        .member("gfx9-4-generic", HIP_6_4, Some("FP8 and XF32 instructions"))
        .with(&[Supported, Common]),
    isa("gfx950", 0x4f, W64, &[Sramecc, Xnack], &[Mfma, Fp8Ocp, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna4)
        .member("gfx9-4-generic", HIP_6_4, Some("FP8 and every instruction new in CDNA 4"))
        .with(&[Supported, FirstClang(22), Unseen(UP_TO_6_4), MisreadByOldLoader]),
    isa("gfx9-generic", 0x51, W64, &[Xnack], &[]).of(Gcn5),
    isa("gfx9-4-generic", 0x5f, W64, &[Sramecc, Xnack], &[Mfma, Dot4, AtomicFaddF32, AtomicFaddF64]).of(Cdna3)
        .with(&[FirstClang(22), MissingOnWindows]),
    isa("gfx1010", 0x33, W32_64, &[Xnack], &[]).of(Rdna1)
        .member("gfx10-1-generic", HIP_6_4, None),
    isa("gfx1011", 0x34, W32_64, &[Xnack], &[Dot4]).of(Rdna1)
        .member("gfx10-1-generic", HIP_6_4, Some("dot products")),
    isa("gfx1012", 0x35, W32_64, &[Xnack], &[Dot4]).of(Rdna1)
        .member("gfx10-1-generic", HIP_6_4, Some("dot products")),
    isa("gfx1013", 0x42, W32_64, &[Xnack], &[]).of(Rdna1)
        .member("gfx10-1-generic", HIP_6_4, Some("ray-tracing instructions")),
    isa("gfx1030", 0x36, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None)
        .with(&[Supported]),
    isa("gfx1031", 0x37, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx1032", 0x38, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx1033", 0x39, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx1034", 0x3e, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx1035", 0x3d, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx1036", 0x45, W32_64, &[], &[Dot4]).of(Rdna2)
        .member("gfx10-3-generic", HIP_6_4, None),
    isa("gfx10-1-generic", 0x52, W32_64, &[Xnack], &[]).of(Rdna1),
    isa("gfx10-3-generic", 0x53, W32_64, &[], &[Dot4]).of(Rdna2),
    isa("gfx1100", 0x41, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3)
        .member("gfx11-generic", HIP_6_4, REGISTERS)
        .with(&[Supported, Common]),
    isa("gfx1101", 0x46, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3)
        .member("gfx11-generic", HIP_6_4, REGISTERS)
        .with(&[Supported]),
    isa("gfx1102", 0x47, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3)
        .member("gfx11-generic", HIP_6_4, HAZARDS)
        .with(&[Supported]),
    isa("gfx1103", 0x44, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3)
        .member("gfx11-generic", HIP_6_4, HAZARDS)
        .with(&[Supported]),
    isa("gfx1150", 0x43, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3_5)
        .member("gfx11-generic", HIP_6_4, SCALAR_FLOAT)
        .with(&[Supported]),
    isa("gfx1151", 0x4a, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3_5)
        .member("gfx11-generic", HIP_6_4, Some("scalar float instructions and a third of the vector registers"))
        .with(&[Supported]),
    isa("gfx1152", 0x55, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3_5)
        .member("gfx11-generic", HIP_7_2, SCALAR_FLOAT)
        .with(&[Supported, Unseen(UP_TO_6_3), MisreadByOldLoader]),
    isa("gfx1153", 0x58, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3_5)
        .member("gfx11-generic", HIP_7_2, SCALAR_FLOAT)
        .with(&[Supported, FirstClang(22), Unseen(UP_TO_6_3), MisreadByOldLoader]),
    isa("gfx1154", 0x57, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3_5)
        .member("gfx11-generic", NEVER, SCALAR_FLOAT)
        .with(&[FirstClang(23), Unseen(UP_TO_7_2)]),
    isa("gfx1170", 0x5d, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx11_7)
        .member("gfx11-7-generic", NEVER, None)
        .with(&[FirstClang(23), Unseen(UP_TO_7_2)]),
    isa("gfx1171", 0x5e, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx11_7)
        .member("gfx11-7-generic", NEVER, None)
        .with(&[FirstClang(23), Unseen(UP_TO_7_2)]),
    isa("gfx1172", 0x5c, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx11_7)
        .member("gfx11-7-generic", NEVER, None)
        .with(&[FirstClang(23), Unseen(UP_TO_7_2)]),
    isa("gfx11-generic", 0x54, W32_64, &[], &[Wmma, Dot4, AtomicFaddF32]).of(Rdna3),
    isa("gfx11-7-generic", 0x62, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx11_7)
        .with(&[FirstClang(23)]),
    isa("gfx1200", 0x48, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Rdna4)
        .member("gfx12-generic", HIP_6_4, None)
        .with(&[Supported]),
    isa("gfx1201", 0x4e, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Rdna4)
        .member("gfx12-generic", HIP_6_4, None)
        .with(&[Supported, Common]),
    isa("gfx1250", 0x49, W32, &[Sramecc, Xnack], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx12_5)
        .member("gfx12-5-generic", HIP_7_17, Some("WMMA, and instructions such as v_sad_u32"))
        .with(&[FirstClang(22), Unseen(UP_TO_7_2)]),
    isa("gfx1250-strict", 0xeb, W32, &[Sramecc, Xnack], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx12_5)
        .with(&[FirstClang(24), Unseen(UP_TO_7_2), Subarch("12.5s"), Subarch("12.50s")]),
    isa("gfx1251", 0x5a, W32, &[Sramecc, Xnack], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx12_5)
        .member("gfx12-5-generic", NEVER, Some("WMMA, and instructions such as v_sad_u32"))
        .with(&[FirstClang(22), Unseen(UP_TO_7_2)]),
    isa("gfx12-generic", 0x59, W32_64, &[], &[Wmma, Fp8Ocp, Dot4, AtomicFaddF32]).of(Rdna4)
        .with(&[MissingOnWindows]),
    isa("gfx12-5-generic", 0x5b, W32, &[], &[Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx12_5)
        .with(&[FirstClang(23)]),
    isa("gfx1310", 0x50, W32_64, &[], &[Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx13)
        .member("gfx13-generic", NEVER, None)
        .with(&[FirstClang(23), Unseen(UP_TO_7_2)]),
    isa("gfx13-generic", 0x63, W32_64, &[], &[Fp8Ocp, Dot4, AtomicFaddF32]).of(Gfx13)
        .with(&[FirstClang(23)]),
];

/// Each family's name, and its members separated by spaces. A member is a chip or another family.
pub(super) const FAMILIES: &[(&str, &str)] = &[
    ("gfx900-dgpu", "gfx900"),
    ("gfx906-dgpu", "gfx906"),
    ("gfx908-dcgpu", "gfx908"),
    ("gfx90a-dcgpu", "gfx90a"),
    ("gfx90c-igpu", "gfx90c"),
    ("gfx94X-all", "gfx942"),
    ("gfx94X-dcgpu", "gfx942"),
    ("gfx950-all", "gfx950"),
    ("gfx950-dcgpu", "gfx950"),
    ("gfx101X-all", "gfx1010 gfx1011 gfx1012"),
    ("gfx101X-dgpu", "gfx1010 gfx1011 gfx1012"),
    ("gfx103X-all", "gfx103X-dgpu gfx103X-igpu"),
    ("gfx103X-dgpu", "gfx1030 gfx1031 gfx1032 gfx1034"),
    ("gfx103X-igpu", "gfx1033 gfx1035 gfx1036"),
    ("gfx110X-all", "gfx110X-dgpu gfx110X-igpu"),
    ("gfx110X-dgpu", "gfx1100 gfx1101 gfx1102"),
    ("gfx110X-igpu", "gfx1103"),
    ("gfx115X-all", "gfx115X-igpu"),
    ("gfx115X-igpu", "gfx1150 gfx1151 gfx1152 gfx1153"),
    ("gfx120X-all", "gfx1200 gfx1201"),
    ("gfx125X-all", "gfx1250"),
    ("gfx125X-dcgpu", "gfx1250"),
    ("dcgpu-all", "gfx908 gfx90a gfx942 gfx950 gfx1250"),
    (
        "dgpu-all",
        "gfx900 gfx906 gfx101X-dgpu gfx103X-dgpu gfx110X-dgpu gfx120X-all",
    ),
    ("igpu-all", "gfx90c gfx103X-igpu gfx110X-igpu gfx115X-igpu"),
    // These are the groups of AMD's wheels, which also have `gfx110x` and `gfx115x`. They put
    // gfx1250-strict into gfx12-5, which no clang before 24 could then build.
    (
        "gfx9-0",
        "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c",
    ),
    ("gfx9-4", "gfx942"),
    ("gfx9-5", "gfx950"),
    ("gfx10-1", "gfx1010 gfx1011 gfx1012 gfx1013"),
    ("gfx10-3", "gfx103X-all"),
    ("gfx11-0", "gfx110X-all"),
    ("gfx11-5", "gfx115X-all"),
    ("gfx12-0", "gfx120X-all"),
    ("gfx12-5", "gfx1250 gfx1251"),
];

/// How the names begin of the chips on which `ds_bpermute` stays within each half of a wave of 64.
/// It goes by the name, so that it holds for chips that have no row yet.
pub(crate) const HALF_WAVE_PERMUTES: [&str; 2] = ["gfx10", "gfx11"];

/// How the names begin of the chips and generics whose matrix instructions are not those of the chips
/// that `gfx11` or `gfx12` is commonly meant for.
pub(super) const APART_FROM_THEIR_GENERATION: [&str; 4] =
    ["gfx117", "gfx11-7-", "gfx125", "gfx12-5-"];

const W32: &[WaveSize] = &[WaveSize::Wave32];
const W64: &[WaveSize] = &[WaveSize::Wave64];
const W32_64: &[WaveSize] = &[WaveSize::Wave32, WaveSize::Wave64];

// These are the losses that several chips have in common: see `Processor::loss`.
const MAD_MIX: Option<&str> = Some("mixed-precision multiply-add instructions");
const REGISTERS: Option<&str> =
    Some("a third of the vector registers, and time in other chips' hazard workarounds");
const HAZARDS: Option<&str> = Some("time in other chips' hazard workarounds");
const SCALAR_FLOAT: Option<&str> = Some("scalar float instructions");

/// Starts a row with the columns that a compiler can confirm.
const fn isa(
    name: &'static str,
    mach: u32,
    wave_sizes: &'static [WaveSize],
    settings: &'static [Setting],
    features: &'static [Feature],
) -> Isa {
    Isa {
        name,
        mach,
        wave_sizes,
        settings,
        features,
    }
}

impl Isa {
    /// Completes the row of a processor of this generation.
    const fn of(self, generation: Generation) -> Processor {
        Processor {
            isa: self,
            generation,
            membership: None,
            notes: &[],
        }
    }
}

impl Processor {
    /// Every known chip and generic, in the order of [`Target`](super::Target).
    #[must_use]
    pub fn all() -> &'static [Self] {
        PROCESSORS
    }

    /// The row with exactly this name. Parse a [`Target`](super::Target) for other spellings.
    #[must_use]
    pub fn find(name: &str) -> Option<&'static Self> {
        PROCESSORS.iter().find(|row| row.name() == name)
    }

    /// The row with this [`mach`](Self::mach).
    #[must_use]
    pub fn from_mach(mach: u32) -> Option<&'static Self> {
        PROCESSORS.iter().find(|row| row.mach() == mach)
    }

    /// The rows that have this note.
    pub(crate) fn all_with(note: Note) -> impl Iterator<Item = &'static Self> {
        PROCESSORS
            .iter()
            .filter(move |row| row.notes.contains(&note))
    }

    /// The generic that LLVM counts this chip a member of. A runtime may still not load it: see
    /// [`Runtime::generic_for`](super::Runtime::generic_for).
    #[must_use]
    pub fn generic(&self) -> Option<&'static Self> {
        Self::find(self.generic_name()?)
    }

    /// The chips that LLVM counts as members of this generic. A chip has no members.
    pub fn members(&self) -> impl Iterator<Item = &'static Self> + use<> {
        let name = self.name();
        PROCESSORS
            .iter()
            .filter(move |row| row.generic_name() == Some(name))
    }

    fn generic_name(&self) -> Option<&'static str> {
        Some(self.membership.as_ref()?.generic)
    }

    /// Gives a row its notes.
    const fn with(self, notes: &'static [Note]) -> Self {
        Self { notes, ..self }
    }

    /// Marks a row as a member of `generic`. The parameters are the fields of [`Membership`].
    const fn member(
        self,
        generic: &'static str,
        loaded_since: Option<HipVersion>,
        loss: Option<&'static str>,
    ) -> Self {
        Self {
            membership: Some(Membership {
                generic,
                loaded_since,
                loss,
            }),
            ..self
        }
    }
}
