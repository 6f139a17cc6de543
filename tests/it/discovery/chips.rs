//! Chips that a part of the toolchain, or our table, does not know.

use super::small;
use crate::support::samples::has_bytes;
use crate::support::shell::{script, wrap_compiler};
use crate::support::toolchains;

#[test]
fn the_part_that_lacks_a_chip_is_named_and_nothing_is_built() {
    for (toolchain, chip, said) in [
        (
            toolchains::clang19_builtin(),
            "gfx1153",
            ["clang version 19", "does not know gfx1153"],
        ),
        (
            toolchains::hipcc52(),
            "gfx1100",
            ["the device libraries in", "lack gfx1100"],
        ),
        (
            toolchains::clang22_hip64(),
            "gfx1250",
            ["the device libraries in", "lack gfx1250"],
        ),
    ] {
        let project = small(&need!(toolchain));
        project
            .build(&["--targets", &format!("gfx90a {chip}")])
            .says(1, &said);
        assert!(project.outputs().is_empty());
    }
}

#[test]
fn a_chip_that_nobody_knows_gets_the_nearest_name() {
    let project = small(&need!(toolchains::clang22_builtin()));
    project.build(&["--targets", "gfx1209"]).says(
        2,
        &["does not know gfx1209", "neither does", "did you mean"],
    );
}

/// No released clang knows a chip that the table lacks, so this one sells gfx1100 under a new name
/// and number.
const NEWER_COMPILER: &str = r#"
case "$*" in *--print-supported-cpus*) echo gfx1190;; *=gfx1190*)
    for word; do
        shift
        [ "$last" = -o ] && output=$word
        [ "$word" = --offload-arch=gfx1190 ] && word=--offload-arch=gfx1100
        last=$word
        set -- "$@" "$word"
    done
    "$real" "$@" || exit
    LC_ALL=C sed -i s/gfx1100/gfx1190/g "$output"
    printf '\176' | dd of="$output" bs=1 seek=48 conv=notrunc status=none
    exit
esac"#;

#[test]
fn a_chip_that_only_the_compiler_knows_is_built_as_it_is() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = small(&toolchain);
    wrap_compiler(&mut project, &toolchain, NEWER_COMPILER);
    project.write(
        "k/b.hip",
        "static_assert(HIPBUILD_WAVE_SIZE == 32 && HIPBUILD_HAS_WMMA && !HIPBUILD_HAS_MFMA);",
    );
    let report = project.build(&["--targets", "gfx1190"]).json();
    assert_eq!(report["groups"][0]["images"][0]["wave_size"], 32);
    let bytes = project.output("k/a.hipfb");
    let bundle = hip_build::bundle::Bundle::parse(&bytes).unwrap();
    assert_eq!(
        bundle
            .entries()
            .filter_map(|it| Some(it.target()?.to_string()))
            .collect::<Vec<_>>(),
        ["gfx1190"]
    );
}

#[test]
fn native_is_what_amdgpu_arch_finds_and_never_a_guess() {
    need!(toolchains::machine_without_gpu());
    let mut project = small(&need!(toolchains::clang22_builtin()));
    let tool = script(&project.beside("bin/amdgpu-arch"), "echo gfx1100");
    project.set("PATH", tool.parent().unwrap());
    assert_eq!(
        project.build(&["--targets", "native"]).compiled(),
        ["k/a.hip gfx1100"]
    );
    script(&tool, "");
    project
        .build(&["--targets", "native"])
        .says(2, &["there is no GPU", "HIPBUILD_TARGETS"]);
}

#[test]
fn native_takes_only_the_amd_chips_that_offload_arch_prints() {
    need!(toolchains::machine_without_gpu());
    let mut project = small(&need!(toolchains::clang22_builtin()));
    let lines = "printf '%s\\n' gfx1100 gfx11-generic sm_80 gfx90a";
    let tool = script(&project.beside("bin/offload-arch"), lines);
    project.set("PATH", tool.parent().unwrap());
    assert_eq!(
        project.build(&["--targets", "native"]).compiled(),
        ["k/a.hip gfx1100", "k/a.hip gfx90a"]
    );
    script(&tool, "echo gfx-nonsense");
    let parts = ["offload-arch", "gfx-nonsense", "HIPBUILD_TARGETS"];
    project.build(&["--targets", "native"]).says(2, &parts);
}

#[test]
fn the_members_of_a_narrowed_generic_count_in_the_choice_of_a_compiler() {
    let mut project = small(&need!(toolchains::clang22_builtin()));
    let root = project.beside("rocm");
    script(
        &root.join("bin/clang"),
        &format!(
            "exec '{}' \"$@\"",
            need!(toolchains::program("clang-19")).display()
        ),
    );
    project.unset("HIPBUILD_COMPILER").set("ROCM_PATH", root);
    // The installation's own clang comes first, and lacks only the second of these chips.
    for (chip, is_by_own_clang) in [("gfx1100", true), ("gfx1153", false)] {
        project.modules("gfx11-generic", &format!("modules.k.only = '{chip}'"));
        assert_eq!(project.build(&[]).compiled(), [format!("k/a.hip {chip}")]);
        assert_eq!(
            has_bytes(&project.output("k/a.hipfb"), "clang version 19"),
            is_by_own_clang,
            "{chip}"
        );
    }
}
