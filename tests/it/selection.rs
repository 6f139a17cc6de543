//! Properties of every plan: each listed GPU gets an image with its wave size, from the runtime and
//! from `select`.

use std::fmt::Write as _;
use std::process::Command;

use hip_build::plan::{GroupPlan, Image};
use hip_build::target::{HipVersion, Processor, Runtime, Target};
use hip_build::{Build, Collapse};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::support::project::Project;
use crate::support::{run, toolchains};

const RUNTIMES: [(u32, u32); 7] = [(5, 7), (6, 2), (6, 3), (6, 4), (7, 0), (7, 2), (7, 17)];

#[derive(Clone, Debug)]
struct Case {
    /// Each with the wave size that it is to get.
    targets: Vec<(Target, u32)>,
    collapse: Collapse,
    min_hip: HipVersion,
    compress: bool,
}

/// Every ID that states those of the two settings for which `stated` has a bit, and that the
/// processor has.
fn ids(processor: &Processor, stated: u8) -> Vec<Target> {
    let mut ids = vec![processor.name().to_owned()];
    for (key, has, bit) in [
        ("sramecc", processor.supports_sramecc(), 1),
        ("xnack", processor.supports_xnack(), 2),
    ] {
        if has && stated & bit != 0 {
            ids = ids
                .iter()
                .flat_map(|id| ['+', '-'].map(|sign| format!("{id}:{key}{sign}")))
                .collect();
        }
    }
    ids.iter().map(|id| id.parse().unwrap()).collect()
}

fn cases() -> impl Strategy<Value = Case> {
    let processors = subsequence(Processor::all().iter().collect::<Vec<_>>(), 1..24).prop_shuffle();
    let policies = select(vec![Collapse::Safe, Collapse::All, Collapse::None]);
    let choices = any::<[(u8, u8, bool); 24]>();
    (
        processors,
        choices,
        policies,
        select(RUNTIMES.to_vec()),
        any::<bool>(),
    )
        .prop_map(|(processors, choices, collapse, version, compress)| {
            let min_hip = HipVersion::new(version.0, version.1);
            let compress = compress && version >= (6, 2);
            let loads = |it: &Processor| {
                Runtime::new(min_hip).loads_generic(it) && (!compress || version >= (7, 0))
            };
            let mut targets = Vec::new();
            for (processor, (stated, count, is_wide)) in processors.into_iter().zip(choices) {
                let size = if is_wide {
                    *processor.wave_sizes().last().unwrap()
                } else {
                    processor.default_wave_size()
                };
                let ids = ids(processor, stated)
                    .into_iter()
                    .filter(|_| !processor.is_generic() || loads(processor));
                targets.extend(
                    ids.take(usize::from(count % 4) + 1)
                        .map(|id| (id, size.lanes())),
                );
            }
            Case {
                targets,
                collapse,
                min_hip,
                compress,
            }
        })
        .prop_filter("a list needs a target", |case| !case.targets.is_empty())
}

impl Case {
    fn plan(&self, project: &Project) -> GroupPlan {
        let mut build = Build::new();
        build
            .manifest_path(project.path("Cargo.toml"))
            .environment([("", ""); 0])
            .module("k")
            .source("a.hip");
        build.targets(self.targets.iter().map(|it| it.0.to_string()));
        build.wave_sizes(self.targets.iter().map(|it| (it.0.processor(), it.1)));
        build
            .collapse(self.collapse)
            .min_hip(&self.min_hip.to_string())
            .compress(self.compress);
        build.try_plan_unchecked().unwrap().groups()[0].clone()
    }
}

fn selected<'a>(
    images: &'a [Image],
    runtime: HipVersion,
    device: &Target,
    compressed: bool,
) -> Option<&'a Image> {
    let entries: Vec<_> = images.iter().map(|image| image.target().clone()).collect();
    Runtime::new(runtime)
        .select(device, &entries, compressed)
        .map(|index| &images[index])
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(300) })]

    #[test]
    fn each_listed_gpu_gets_its_wave_size_in_any_order(case in cases()) {
        let project = Project::bare();
        project.manifest("").write("a.hip", "");
        let plan = case.plan(&project);
        let runtimes = RUNTIMES.map(|it| HipVersion::new(it.0, it.1));
        for (target, lanes) in case.targets.iter().filter(|it| !it.0.is_generic()) {
            let fits = |stated: Option<bool>, actual| stated.is_none() || stated == actual;
            let devices = ids(target.info().unwrap(), 3);
            for device in devices.iter().filter(|it| fits(target.xnack(), it.xnack()) && fits(target.sramecc(), it.sramecc())) {
                for runtime in runtimes.into_iter().filter(|it| *it >= case.min_hip) {
                    let image = selected(plan.images(), runtime, device, case.compress);
                    prop_assert_eq!(image.map(|it| it.wave_size().lanes()), Some(*lanes), "{} on {}", device, runtime);
                    prop_assert!(image.unwrap().serves().contains(target), "{device} on {runtime}");
                }
            }
        }
        let reversed = Case { targets: case.targets.iter().rev().cloned().collect(), ..case };
        prop_assert_eq!(format!("{:?}", reversed.plan(&project).images()), format!("{:?}", plan.images()));
    }
}

#[test]
fn the_generated_select_agrees_with_the_runtime_rules() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let targets =
        "gfx90a:xnack+ gfx942:sramecc-:xnack- gfx1010:xnack- gfx1030 gfx1031 gfx1151 gfx12-generic";
    let groups = "modules.lossy = { sources = [\"k\"], collapse = \"all\", min-hip = \"7.2\" }
        modules.old = { sources = [\"k\"], min-hip = \"6.3\", only = [\"gfx1030\"] }
        modules.packed = { sources = [\"k\"], min-hip = \"7.0\", compress = true, requires = \
                  [\"wmma\"] }";
    project.modules(
        targets,
        &format!("wave-size = {{ gfx1031 = 64, gfx1201 = 64 }}\n{groups}"),
    );
    let output = project
        .write("k/a.hip", "__global__ void a() {}")
        .builder()
        .try_compile()
        .unwrap();

    let devices: Vec<_> = Processor::all()
        .iter()
        .flat_map(|it| (0..4).flat_map(|stated| ids(it, stated)))
        .collect();
    let names: Vec<_> = devices.iter().map(ToString::to_string).collect();
    let (mut body, mut expected) = (String::new(), String::new());
    for group in output.plan().groups() {
        let _ = writeln!(
            body,
            "for device in DEVICES {{ show(device, {}::A.select(device).ok()); }}",
            group.name()
        );
        for device in &devices {
            let image = selected(
                group.sources()[0].images(),
                group.min_hip(),
                device,
                group.name() == "packed",
            );
            let image = image.map(|it| (it.target().to_string(), it.wave_size().lanes()));
            let _ = writeln!(expected, "{device} {image:?}");
        }
    }
    let program = format!(
        "include!(\"hip_build.rs\");
        const DEVICES: &[&str] = &{names:?};
        fn show(device: &str, image: Option<&hip_build_types::Image>) {{
            println!(\"{{device}} {{:?}}\", image.map(|it| (it.target(), it.wave_size())));
        }}
        fn main() {{ {body} }}"
    );
    std::fs::write(project.beside("out/main.rs"), program).unwrap();
    run(Command::new("rustc")
        .args(["--edition=2021", "-o"])
        .args([project.beside("main"), project.beside("out/main.rs")]));
    let answers = run(&mut Command::new(project.beside("main")));
    assert_eq!(answers.lines().count(), expected.lines().count());
    for (answer, expected) in answers.lines().zip(expected.lines()) {
        assert_eq!(answer, expected);
    }
}
