//! `verify` in a package, and the file commands on what we build ourselves.

use serde_json::{Value, json};

use crate::support::cargo::{cargo, lock_file};
use crate::support::project::{Project, Run, kernel};
use crate::support::toolchains::clang22_builtin;
use crate::support::{repository, run};

const GROUPS: &str = "modules.matrix = { sources = ['m'], requires = ['mfma'] }
modules.extra = { sources = ['x'], only = ['gfx1100'], required-features = ['x'] }
[features]
x = []";

/// A package with a group for all GPUs and two for one each, built with all features.
fn built() -> Option<Project> {
    let project = Project::new(&clang22_builtin()?);
    project
        .modules("gfx90a gfx1100", GROUPS)
        .write("k/all.hip", kernel("all"))
        .write("x/x.hip", kernel("extra"));
    project.write(
        "m/gemm.h",
        "namespace n { template <int N> __global__ void gemm(int* p) { *p = N; } }",
    );
    project.write(
        "m/gemm.hip",
        "#include \"gemm.h\"\ntemplate __global__ void n::gemm<2>(int*);\n// __global__ all()",
    );
    project.write(
        "m/made.hip",
        "#define MAKE(n) __global__ void made_##n() {}\nMAKE(1)",
    );
    project.build(&["--all-features"]).says(0, &[]);
    Some(project)
}

/// Verifies a copy of an output, far from the directory in which it was built.
fn verify_copy(project: &Project, name: &str, flags: &[&str]) -> Run {
    project.write("dist/bin/file", project.output(name));
    project.run(&[&["verify", "--json", "dist/bin/file"], flags].concat())
}

fn groups(run: &Run) -> Value {
    run.json()["files"][0]["bundles"][0]["groups"].clone()
}

#[test]
fn a_bundle_is_held_to_its_group_and_a_stranger_to_all_targets() {
    let project = need!(built());
    assert_eq!(
        groups(&verify_copy(&project, "k/all.hipfb", &[])),
        json!(["k"])
    );
    assert_eq!(
        groups(&verify_copy(&project, "matrix/gemm.hipfb", &[])),
        json!(["matrix"])
    );
    assert_eq!(
        groups(&verify_copy(&project, "extra/x.hipfb", &["--features=x"])),
        json!(["extra"])
    );
    verify_copy(&project, "extra/x.hipfb", &[]).says(1, &["from no group", "no image for gfx90a"]);
    verify_copy(&project, "matrix/gemm.hipfb", &["--targets=gfx90a,gfx1100"])
        .says(1, &["no image for gfx1100"]);

    // Only its bytes tell where a kernel that a macro makes is from.
    verify_copy(&project, "matrix/made.hipfb", &[])
        .says(1, &["from no group", "no image for gfx1100"]);
    assert_eq!(
        groups(&project.run(&["verify", "--json", "../out/matrix/made.hipfb"])),
        json!(["matrix"])
    );

    project.modules("gfx90a gfx942 gfx1100", GROUPS);
    verify_copy(&project, "matrix/gemm.hipfb", &[])
        .says(1, &["the group `matrix`", "no image for gfx942"]);
    project
        .modules("gfx90a gfx1100", GROUPS)
        .write("k/twin.hip", kernel("gemm"));
    verify_copy(&project, "matrix/gemm.hipfb", &[])
        .says(1, &["`k` or `matrix`", "no image for gfx1100"]);
}

#[test]
fn a_group_that_narrows_a_listed_generic_is_held_to_the_members_that_it_keeps() {
    let project = Project::new(&need!(clang22_builtin()));
    project
        .modules("gfx12-generic", "modules.k.only = 'gfx1201'")
        .write("k/a.hip", kernel("a"));
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx1201"]);
    assert_eq!(
        groups(&verify_copy(&project, "k/a.hipfb", &[])),
        json!(["k"])
    );

    project.modules("gfx12-generic", "modules.k.only = 'gfx1200'");
    verify_copy(&project, "k/a.hipfb", &[]).says(1, &["no image for gfx1200"]);
}

#[test]
fn our_compressed_bundles_are_held_to_their_groups_min_hip() {
    let project = Project::new(&need!(clang22_builtin()));
    let settings =
        "modules.k.min-hip = '7.0'\nmodules.k.compress = true\nmodules.old.sources = ['old']";
    project
        .modules("gfx1201", settings)
        .write("k/a.hip", kernel("a"))
        .write("old/b.hip", kernel("b"));
    project.build(&[]).says(0, &[]);
    let report = project
        .run(&["verify", "--json", "../out/k/a.hipfb", "../out/old/b.hipfb"])
        .json();
    assert_eq!(
        [0, 1].map(|file| &report["files"][file]["bundles"][0]["min_hip"]),
        ["7.0", "6.4"]
    );
    project
        .run(&["verify", "../out/k/a.hipfb", "--min-hip=6.4"])
        .says(1, &["compressed bundle needs HIP 7.0"]);

    let report = project
        .run(&["inspect", "--json", "--kernels", "../out/k/a.hipfb"])
        .json();
    let bundle = &report["files"][0]["bundles"][0];
    assert_eq!(
        (&bundle["compression"], &bundle["warnings"]),
        (&json!({ "version": 2, "method": "zstd" }), &json!([]))
    );
    assert_eq!(
        [
            &bundle["images"][0]["target"],
            &bundle["images"][0]["kernels"][0]["name"]
        ],
        ["gfx12-generic", "a"]
    );
}

#[test]
fn the_demo_program_serves_its_targets_and_no_others() {
    let (toolchain, demo) = (need!(clang22_builtin()), repository().join("examples/demo"));
    let project = Project::bare();
    // The lock file of the examples is made on first use.
    lock_file();
    // `cargo install` copies the program under Cargo's lock, so no other test's build can replace
    // it meanwhile.
    let root = project.write("empty", "").beside("root");
    run(cargo(&demo, Some(&toolchain))
        .args(["install", "--debug", "--locked", "--path", ".", "--root"])
        .arg(&root));
    let verify = [
        "verify",
        "--json",
        "../root/bin/demo",
        "--manifest-path",
        demo.to_str().unwrap(),
    ];
    let report = project.run(&verify).json();
    assert_eq!(report["targets"].as_array().unwrap().len(), 7);
    assert_eq!(
        report["files"][0]["bundles"][1]["groups"],
        json!(["kernels"])
    );
    project
        .run(&[&verify[..], &["--targets=gfx1101"]].concat())
        .says(1, &["reduce_sum", "no image for gfx1101"]);

    let report = project
        .run(&["inspect", "--json", "../root/bin/demo"])
        .json();
    let totals = report["files"][0]["targets"].as_array().unwrap();
    assert!(
        totals.len() == 5 && totals.iter().all(|total| total["images"] == 2),
        "{report}"
    );
}

#[test]
fn without_targets_or_a_package_it_says_what_to_give() {
    let project = Project::bare();
    project
        .write("file", "")
        .run(&["verify", "file"])
        .says(2, &["does not exist", "--targets"]);
    project
        .write("Cargo.toml", "[package]")
        .run(&["verify", "file"])
        .says(2, &["has no `[package.metadata"]);
    project.modules(
        "gfx90a",
        "modules.k.required-features = ['x']\n[features]\nx = []",
    );
    project.run(&["verify", "file"]).says(2, &["--features"]);
}

#[cfg(target_os = "linux")]
#[test]
fn native_is_what_amdgpu_arch_prints() {
    need!(crate::support::toolchains::machine_without_gpu());
    let mut project = need!(built());
    std::fs::create_dir(project.beside("bin")).unwrap();
    // Another process makes the copy: a file that this one has open for writing, even in a fork,
    // cannot be run.
    project.write("../script", "#!/bin/sh\necho gfx1100\n");
    run(std::process::Command::new("install")
        .arg(project.beside("script"))
        .arg(project.beside("bin/amdgpu-arch")));
    project.set("PATH", project.beside("bin"));
    assert_eq!(
        project.run(&["targets", "native", "--json"]).json()["targets"][0]["id"],
        "gfx1100"
    );
    verify_copy(&project, "k/all.hipfb", &["--targets=native"]).says(0, &[]);
    verify_copy(&project, "matrix/gemm.hipfb", &["--targets=native"])
        .says(1, &["no image for gfx1100"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_file_does_not_stay_resident() {
    let project = Project::bare();
    project.write("large", "data");
    std::fs::File::options()
        .write(true)
        .open(project.path("large"))
        .unwrap()
        .set_len(400 << 20)
        .unwrap();
    let mut command = project.command(&["verify", "large", "--targets=gfx90a"]);
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let now = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse::<u64>()
                .ok()
        });
        peak = now.or(peak);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(peak.unwrap() < 200 << 10, "{peak:?} KiB");
}
