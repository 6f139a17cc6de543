//! `verify`.

use expect_test::expect;

use super::hip_build;
use crate::bundle::files::{Directory, HOST, bundle, compressed, id, image, plain};

/// What clang needs declared before it compiles a kernel's host side.
const LAUNCH: &str = "struct dim3 { int x, y, z; };
    int hipLaunchKernel(void*, dim3, dim3, void**, unsigned long, void*);";

/// The images that serve one GPU from a file of one bundle, or `NO: ` and the reason.
#[track_caller]
fn verdict(file: &[u8], gpu: &str, min_hip: &str) -> String {
    let directory = Directory::new();
    directory.write("file", file);
    let outcome = hip_build(
        directory.path(),
        &format!("verify file --json --targets {gpu} --min-hip {min_hip}"),
    );
    let report = outcome.json();
    let cell = &report["files"][0]["bundles"][0]["gpus"][0];
    assert!(
        cell["ok"] == report["ok"] && outcome.status == i32::from(report["ok"] == false),
        "{outcome:?}"
    );
    let images: Vec<_> = cell["images"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
        .collect();
    cell["reason"]
        .as_str()
        .map_or_else(|| images.join(" "), |reason| format!("NO: {reason}"))
}

#[test]
fn one_bundle_of_many_with_only_gfx906_is_named_by_its_kernels() {
    let directory = Directory::new();
    need!(directory.compile(
        "good.o",
        "clang-22 --offload-arch=gfx906,gfx1100,gfx12-generic"
    ));
    directory.write(
        "stray.hip",
        LAUNCH.to_owned() + "__attribute__((global)) void argmax(float*) {}",
    );
    need!(directory.run(
        "clang-22 --offload-arch=gfx906 -nogpuinc -nogpulib -fhip-new-launch-api -c stray.hip"
    ));
    let link = "ld.lld-22 --allow-multiple-definition --unresolved-symbols=ignore-all -e 0";
    need!(directory.run(&format!("{link} good.o good.o stray.o good.o -o program")));

    let mut outcome = hip_build(
        directory.path(),
        "verify program --targets gfx906,gfx1100,gfx1201",
    );
    let offset = hip_build::bundle::scan(&directory.read("program"))
        .nth(2)
        .unwrap()
        .unwrap()
        .offset();
    outcome.stderr = outcome.stderr.replace(&format!("{offset:#x}"), "OFFSET");
    expect![[r"
        program
          GPU      3 bundles  bundle 3
          gfx906   yes        yes
          gfx1100  yes        NO
          gfx1201  generic    NO
          on HIP   6.4        6.4
        --- stderr
        error: program: bundle 3 at OFFSET in .hip_fatbin (kernels argmax(float*)) has [gfx906] and fails for
          gfx1100: no image for gfx1100
          gfx1201: no image for gfx1201
        note: nothing states `min-hip`, so HIP 6.4 was assumed; --min-hip names another release
        error: 1 of 1 file failed the check for HIP 6.4
        --- status 1
    "]]
    .assert_eq(&outcome.transcript());
    expect![[r"
        good.o
          GPU      bundle 1
          gfx1200  generic
          gfx1201  generic
          on HIP   7.0
        Verified 1 file for 2 targets on HIP 7.0
        --- stderr
        --- status 0
    "]]
    .assert_eq(
        &hip_build(
            directory.path(),
            "verify good.o --targets gfx120X-all --min-hip 7.0",
        )
        .transcript(),
    );
}

#[test]
fn many_bundles_that_fail_alike_are_summed_up() {
    let directory = Directory::new();
    let one = need!(bundle(&["gfx906"]));
    let mut library = Vec::new();
    for _ in 0..140 {
        library.extend(&one);
        library.resize(library.len().next_multiple_of(4096), 0);
    }
    directory.write("library", library);
    let line = "verify library --targets gfx906,gfx1100 --min-hip 6.4";
    let outcome = hip_build(directory.path(), line);
    assert_eq!(outcome.status, 1);
    assert!(
        outcome
            .stderr
            .contains("the same goes for 137 more bundles"),
        "{outcome:?}"
    );
    assert!(outcome.transcript().len() < 2000, "{outcome:?}");
    let report = hip_build(directory.path(), &format!("{line} --json")).json();
    assert_eq!(report["files"][0]["bundles"].as_array().unwrap().len(), 140);
}

#[test]
fn wildcards_that_no_shell_has_expanded_name_the_files() {
    let directory = Directory::new();
    for name in ["a.hipfb", "b.hipfb", "[b].hipfb"] {
        directory.write(name, need!(bundle(&["gfx906"])));
    }
    for (pattern, files) in [("*.hipfb", 3), ("?.hipfb", 2), ("[b].hipfb", 1)] {
        for command in ["verify --targets gfx906", "inspect"] {
            let report = hip_build(directory.path(), &format!("{command} --json {pattern}")).json();
            assert_eq!(
                report["files"].as_array().unwrap().len(),
                files,
                "{pattern}"
            );
        }
    }
    let outcome = hip_build(directory.path(), "verify --targets gfx906 *.none");
    assert!(
        outcome.status == 2 && outcome.stderr.contains("*.none"),
        "{outcome:?}"
    );
}

#[test]
fn a_file_without_bundles_fails_and_a_damaged_one_is_bad_input() {
    let directory = Directory::new();
    let good = need!(bundle(&["gfx1100"]));
    directory.write("good", &good);
    directory.write("cut", [&good[..], &good[..200]].concat());
    directory.write("none.a", "!<arch>\n");
    let outcome = hip_build(directory.path(), "verify good none.a --targets gfx1100");
    assert!(
        outcome.status == 1 && outcome.stderr.contains("none.a has no device code"),
        "{outcome:?}"
    );
    let outcome = hip_build(directory.path(), "verify cut --targets gfx1100 --json");
    assert!(
        outcome.status == 2
            && outcome.json()["ok"] == false
            && outcome.stderr.contains("at offset"),
        "{outcome:?}"
    );
}

#[test]
fn generics_follow_the_runtimes_release_and_the_entry_order() {
    let file = need!(bundle(&["gfx11-generic", "gfx1100"]));
    assert_eq!(verdict(&file, "gfx1100", "6.3"), "gfx1100");
    assert_eq!(verdict(&file, "gfx1100", "6.4"), "gfx11-generic");
    assert_eq!(verdict(&file, "gfx1100", "7.2"), "gfx1100");
    assert_eq!(
        verdict(&file, "gfx1101", "6.3"),
        "NO: HIP 6.3 does not load gfx11-generic for gfx1101"
    );
    assert_eq!(
        verdict(&file, "gfx1152", "6.4"),
        "NO: HIP 6.4 does not load gfx11-generic for gfx1152"
    );
    assert_eq!(verdict(&file, "gfx1152", "7.2"), "gfx11-generic");
    assert_eq!(
        verdict(&file, "gfx11-generic", "7.2"),
        "gfx1100 gfx11-generic"
    );
    assert_eq!(
        verdict(&need!(bundle(&["gfx1100"])), "gfx11-generic", "7.2"),
        "NO: no image for gfx1101"
    );
}

#[test]
fn an_open_setting_must_be_served_both_ways() {
    let one = need!(bundle(&["gfx90a:xnack-"]));
    assert_eq!(
        verdict(&one, "gfx90a:sramecc+:xnack-", "6.4"),
        "gfx90a:xnack-"
    );
    assert_eq!(
        verdict(&one, "gfx90a", "6.4"),
        "NO: no image for gfx90a:xnack+"
    );
    assert_eq!(
        verdict(
            &need!(bundle(&["gfx90a:xnack+", "gfx90a:xnack-"])),
            "gfx90a",
            "6.4"
        ),
        "gfx90a:xnack- gfx90a:xnack+"
    );
}

#[test]
fn compression_and_code_object_versions_need_their_runtimes() {
    let file = need!(bundle(&["gfx1100", "gfx12-generic"]));
    let [v1, v2, v3] = [1, 2, 3].map(|version| compressed(&file, version, 1));
    assert_eq!(
        verdict(&v1, "gfx1100", "7.2"),
        "NO: HIP misreads the length of compression version 1"
    );
    assert_eq!(
        verdict(&v2, "gfx1100", "6.1"),
        "NO: compression needs HIP 6.2"
    );
    assert_eq!(verdict(&v2, "gfx1100", "6.2"), "gfx1100");
    assert_eq!(
        verdict(&v2, "gfx1201", "6.4"),
        "NO: gfx12-generic in a compressed bundle needs HIP 7.0"
    );
    assert_eq!(
        verdict(&v3, "gfx1100", "6.4"),
        "NO: compression version 3 needs HIP 7.0"
    );
    assert_eq!(verdict(&v3, "gfx1201", "7.0"), "gfx12-generic");
    assert_eq!(
        verdict(&file, "gfx1100", "6.1"),
        "NO: code object version 6 needs HIP 6.2"
    );
    assert_eq!(
        verdict(
            &need!(image("gfx1100 -mcode-object-version=5")),
            "gfx1100",
            "6.1"
        ),
        "gfx1100"
    );

    let short_host = plain(&[
        ("host-x86_64-unknown-linux".to_owned(), vec![]),
        (id("gfx1100"), need!(image("gfx1100"))),
    ]);
    assert_eq!(verdict(&short_host, "gfx1100", "6.4"), "gfx1100");
    assert!(verdict(&compressed(&short_host, 2, 1), "gfx1100", "6.4").contains("host triple"));
}

#[test]
fn ids_and_table_sizes_are_judged_as_comgr_judges_them() {
    let runtime = need!(crate::support::toolchains::runtime());
    let code = need!(image("gfx1100"));
    let triples = [
        "hipv4-amdgcn-amd-amdhsa-",
        "hip-amdgcn-amd-amdhsa-",
        "hipv4-amdgcn-amd-amdhsa-unknown",
        "hipv4-amdgpu11.00-amd-amdhsa-",
    ];
    let mut cases: Vec<_> = triples
        .iter()
        .map(|triple| plain(&[(HOST, &[][..]), (&format!("{triple}-gfx1100"), &code)]))
        .collect();
    cases.extend(cases.clone().iter().map(|file| compressed(file, 2, 1)));
    let mut crowded = vec![(id("gfx1100"), code)];
    crowded.extend((0..80).map(|index| (id(&format!("gfx14{index:02}")), vec![0])));
    crowded.reverse();
    cases.push(plain(&crowded));

    let found: Vec<_> = cases
        .iter()
        .map(|file| crate::support::comgr::lookup(&runtime, file, "gfx1100").is_some())
        .collect();
    assert_eq!(
        cases
            .iter()
            .map(|file| verdict(file, "gfx1100", "6.3") == "gfx1100")
            .collect::<Vec<_>>(),
        found
    );
    assert!(found.contains(&true) && found.contains(&false));
}

#[test]
fn the_chosen_entry_must_hold_code_for_the_gpu() {
    let wrong = plain(&[(id("gfx1030"), need!(image("gfx1100")))]);
    assert!(verdict(&wrong, "gfx1030", "6.4").ends_with("gfx1030` holds code for gfx1100"));
    assert_eq!(
        verdict(&wrong, "gfx1100", "6.4"),
        "NO: no image for gfx1100"
    );
    let narrower = plain(&[(id("gfx90a"), need!(image("gfx90a:xnack-")))]);
    assert!(verdict(&narrower, "gfx90a", "6.4").ends_with("holds code for gfx90a:xnack-"));
    assert!(
        verdict(&plain(&[(id("gfx1030"), b"BC\xc0\xde")]), "gfx1030", "6.4")
            .ends_with("no linked code object")
    );
}

#[test]
fn spirv_is_a_last_resort_and_rdc_code_counts_by_its_targets() {
    let spirv = (
        "hipv4-spirv64-amd-amdhsa--amdgcnspirv".to_owned(),
        b"\x03\x02\x23\x07".to_vec(),
    );
    let file = plain(&[spirv, (id("gfx1100"), need!(image("gfx1100")))]);
    assert_eq!(verdict(&file, "gfx1100", "6.4"), "gfx1100");
    assert_eq!(
        verdict(&file, "gfx942", "7.2"),
        "NO: no image for gfx942, only SPIR-V; give --spirv if your users' runtimes can compile that"
    );
    assert_eq!(verdict(&file, "gfx942 --spirv", "6.4"), "amdgcnspirv");
    assert_eq!(
        verdict(&file, "gfx942 --spirv", "6.3"),
        "NO: no image for gfx942"
    );
    assert_eq!(
        verdict(&compressed(&file, 2, 1), "gfx942 --spirv", "6.4"),
        "NO: no image for gfx942"
    );

    let rdc = need!(Directory::new().compile("a.o", "clang-22 -fgpu-rdc --offload-arch=gfx906"));
    assert_eq!(verdict(&rdc, "gfx906", "6.4"), "gfx906");
    assert_eq!(verdict(&rdc, "gfx942", "6.4"), "NO: no image for gfx942");
}

#[test]
fn a_windows_file_is_held_to_the_windows_loader() {
    let line = "clang-22 --target=x86_64-pc-windows-msvc --offload-arch=gfx12-generic";
    let object = need!(Directory::new().compile("a.obj", line));
    assert_eq!(
        verdict(&object, "gfx1201", "7.2"),
        "NO: HIP 7.2 on Windows does not load gfx12-generic for gfx1201"
    );
}
