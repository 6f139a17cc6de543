//! The first HIP release that can do each thing. No other file has a release number.
//!
//! Where we only know that something arrived between two releases, the number is the later of them,
//! so that we never count on more than a runtime can do.

use super::version::HipVersion;

/// The first release that we trust with code object version 5.
pub(crate) const CODE_OBJECT_V5: HipVersion = HipVersion::new(5, 4);

/// The oldest release that prebuilt modules serve, unless `min-hip` names another.
pub(crate) const OLDEST_FOR_STORING: HipVersion = HipVersion::new(6, 0);

/// The first release that loads code object version 6.
#[cfg(feature = "cli")]
pub(crate) const LOADS_CODE_OBJECT_V6: HipVersion = HipVersion::new(6, 2);

/// The first release that unpacks compressed bundles.
pub(crate) const COMPRESSION: HipVersion = HipVersion::new(6, 2);

/// The first release for which we build a chip's image as code object version 6.
pub(crate) const CODE_OBJECT_V6: HipVersion = HipVersion::new(6, 4);

/// The first release that selects a generic target, and the default of `min-hip` where no headers
/// give one.
pub(crate) const GENERICS: HipVersion = HipVersion::new(6, 4);

/// The first release that falls back on SPIR-V, though only in a plain bundle without a generic
/// target.
#[cfg(feature = "cli")]
pub(crate) const SPIRV_IN_SIMPLE_BUNDLE: HipVersion = HipVersion::new(6, 4);

/// The first release that falls back on SPIR-V in any bundle.
#[cfg(feature = "cli")]
pub(crate) const SPIRV_IN_ANY_BUNDLE: HipVersion = HipVersion::new(7, 0);

/// The first release in which the generic targets of a compressed bundle are known to work.
pub(crate) const COMPRESSED_GENERICS: HipVersion = HipVersion::new(7, 0);

/// The first release known to read version 3 of the compressed format.
#[cfg(feature = "cli")]
pub(crate) const COMPRESSION_V3: HipVersion = HipVersion::new(7, 0);

/// The first headers that accept wave size 64 on a wave32 chip, and whose `warpSize` is not a
/// constant.
pub(crate) const VARIABLE_WARP_SIZE: HipVersion = HipVersion::new(7, 0);

/// The first release known to have the rewritten loader, which prefers a chip's own entry to a
/// generic target that comes before it.
pub(crate) const NEW_LOADER: HipVersion = HipVersion::new(7, 2);

/// The first release known to load code from kpack archives.
#[cfg(feature = "cli")]
pub(crate) const KPACK: HipVersion = HipVersion::new(7, 14);

/// Stands for whichever release can do the most.
#[cfg(feature = "cli")]
pub(crate) const NEWEST: HipVersion = HipVersion::new(u32::MAX, 0);

// The chip table uses these for the first release whose runtime loads a chip's generic target.
pub(super) const HIP_6_4: Option<HipVersion> = Some(GENERICS);
pub(super) const HIP_7_2: Option<HipVersion> = Some(HipVersion::new(7, 2));
pub(super) const HIP_7_17: Option<HipVersion> = Some(HipVersion::new(7, 17));
pub(super) const NEVER: Option<HipVersion> = None;

/// The first and the last of a run of releases.
pub(crate) type Releases = (HipVersion, HipVersion);

// The chip table uses these for the releases that do not see a chip. We have tried 6.3, 6.4 and 7.2,
// and take a chip that 6.3 lacks to be missing before it too.
pub(super) const UP_TO_6_3: Releases = (OLDEST, HipVersion::new(6, 3));
pub(super) const UP_TO_6_4: Releases = (OLDEST, HipVersion::new(6, 4));
pub(super) const UP_TO_7_2: Releases = (OLDEST, HipVersion::new(7, 2));
pub(super) const FROM_6_4_TO_7_2: Releases = (HipVersion::new(6, 4), HipVersion::new(7, 2));

const OLDEST: HipVersion = HipVersion::new(0, 0);
