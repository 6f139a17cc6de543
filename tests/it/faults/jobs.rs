//! Jobs that must not run at once, and builds that do.

use std::process::Command;

use super::{BUILD, pair, set_number, start};
use crate::support::shell::wrap_compiler;
use crate::support::{run, toolchains};

#[test]
fn one_job_means_one_compiler_at_a_time() {
    let toolchain = need!(toolchains::clang22_builtin());
    let alone =
        r#"mkdir "$top/busy" || exit 9; "$real" "$@"; status=$?; rmdir "$top/busy"; exit $status"#;
    for way in [
        "-j1",
        "HIPBUILD_JOBS",
        "NUM_JOBS",
        "a jobserver without tokens",
    ] {
        let mut project = pair(&toolchain);
        wrap_compiler(&mut project, &toolchain, alone);
        if way.ends_with("JOBS") {
            project.set(way, "1");
        } else {
            project.set("NUM_JOBS", "4");
        }
        if way.contains("jobserver") {
            let pipe = project.beside("tokens");
            run(Command::new("mkfifo").arg(&pipe));
            project.set(
                "CARGO_MAKEFLAGS",
                format!("-j --jobserver-auth=fifo:{}", pipe.display()),
            );
        }
        assert_eq!(
            project
                .build(if way == "-j1" { &["-j1"] } else { &[] })
                .compiled()
                .len(),
            2,
            "{way}"
        );
    }
}

#[test]
fn builds_in_one_directory_take_turns() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    let targets = ["gfx90a", "gfx942", "gfx1100"];
    let builds =
        targets.map(|target| start(&project, &[&BUILD[..], &["--targets", target]].concat()));
    for mut build in builds {
        assert!(build.wait().unwrap().success());
    }
    let left = project.outputs();
    let is_left = |target| {
        assert_eq!(project.build(&["--targets", target]).compiled(), [""; 0]);
        project.outputs() == left
    };
    assert_eq!(
        targets.map(is_left).iter().filter(|it| **it).count(),
        1,
        "the outputs are all of one build"
    );
}

#[test]
fn builds_on_one_cache_get_their_own_results() {
    let toolchain = need!(toolchains::clang22_builtin());
    let (cache, alone) = (tempfile::tempdir().unwrap(), pair(&toolchain));
    let projects = [0, 1, 0, 1].map(|number| {
        let mut project = pair(&toolchain);
        set_number(project.set("HIPBUILD_CACHE_DIR", cache.path()), number, 0);
        project
    });
    for mut build in projects.each_ref().map(|project| start(project, &BUILD)) {
        assert!(build.wait().unwrap().success());
    }
    for number in [0, 1] {
        set_number(&alone, number, 0);
        alone.build(&[]).says(0, &[]);
        assert!(
            projects[number].outputs() == alone.outputs()
                && projects[number + 2].outputs() == alone.outputs()
        );
    }
}
