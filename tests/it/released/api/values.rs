//! What the public functions return, where a signature cannot say it.

use hip_build::target::{Feature, Generation, HipVersion, Processor, Runtime, Target, TargetList, WaveSize};
use hip_build::{Build, Collapse, ErrorKind, Headers};

use crate::support::project::Project;

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

#[test]
fn settings_keep_their_defaults_and_names() {
    assert_eq!(Collapse::default(), Collapse::Safe);
    assert_eq!(Headers::default(), Headers::Hip);
    assert_eq!([Collapse::Safe, Collapse::All, Collapse::None].map(|it| it.to_string()), ["safe", "all", "none"]);
    assert_eq!([Headers::Hip, Headers::Builtin].map(|it| it.to_string()), ["hip", "builtin"]);
}

#[test]
fn features_keep_their_names_and_macros() {
    let features = [
        (Feature::Mfma, "mfma", "HIPBUILD_HAS_MFMA"),
        (Feature::Wmma, "wmma", "HIPBUILD_HAS_WMMA"),
        (Feature::Xf32, "xf32", "HIPBUILD_HAS_XF32"),
        (Feature::Fp8Ocp, "fp8-ocp", "HIPBUILD_HAS_FP8_OCP"),
        (Feature::Fp8Fnuz, "fp8-fnuz", "HIPBUILD_HAS_FP8_FNUZ"),
        (Feature::Dot4, "dot4", "HIPBUILD_HAS_DOT4"),
        (Feature::AtomicFaddF32, "atomic-fadd-f32", "HIPBUILD_HAS_ATOMIC_FADD_F32"),
        (Feature::AtomicFaddF64, "atomic-fadd-f64", "HIPBUILD_HAS_ATOMIC_FADD_F64"),
    ];
    for (feature, name, macro_name) in features {
        assert!(Feature::all().contains(&feature));
        assert_eq!(feature.name(), name);
        assert_eq!(feature.to_string(), name);
        assert_eq!(name.parse(), Ok(feature));
        assert_eq!(feature.macro_name(), macro_name);
    }
}

#[test]
fn every_released_processor_is_known() {
    for name in include_str!("processors.txt").split_whitespace() {
        let processor = Processor::find(name).unwrap_or_else(|| panic!("{name} is unknown"));
        assert_eq!(processor.name(), name);
        assert_eq!(processor.is_generic(), name.ends_with("-generic"));
        assert_eq!(target(name).info(), Some(processor));
    }
}

#[test]
fn a_target_describes_its_chip() {
    let target = target("amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-");
    assert_eq!(target.to_string(), "gfx942:sramecc+:xnack-");
    assert_eq!(target.processor(), "gfx942");
    assert_eq!(target.sramecc(), Some(true));
    assert_eq!(target.xnack(), Some(false));

    let chip = target.info().unwrap();
    assert_eq!(chip.mach(), 0x4c);
    assert_eq!(chip.generation(), Generation::Cdna3);
    assert_eq!(chip.default_wave_size(), WaveSize::Wave64);
    assert_eq!(chip.generic().map(Processor::name), Some("gfx9-4-generic"));
    assert!(chip.has(Feature::Mfma));
    assert!(!chip.has(Feature::Wmma));
}

#[test]
fn a_list_takes_every_spelling() {
    let list = TargetList::parse("GFX90A,amdgpu9.42-amd-amdhsa;gfx110X-all gfx12-generic native").unwrap();
    assert!(list.has_native());
    for name in ["gfx90a", "gfx942", "gfx1100", "gfx1101", "gfx12-generic"] {
        assert!(list.targets().contains(&target(name)), "no {name} in {list:?}");
    }
}

#[test]
fn versions_are_ordered_as_numbers() {
    assert_eq!("7.10".parse(), Ok(HipVersion::new(7, 10)));
    assert_eq!(HipVersion::new(7, 10).to_string(), "7.10");
    assert!(HipVersion::new(6, 4) < HipVersion::new(7, 2));
    assert!(HipVersion::new(7, 2) < HipVersion::new(7, 10));
}

#[test]
fn a_runtime_selects_the_index_of_an_entry() {
    let device = target("gfx1201");
    let entries = [target("gfx90a"), target("gfx12-generic")];
    let runtime = Runtime::new(HipVersion::new(6, 4));
    assert_eq!(runtime.select(&device, &entries, false), Some(1));
    assert_eq!(runtime.select(&device, &entries, true), None, "a compressed generic needs HIP 7.0");
}

#[test]
fn the_builder_outranks_the_manifest() {
    let project = Project::bare();
    project.modules("gfx90a", "collapse = 'none'").write("k/a.hip", "").write("k/b.hip", "");
    let mut build = project.builder();
    build.targets(["gfx90a", "gfx1030", "gfx1100"]).collapse(Collapse::All).min_hip("7.0");
    build.module("k").exclude("k/b.hip").requires(Feature::Wmma).wave_size(64);

    let plan = build.try_plan_unchecked().unwrap();
    let group = &plan.groups()[0];
    assert_eq!(group.name(), "k");
    assert!(!group.is_library());
    assert_eq!(group.stub_reason(), None);
    assert_eq!(group.min_hip(), HipVersion::new(7, 0));
    assert_eq!(group.left_out().count(), 2);

    let [source] = group.sources() else { panic!("`exclude` leaves one source: {group:?}") };
    assert_eq!(source.name(), "a");
    let [image] = source.images() else { panic!("`requires` leaves one image: {source:?}") };
    assert_eq!(image.target(), &target("gfx11-generic"));
    assert_eq!(image.wave_size(), WaveSize::Wave64);
    assert_eq!(image.serves(), [target("gfx1100")]);
    assert!(image.covers().contains(&target("gfx1101")));
}

#[test]
fn a_new_build_ignores_the_metadata() {
    let project = Project::bare();
    project.modules("gfx90a", "").write("k/a.hip", "");
    let mut build = Build::new();
    build.manifest_path(project.path("Cargo.toml")).environment([("HIPBUILD_TARGETS", "gfx90a")]);
    build.module("own").source("k");
    let plan = build.try_plan_unchecked().unwrap();
    assert_eq!(plan.groups().len(), 1);
    assert_eq!(plan.groups()[0].name(), "own");

    build.module("own").source("missing.hip");
    assert_eq!(build.try_plan_unchecked().unwrap_err().kind(), ErrorKind::Config);
}
