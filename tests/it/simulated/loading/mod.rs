//! The image that a real runtime loads, against the one that `verify` and `select` promised.

mod foreign;
mod ours;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::sync::OnceLock;

use expect_test::{Expect, expect};
use hip_build::bundle::CodeObject;
use serde_json::Value;
use simulator::{Hip, Machine, Refusal, Runtime};

use self::ours::Selections;
use crate::support::project::Project;
use crate::support::{runtimes, toolchains};

/// Every chip that one of the runtimes sees, with each of its settings that the bundles tell apart.
const DEVICES: &str = "gfx803 gfx900:xnack- gfx900:xnack+ gfx902:xnack- gfx904:xnack- \
    gfx906:sramecc+:xnack- gfx906:sramecc-:xnack- gfx908:sramecc+:xnack- gfx909:xnack- \
    gfx90a:sramecc+:xnack- gfx90a:sramecc+:xnack+ gfx90c:xnack- gfx942:sramecc+:xnack- \
    gfx942:sramecc+:xnack+ gfx942:sramecc-:xnack- gfx950:sramecc+:xnack- gfx1010:xnack- \
    gfx1011:xnack- gfx1012:xnack- gfx1013:xnack- gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 \
    gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201";

/// The bundles, which lie in the package as `NAME.hipfb`, and what `select` says of ours.
struct Fixture {
    project: Project,
    bundles: BTreeMap<String, Vec<u8>>,
    selections: Selections,
}

impl Fixture {
    fn get() -> Option<&'static Self> {
        static FIXTURE: OnceLock<Fixture> = OnceLock::new();
        let toolchain = toolchains::clang22_builtin()?;
        Some(FIXTURE.get_or_init(|| {
            let mut project = Project::new(&toolchain);
            project.set("HIPBUILD_CACHE_DIR", project.beside("cache"));
            let mut bundles = ours::build_all(&project);
            let selections = Selections::of_builds(&project);
            bundles.extend(foreign::from_images_of(&bundles));
            for (name, bytes) in &bundles {
                project.write(&format!("{name}.hipfb"), bytes);
            }
            // `verify` must go by the files alone.
            std::fs::remove_file(project.path("Cargo.toml")).unwrap();
            Self {
                project,
                bundles,
                selections,
            }
        }))
    }

    /// The image that `verify` promises to each device, or `None` where it fails.
    fn verify(&self, bundle: &str, release: &str) -> BTreeMap<String, Option<String>> {
        let file = format!("{bundle}.hipfb");
        let arguments = [
            "verify",
            &file,
            "--json",
            "--min-hip",
            release,
            "--targets",
            DEVICES,
        ];
        let report: Value = serde_json::from_str(&self.project.run(&arguments).stdout).unwrap();
        let mut promises = BTreeMap::new();
        for gpu in report["files"][0]["bundles"][0]["gpus"].as_array().unwrap() {
            let image = gpu["images"][0].as_str().map(str::to_owned);
            promises.insert(gpu["target"].as_str().unwrap().to_owned(), image);
        }
        promises
    }
}

#[test]
fn hip_6_3_loads_what_was_promised() {
    check(
        &need!(runtimes::hip_6_3()),
        "6.3",
        &expect![[r"
        215 promises kept
        not seen: gfx909:xnack-
        not seen: gfx950:sramecc+:xnack-
        not seen: gfx1152
        not seen: gfx1153
        big_table also loads on gfx1100 gfx1151 gfx90a
        big_table_and_generic also loads on gfx1100 gfx1151 gfx90a
        short_host_and_generic_z also loads on gfx1100 gfx1151 gfx90a
        short_host_z also loads on gfx1100 gfx1151 gfx90a
    "]],
    );
}

#[test]
fn hip_6_4_loads_what_was_promised() {
    check(
        &need!(runtimes::hip_6_4()),
        "6.4",
        &expect![[r"
        468 promises kept
        not seen: gfx909:xnack-
        not seen: gfx950:sramecc+:xnack-
        all_7_2_z also loads on gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx1201 gfx900 gfx902 gfx904 gfx90c gfx942
        bare_gfx11-generic also loads on gfx1152 gfx1153
        bare_gfx9-generic also loads on gfx906
        big_table_and_generic also loads on gfx1100 gfx1151 gfx1152 gfx1200 gfx1201 gfx90a
        big_table_and_generic_z also loads on gfx1200 gfx1201
        both_6_4 also loads on gfx906
        both_7_2_z also loads on gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx900 gfx902 gfx904 gfx906 gfx90c gfx942
        generic_first_z also loads on gfx1101 gfx1102 gfx1103 gfx1150 gfx1151
        generic_settings_6_4 also loads on gfx906
        generic_settings_7_2 also loads on gfx906
        generic_settings_7_2_z also loads on gfx1010 gfx1011 gfx1012 gfx1013 gfx900 gfx902 gfx904 gfx906 gfx90c gfx942
        hip_prefix_and_generic_z also loads on gfx1200 gfx1201
        no_host_and_generic_z also loads on gfx1200 gfx1201
        short_host_and_generic_z also loads on gfx1152 gfx90a
        short_host_z also loads on gfx1152 gfx90a
        unknown_environment_and_generic_z also loads on gfx1200 gfx1201
        version_3_z also loads on gfx1100 gfx1151 gfx1152 gfx90a
    "]],
    );
}

#[test]
fn hip_7_2_loads_what_was_promised() {
    check(
        &need!(runtimes::hip_7_2()),
        "7.2",
        &expect![[r"
        704 promises kept
        not seen: gfx909:xnack-
        bare_gfx9-generic also loads on gfx906
    "]],
    );
}

/// Loads every bundle on every device. No promise may be broken. `summary` has the devices that the
/// runtime does not see, and the bundles that it loads although `verify` does not count on that.
fn check(runtime: &Runtime, release: &str, summary: &Expect) {
    let fixture = need!(Fixture::get());
    let mut loads = BTreeMap::new();
    let mut text = String::new();
    for device in DEVICES.split(' ') {
        match load_all(runtime, device, &fixture.bundles) {
            Some(images) => drop(loads.insert(device, images)),
            None => writeln!(text, "not seen: {device}").unwrap(),
        }
    }

    let (mut kept, mut broken) = (0, Vec::new());
    for bundle in fixture.bundles.keys() {
        let verified = fixture.verify(bundle, release);
        let mut unpromised = BTreeSet::new();
        for (&device, images) in &loads {
            let loaded = images[bundle].as_deref();
            let selected = fixture.selections.image(bundle, device, release);
            for (who, promise) in [
                ("verify", verified[device].as_deref()),
                ("select", selected),
            ] {
                if promise.is_some() && promise == loaded {
                    kept += 1;
                } else if promise.is_some() {
                    broken.push(format!(
                        "{bundle} on {device}: {who} {promise:?}, HIP {loaded:?}"
                    ));
                }
            }
            if loaded.is_some() && verified[device].is_none() {
                unpromised.insert(device.split(':').next().unwrap());
            }
        }
        if !unpromised.is_empty() {
            writeln!(
                text,
                "{bundle} also loads on {}",
                Vec::from_iter(unpromised).join(" ")
            )
            .unwrap();
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    summary.assert_eq(&format!("{kept} promises kept\n{text}"));
}

/// The target of the image that the runtime loads from each bundle, if it sees the device at all.
fn load_all(
    runtime: &Runtime,
    device: &str,
    bundles: &BTreeMap<String, Vec<u8>>,
) -> Option<BTreeMap<String, Option<String>>> {
    let machine = Machine::new(runtime, device)
        .unwrap()
        .without_running_kernels();
    let mut hip = machine.start_hip().unwrap();
    if hip.device_names().ok()? != [device] {
        return None;
    }
    let mut images = BTreeMap::new();
    for (name, bundle) in bundles {
        images.insert(name.clone(), load(bundle, &mut hip, &machine));
    }
    Some(images)
}

fn load(bundle: &[u8], hip: &mut Hip, machine: &Machine) -> Option<String> {
    match hip.load(bundle) {
        Ok(module) => Some(
            CodeObject::parse(module.image())
                .unwrap()
                .target()
                .to_string(),
        ),
        Err(error) if error.is::<Refusal>() => None,
        // The runtime has crashed.
        Err(_) => {
            *hip = machine.start_hip().unwrap();
            None
        }
    }
}
