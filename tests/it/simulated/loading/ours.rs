//! Bundles that hip-build makes, and what their generated `select` answers.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::process::Command;

use super::DEVICES;
use crate::support::project::Project;
use crate::support::run;

const MANY: &str = "gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 \
                    gfx1151 gfx1152 gfx1201";
const CHIPS_WITH_SETTINGS: &str =
    "gfx906:sramecc+ gfx90a:xnack- gfx90a:xnack+ gfx942:sramecc+:xnack- gfx1010:xnack-";
const MEMBERS_WITH_SETTINGS: &str = "gfx900:xnack- gfx942:sramecc+:xnack+ gfx942:sramecc+:xnack- \
                                     gfx950:xnack+ gfx950:xnack- gfx1010:xnack-";
const GENERICS_AND_MEMBERS: &str =
    "gfx9-generic gfx9-4-generic gfx942:xnack+ gfx11-generic gfx1100 gfx12-generic gfx1201";

/// The name, `min-hip`, `collapse` and targets of each build. A name that ends in `_z` is
/// compressed.
const BUILDS: [(&str, &str, &str, &str); 14] = [
    ("safe_6_3", "6.3", "safe", MANY),
    ("safe_6_3_z", "6.3", "safe", MANY),
    ("safe_6_4", "6.4", "safe", MANY),
    ("all_6_4", "6.4", "all", MANY),
    ("all_6_4_z", "6.4", "all", MANY),
    ("all_7_2", "7.2", "all", MANY),
    ("all_7_2_z", "7.2", "all", MANY),
    ("settings_6_3", "6.3", "none", CHIPS_WITH_SETTINGS),
    ("settings_6_3_z", "6.3", "none", CHIPS_WITH_SETTINGS),
    ("generic_settings_6_4", "6.4", "all", MEMBERS_WITH_SETTINGS),
    ("generic_settings_7_2", "7.2", "all", MEMBERS_WITH_SETTINGS),
    (
        "generic_settings_7_2_z",
        "7.2",
        "all",
        MEMBERS_WITH_SETTINGS,
    ),
    ("both_6_4", "6.4", "none", GENERICS_AND_MEMBERS),
    ("both_7_2_z", "7.2", "none", GENERICS_AND_MEMBERS),
];

/// Makes each build in an output directory of its name, and returns its bundle.
pub(super) fn build_all(project: &Project) -> BTreeMap<String, Vec<u8>> {
    project.write("k/a.hip", "__global__ void a(int* p) { *p = 1; }");
    let mut bundles = BTreeMap::new();
    for (name, min_hip, collapse, targets) in BUILDS {
        let compress = name.ends_with("_z");
        let settings =
            format!("min-hip = '{min_hip}'\ncollapse = '{collapse}'\ncompress = {compress}");
        project.modules(targets, &settings);
        project
            .run(&["build", "--out-dir", &format!("../out/{name}")])
            .says(0, &[]);
        bundles.insert(
            name.to_owned(),
            project.output(&format!("{name}/k/a.hipfb")),
        );
    }
    bundles
}

/// The target that `select` gives, by `BUILD DEVICE`.
pub(super) struct Selections(BTreeMap<String, String>);

impl Selections {
    /// Compiles and runs a program with the generated Rust of all builds.
    pub(super) fn of_builds(project: &Project) -> Self {
        let (mut modules, mut calls) = (String::new(), String::new());
        for (name, ..) in BUILDS {
            let _ = writeln!(
                modules,
                "mod {name} {{ include!(\"{name}/hip_build.rs\"); }}"
            );
            let _ = writeln!(
                calls,
                "if let Ok(image) = {name}::k::A.select(device) {{
                     println!(\"{name} {{device}}={{}}\", image.target());
                 }}"
            );
        }
        let main = format!("fn main() {{ for device in {DEVICES:?}.split(' ') {{ {calls} }} }}");
        let (source, program) = (project.beside("out/select.rs"), project.beside("select"));
        std::fs::write(&source, modules + &main).unwrap();
        run(Command::new("rustc")
            .args(["--edition=2021", "-o"])
            .args([&program, &source]));

        let mut targets = BTreeMap::new();
        for line in run(&mut Command::new(program)).lines() {
            let (key, target) = line.split_once('=').unwrap();
            targets.insert(key.to_owned(), target.to_owned());
        }
        Self(targets)
    }

    /// What `select` promises to a device. It promises nothing for a release before `min-hip`.
    pub(super) fn image(&self, build: &str, device: &str, release: &str) -> Option<&str> {
        let (_, min_hip, ..) = BUILDS.iter().find(|(name, ..)| *name == build)?;
        let target = self.0.get(&format!("{build} {device}"))?;
        (*min_hip <= release).then_some(target)
    }
}
