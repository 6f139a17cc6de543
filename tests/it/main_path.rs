//! From settings to a fat binary that other people's tools can read.

use std::process::Command;

use hip_build::bundle::CodeObject;

use crate::support::images::{dump, entries, instructions};
use crate::support::project::{Project, kernel};
use crate::support::shell::wrap_compiler;
use crate::support::toolchains::{self, Toolchain, program};
use crate::support::{comgr, run};

const SEVEN: &str = "gfx90a gfx942 gfx1030 gfx1031 gfx1100 gfx1200 gfx1201";
const FIVE: [(&str, u32); 5] = [
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx1100", 32),
    ("gfx10-3-generic", 32),
    ("gfx12-generic", 32),
];

fn check(toolchain: &Toolchain, targets: &str, expected: &[(&str, u32)]) {
    let (bundler, runtime) = (
        need!(program("clang-offload-bundler-22")),
        need!(toolchains::runtime()),
    );
    let project = Project::new(toolchain);
    project.modules(targets, "").write("k/a.hip", kernel("a"));
    let built = project.build(&[]);
    assert_eq!(built.compiled().len(), expected.len());
    assert_eq!(built.json()["warnings"], serde_json::json!([]));

    let bundle = project.output("k/a.hipfb");
    assert!(
        entries(&bundle)
            .iter()
            .map(|it| it.0.as_str())
            .eq(expected.iter().map(|it| it.0))
    );
    let bundler = |args: &[&str]| {
        let mut command = Command::new(&bundler);
        run(command
            .current_dir(project.beside("out"))
            .args(["--type=o", "--input=k/a.hipfb"])
            .args(args))
    };
    let listing = bundler(&["--list"]);
    assert_eq!(listing.lines().count(), expected.len() + 1, "{listing}");
    for (target, lanes) in expected {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        assert!(listing.lines().any(|line| line == id), "{listing}");
        bundler(&[
            "--unbundle",
            &format!("--targets={id}"),
            "--output=extracted",
        ]);
        let image = project.output("extracted");
        assert!(
            comgr::lookup(&runtime, &bundle, target).is_some_and(|found| found == image),
            "{target}"
        );
        let notes = need!(dump(&project, "llvm-readelf-22", &["--notes"], &image));
        assert!(
            notes.contains(&format!(".wavefront_size: {lanes}")) && notes.contains(target),
            "{notes}"
        );
        let code = need!(instructions(&project, &image));
        assert!(
            code.iter()
                .any(|it| it.contains("v_") && it.contains(&format!(", {lanes}"))),
            "the macro: {code:?}"
        );
    }
}

#[test]
fn seven_chips_give_five_images_with_hip_6_4() {
    check(&need!(toolchains::clang22_hip64()), SEVEN, &FIVE);
}

#[test]
fn seven_chips_give_five_images_with_hip_7() {
    check(&need!(toolchains::clang22_hip7()), SEVEN, &FIVE);
}

#[test]
fn seven_chips_give_five_images_with_clang_19_alone() {
    check(&need!(toolchains::clang19_builtin()), SEVEN, &FIVE);
}

#[test]
fn an_old_hipcc_gives_each_chip_its_image() {
    check(
        &need!(toolchains::hipcc52()),
        "gfx90a gfx1030",
        &[("gfx90a", 64), ("gfx1030", 32)],
    );
}

#[test]
fn an_image_that_is_not_as_planned_is_refused() {
    let clang = need!(toolchains::clang22_builtin());
    for (change, fault) in [
        (
            "-mwavefrontsize64",
            "the kernel `a` has wave size 64, not 32",
        ),
        (
            "--no-offload-arch=gfx1100 --offload-arch=gfx1101",
            "its target is gfx1101",
        ),
        (
            "-mcode-object-version=5",
            "its code object version is 5, not 6",
        ),
    ] {
        let mut project = Project::new(&clang);
        wrap_compiler(
            &mut project,
            &clang,
            &format!("case \"$*\" in *a.hip*) set -- \"$@\" {change};; esac"),
        );
        project.modules("gfx1100", "").write("k/a.hip", kernel("a"));
        project
            .build(&[])
            .says(1, &["k/a.hip for gfx1100 is not what was planned", fault]);
        assert!(project.outputs().is_empty());
    }
}

#[test]
fn a_warning_is_shown_once() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .modules("gfx90a gfx1030 gfx1100", "")
        .write("k/shared.h", "#warning mind the gap\n");
    for name in ["a", "b"] {
        project.write(
            &format!("k/{name}.hip"),
            format!("#include \"shared.h\"\n{}", kernel(name)),
        );
    }
    for _fresh_then_cached in 0..2 {
        let built = project.build(&[]);
        assert_eq!(
            built
                .says(0, &["shared.h:1"])
                .stderr
                .matches("warning: mind the gap")
                .count(),
            1
        );
    }
}

#[test]
fn what_the_builtin_headers_lack_is_explained() {
    let project = Project::new(&need!(toolchains::clang19_builtin()));
    project.modules("gfx1030", "");
    for source in [
        "__global__ void a(float* p) { *p = sinf(*p); }",
        "#include <vector>",
        "__global__ void a() { __brkpt(); }",
    ] {
        project
            .write("k/a.hip", source)
            .build(&[])
            .says(1, &["k/a.hip:1", "built-in headers", "headers = \"hip\""]);
    }
}

#[test]
fn compressed_bundles_unpack_and_are_no_larger_than_clangs() {
    let (clang, runtime) = (
        need!(toolchains::clang22_builtin()),
        need!(toolchains::runtime()),
    );
    let project = Project::new(&clang);
    let source = "extern \"C\" __attribute__((global)) void a(float* p, int n) { while (n--) p[n] \
                  *= p[n / 3]; }";
    project
        .write("k/a.hip", source)
        .modules(SEVEN, "min-hip = \"7.0\"")
        .build(&[])
        .json();
    let plain = entries(&project.output("k/a.hipfb"));
    project
        .modules(SEVEN, "min-hip = \"7.0\"\ncompress = true")
        .build(&[])
        .json();
    let packed = project.output("k/a.hipfb");
    assert!(packed.starts_with(b"CCOB\x02\x00\x01\x00"));
    assert_eq!(plain.len(), 5);
    assert!(entries(&packed) == plain);
    // This comgr is older than HIP 7.0, from which a compressed bundle's generics are found.
    for (target, image) in plain.into_iter().filter(|it| !it.0.ends_with("generic")) {
        assert!(
            comgr::lookup(&runtime, &packed, &target) == Some(image),
            "{target}"
        );
    }

    let mut command = Command::new(&clang.compiler);
    command
        .current_dir(project.path(""))
        .args(clang.clang_args());
    command.args(
        SEVEN
            .split(' ')
            .map(|chip| format!("--offload-arch={chip}")),
    );
    run(command.args([
        "-O3",
        "--cuda-device-only",
        "--offload-compress",
        "-c",
        "k/a.hip",
        "-o",
        "../out/clang",
    ]));
    let theirs = project.output("clang").len();
    assert!(
        packed.len() <= theirs,
        "{} bytes against {theirs}",
        packed.len()
    );
    project.build(&["--collapse", "none"]).json();
    let exact = project.output("k/a.hipfb").len();
    assert!(exact <= theirs, "{exact} bytes against {theirs}");
}

#[test]
fn a_spill_on_one_gpu_breaks_the_budget() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let source = "constexpr int count = HIPBUILD_WAVE_SIZE == 64 ? 96 : 4;
        __global__ __attribute__((amdgpu_num_vgpr(32))) void hoard(volatile float* p) {
          float kept[count];
          _Pragma(\"unroll\") for (int i = 0; i < count; ++i) kept[i] = p[i];
          _Pragma(\"unroll\") for (int i = 0; i < count; ++i) p[i] = kept[count - 1 - i];
        }";
    project
        .write("k/a.hip", source)
        .modules("gfx906 gfx1100", "")
        .build(&[])
        .json();
    let spills = CodeObject::parse(&entries(&project.output("k/a.hipfb"))[0].1)
        .unwrap()
        .kernels()[0]
        .spills();
    assert!(spills > 0);

    let refused = project
        .modules("gfx906 gfx1100", "budget = { spills = 0 }")
        .build(&[]);
    refused.says(
        1,
        &[
            "`hoard`",
            "k/a.hip",
            &format!("on gfx906: spills is {spills}, and the limit is 0"),
        ],
    );
    assert!(!refused.stderr.contains("on gfx1100"));
    project
        .modules(
            "gfx906 gfx1100",
            &format!("budget = {{ spills = {spills} }}"),
        )
        .build(&[])
        .json();
    let refused = project.modules(
        "gfx906",
        "budget = { vgprs = 8, sgprs = 1, scratch-bytes = 0, lds-bytes = 0 }",
    );
    let refused = refused.build(&[]);
    assert!(
        !refused
            .says(1, &["vgprs is", "sgprs is", "scratch-bytes is"])
            .stderr
            .contains("lds-bytes is")
    );
}
