//! Flags that we know keep the shortcuts, and any other flag takes the plain route.

use std::path::PathBuf;

use crate::support::images::targets_of;
use crate::support::project::Project;
use crate::support::report::{
    assert_notes, assert_took_no_shortcut, assert_took_shortcuts, jobs, warnings,
};
use crate::support::samples::{FIRST, has_number, library, module, storing};
use crate::support::toolchains;

/// Clang takes this flag, and our table has no reason ever to list it.
const UNKNOWN: &str = "-fno-elide-type";

/// The fewest sources that share both a precompiled header and the direct front end.
fn three_sources(flags: &str) -> Option<Project> {
    let mut project = Project::new(&toolchains::clang22_hip7()?);
    project
        .set("HIPBUILD_JOBS", "2")
        .modules("gfx1030", &format!("flags = '{flags}'"));
    project.write("inc/value.h", format!("#define VALUE {FIRST}\n"));
    for name in ["a", "b", "c"] {
        project.write(
            &format!("k/{name}.hip"),
            format!("#include <value.h>\n{}", storing("VALUE * SCALE")),
        );
    }
    Some(project)
}

#[test]
fn the_flags_of_real_projects_keep_every_shortcut() {
    let flags = "-O3 -std=c++20 -ffast-math -fno-finite-math-only -ffp-contract=fast \
                 -munsafe-fp-atomics -fgpu-flush-denormals-to-zero -mllvm \
                 -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false -Wall -Wextra \
                 -Wno-unused-result -Werror -DSCALE=1 -D NDEBUG -UDEBUG -Iinc -fPIC -fno-gpu-rdc";
    let project = need!(three_sources(flags));
    let build = project.build(&["-v"]);
    assert_took_shortcuts(&build, 3);
    assert_eq!(targets_of(&build.json(), "a"), "gfx10-3-generic");
    assert!(!build.stderr.contains("note: "), "{}", build.stderr);
    assert_eq!(warnings(&build), [""; 0]);
    assert!(has_number(&project.output("k/a.hipfb"), FIRST));
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
}

#[test]
fn one_unknown_flag_turns_them_all_off_and_a_note_names_it() {
    let project = need!(three_sources(&format!("-DSCALE=1 -Iinc {UNKNOWN}")));
    let build = project.build(&["-v"]);
    assert_took_no_shortcut(&build, 3);
    assert_eq!(targets_of(&build.json(), "a"), "gfx1030");
    assert_notes(&build, &format!("note: the flag `{UNKNOWN}` in "));
    assert_notes(
        &build,
        ", which hip-build does not know, turns off generic targets, precompiled headers, the \
         direct",
    );
    assert!(has_number(&project.output("k/a.hipfb"), FIRST));
}

#[test]
fn it_counts_wherever_it_is_given() {
    for (variable, named) in [
        (UNKNOWN, UNKNOWN),
        ("@more.rsp", UNKNOWN),
        ("--config=./more.cfg", UNKNOWN),
        ("-Xarch_device -fno-elide-type", UNKNOWN),
        ("-Xclang -fno-validate-pch", "-fno-validate-pch"),
    ] {
        let mut project = need!(module("gfx1030", "", &storing(1)));
        project
            .set("HIPBUILD_FLAGS", variable)
            .write("more.rsp", UNKNOWN)
            .write("more.cfg", UNKNOWN);
        project
            .write("k/b.hip", storing(2))
            .write("k/c.hip", storing(3));
        let build = project.build(&["-v"]);
        assert_took_no_shortcut(&build, 3);
        assert_eq!(targets_of(&build.json(), "a"), "gfx1030", "{variable}");
        assert_notes(&build, named);

        // The flag may name a file, so the results are not cached. Only `-v` speaks of that.
        let again = project.build(&[]);
        assert_took_no_shortcut(&again, 3);
        assert!(!again.stderr.contains("note: "), "{}", again.stderr);
    }
}

#[test]
fn it_costs_only_the_group_that_has_it() {
    let odd_group = format!("modules.odd = {{ sources = 'odd', flags = '{UNKNOWN}' }}");
    let project = need!(module("gfx1030", &odd_group, &storing(1)));
    project
        .write("k/b.hip", storing(2))
        .write("k/c.hip", storing(3))
        .write("odd/d.hip", storing(4));
    let build = project.build(&[]);
    assert_eq!(jobs(&build).len(), 4);
    for job in jobs(&build) {
        let expected = if job["source"] == "odd/d.hip" {
            ["driver", "gfx1030"]
        } else {
            ["frontend", "gfx10-3-generic"]
        };
        assert_eq!([&job["route"], &job["target"]], expected);
    }
    assert_eq!(project.build(&[]).compiled(), ["odd/d.hip gfx1030"]);
}

/// The directory of the device libraries that go with these sources.
fn device_libraries() -> Option<PathBuf> {
    let files = walkdir::WalkDir::new(toolchains::clang22_hip7()?.root?).follow_links(true);
    let ocml = files
        .into_iter()
        .flatten()
        .find(|file| file.file_name() == "ocml.bc")
        .unwrap();
    Some(ocml.path().parent()?.to_owned())
}

#[test]
fn flags_that_repeat_our_own_keep_every_shortcut() {
    let libraries = need!(device_libraries());
    let project = need!(three_sources(&format!(
        "-DSCALE=1 -Iinc -x hip --hip-device-lib-path={}",
        libraries.display()
    )));
    let build = project.build(&["-v"]);
    assert_took_shortcuts(&build, 3);
    assert_eq!(targets_of(&build.json(), "a"), "gfx10-3-generic");
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
}

#[test]
fn results_with_other_device_libraries_are_not_cached() {
    let project = need!(library(
        "gfx1030",
        "flags = '--hip-device-lib-path=bitcode'",
        &storing(1)
    ));
    for file in std::fs::read_dir(need!(device_libraries()))
        .unwrap()
        .flatten()
    {
        project.write(
            &format!("bitcode/{}", file.file_name().to_str().unwrap()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    assert_eq!(targets_of(&project.build(&[]).json(), "a"), "gfx1030");
    project
        .write("bitcode/ocml.bc", "damaged")
        .build(&[])
        .says(1, &["ocml.bc"]);
}
