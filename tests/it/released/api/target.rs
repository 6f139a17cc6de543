//! The items of `hip_build::target`.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use hip_build::target::{
    Feature, Generation, HipVersion, Processor, Runtime, Target, TargetError, TargetList, WaveSize,
};

implements!(Target: Clone + Debug + Display + Hash + Ord + FromStr<Err = TargetError> + From<&'static Processor>);
const _: fn(&Target) -> &str = Target::processor;
const _: fn(&Target) -> Option<&'static Processor> = Target::info;
const _: fn(&Target) -> bool = Target::is_generic;
const _: fn(&Target) -> Option<bool> = Target::xnack;
const _: fn(&Target) -> Option<bool> = Target::sramecc;

implements!(TargetList: Clone + Debug + Default + Eq);
const _: fn(&str) -> Result<TargetList, TargetError> = TargetList::parse;
const _: fn(&TargetList) -> &[Target] = TargetList::targets;
const _: fn(&TargetList) -> bool = TargetList::has_native;
const _: fn(&TargetList) -> bool = TargetList::is_empty;

implements!(TargetError: Clone + Eq + std::error::Error);

implements!(Processor: Debug + Eq + Hash);
const _: fn() -> &'static [Processor] = Processor::all;
const _: fn(&str) -> Option<&'static Processor> = Processor::find;
const _: fn(u32) -> Option<&'static Processor> = Processor::from_mach;
const _: fn(&Processor, Feature) -> bool = Processor::has;
const _: fn(&Processor) -> &'static str = Processor::name;
const _: fn(&Processor) -> u32 = Processor::mach;
const _: fn(&Processor) -> bool = Processor::is_generic;
const _: fn(&Processor) -> Generation = Processor::generation;
const _: fn(&Processor) -> WaveSize = Processor::default_wave_size;
const _: fn(&Processor) -> &'static [WaveSize] = Processor::wave_sizes;
const _: fn(&Processor) -> bool = Processor::supports_xnack;
const _: fn(&Processor) -> bool = Processor::supports_sramecc;
const _: fn(&Processor) -> Option<&'static Processor> = Processor::generic;
const _: fn(&Processor) -> Option<&'static str> = Processor::loss;

fn features(processor: &Processor) -> impl Iterator<Item = Feature> + Send + Sync + use<> {
    processor.features()
}

fn members(processor: &Processor) -> impl Iterator<Item = &'static Processor> + Send + Sync + use<> {
    processor.members()
}

implements!(Feature: Copy + Debug + Display + Hash + Ord + FromStr<Err = TargetError>);
const _: &[Feature] = &[
    Feature::Mfma,
    Feature::Wmma,
    Feature::Xf32,
    Feature::Fp8Ocp,
    Feature::Fp8Fnuz,
    Feature::Dot4,
    Feature::AtomicFaddF32,
    Feature::AtomicFaddF64,
];
const _: fn() -> &'static [Feature] = Feature::all;
const _: fn(Feature) -> &'static str = Feature::name;
const _: fn(Feature) -> String = Feature::macro_name;
const _: &[Feature] = Feature::all();
const _: &str = Feature::Mfma.name();

implements!(Generation: Copy + Debug + Display + Eq + Hash);
const _: &[Generation] = &[
    Generation::Gcn1,
    Generation::Gcn2,
    Generation::Gcn3,
    Generation::Gcn5,
    Generation::Cdna1,
    Generation::Cdna2,
    Generation::Cdna3,
    Generation::Cdna4,
    Generation::Rdna1,
    Generation::Rdna2,
    Generation::Rdna3,
    Generation::Rdna3_5,
    Generation::Rdna4,
    Generation::Gfx11_7,
    Generation::Gfx12_5,
    Generation::Gfx13,
];

implements!(WaveSize: Copy + Debug + Display + Hash + Ord);
const _: fn(WaveSize) -> u32 = WaveSize::lanes;
const _: fn(u32) -> Option<WaveSize> = WaveSize::from_lanes;
const _: () = assert!(WaveSize::Wave32.lanes() == 32);
const _: () = assert!(matches!(WaveSize::from_lanes(64), Some(WaveSize::Wave64)));

implements!(HipVersion: Copy + Debug + Display + Hash + Ord + FromStr<Err = TargetError>);
const _: fn(u32, u32) -> HipVersion = HipVersion::new;
const _: fn(HipVersion) -> u32 = HipVersion::major;
const _: fn(HipVersion) -> u32 = HipVersion::minor;
const _: () = assert!(HipVersion::new(6, 4).major() == 6);
const _: () = assert!(HipVersion::new(6, 4).minor() == 4);

implements!(Runtime: Copy + Debug + Eq + Hash);
const _: fn(HipVersion) -> Runtime = Runtime::new;
const _: fn(Runtime, bool) -> Runtime = Runtime::on_windows;
const _: fn(&Runtime) -> HipVersion = Runtime::version;
const _: fn(&Runtime, &Target) -> Option<&'static Processor> = Runtime::generic_for;
const _: fn(&Runtime, &Processor) -> bool = Runtime::loads_generic;
const _: fn(&Runtime, &Target, &[Target], bool) -> Option<usize> = Runtime::select;
const _: () = assert!(Runtime::new(HipVersion::new(6, 4)).on_windows(true).version().major() == 6);
