//! Warnings that must not get lost on their way from the compiler or the linker.

use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::samples::library;
use crate::support::toolchains;

/// So much shared memory that the occupancy asked for cannot be had. Only the code generator can
/// tell.
const TOO_MUCH_SHARED_MEMORY: &str = "
    __attribute__((amdgpu_waves_per_eu(8, 8), amdgpu_flat_work_group_size(1, 64))) __global__ void \
                                      look(int* p) {
      __attribute__((shared)) int table[16000];
      table[p[2]] = *p;
      *p = table[p[1]];
    }";

#[test]
fn a_warning_of_the_device_link_is_shown_from_the_cache_too() {
    let project = need!(library(
        "gfx942",
        "libraries.ops.rdc = true",
        TOO_MUCH_SHARED_MEMORY
    ));
    assert_warns_once(
        &project.build(&[]),
        &["failed to meet occupancy target", "look"],
    );

    let cached = project.build(&[]);
    assert_eq!(cached.compiled(), [""; 0]);
    assert_warns_once(&cached, &["failed to meet occupancy target", "look"]);
}

#[test]
fn a_device_link_with_nothing_to_say_adds_no_warning() {
    let source = TOO_MUCH_SHARED_MEMORY.replace("16000", "16");
    assert_eq!(
        warnings(&need!(library("gfx942", "libraries.ops.rdc = true", &source)).build(&[])),
        [""; 0]
    );
}

#[test]
fn a_message_that_looks_like_clangs_count_of_warnings_is_shown() {
    for (directory, text) in [
        ("2d", "this table is generated"),
        ("1 warning generated", "of any kind"),
        ("3", "2 warnings generated when compiling for gfx90a."),
    ] {
        let project = Project::new(&need!(toolchains::clang22_builtin()));
        project.manifest(&format!(
            "targets = 'gfx90a'\nmodules.k.sources = ['{directory}']"
        ));
        let source = format!("{directory}/a.hip");
        let build = project
            .write(&source, format!("#warning {text}\n"))
            .build(&[]);
        assert_warns_once(&build, &[&format!("{source}:1:2: warning: {text}")]);
        assert!(
            !build.stderr.contains("1 warning generated when"),
            "{}",
            build.stderr
        );

        project
            .write(&source, format!("#error {text}\n"))
            .build(&[])
            .says(1, &[&format!("error: {text}")]);
    }
}
