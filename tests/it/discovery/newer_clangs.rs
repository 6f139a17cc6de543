//! A HIP without a compiler of its own, on a machine with several clangs.

use std::os::unix::fs::symlink;

use crate::support::project::{Project, kernel};
use crate::support::report::{assert_warns_once, warnings};
use crate::support::samples::has_bytes;
use crate::support::toolchains::{self, Toolchain};

fn with_half_numbers(toolchain: &Toolchain) -> Project {
    let project = Project::new(toolchain);
    project.write("k/a.hip", kernel("a") + "#include <hip/hip_fp16.h>\n");
    project.modules("gfx90a", "");
    project
}

#[test]
fn the_clang_of_the_device_libraries_is_taken_and_not_the_newest() {
    let mut project = with_half_numbers(&need!(toolchains::clang22_hip7()));
    let bin = project.beside("bin");
    std::fs::create_dir(&bin).unwrap();
    for version in [22, 23, 24] {
        symlink(
            need!(toolchains::clang(version)),
            bin.join(format!("clang-{version}")),
        )
        .unwrap();
    }
    project.unset("HIPBUILD_COMPILER").set("PATH", bin);
    project.build(&[]).says(0, &[]);
    assert!(has_bytes(&project.output("k/a.hipfb"), "clang version 22"));
    assert_eq!(warnings(&project.run(&["doctor", "--json"])), [""; 0]);
}

#[test]
fn a_named_clang_that_is_too_new_is_explained() {
    let project = with_half_numbers(&need!(toolchains::clang24_hip7()));
    let parts = [
        "newer than the installed HIP",
        "hip_fp16.h",
        "HIPBUILD_COMPILER",
    ];
    assert_warns_once(&project.run(&["doctor", "--json"]), &parts);
    project.build(&[]).says(1, &parts);
}
