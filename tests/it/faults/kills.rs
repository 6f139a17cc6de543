//! A build that is killed.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Instant;

use super::hold::start_and_hold_at;
use super::{
    BUILD, EDITIONS_OF_ONE_IR, assert_no_child_stays, pair, set_number, start, trio, wait_until,
};
use crate::support::project::Project;
use crate::support::report::assert_took_shortcuts;
use crate::support::shell::wrap_compiler;
use crate::support::{run, toolchains};

/// Signals the build alone, and tells whether that is what ended it.
fn kill(mut build: Child, signal: &str) -> bool {
    run(Command::new("/bin/sh").args(["-c", &format!("kill -s {signal} {}", build.id())]));
    let status = build.wait().unwrap();
    assert!(status.success() || status.signal().is_some(), "{status}");
    !status.success()
}

/// Asserts that no output is missing, and that each is that of one of the `right` builds.
#[track_caller]
fn assert_outputs_are_whole(project: &Project, right: &[BTreeMap<PathBuf, Vec<u8>>], round: usize) {
    let left = project.outputs();
    assert!(
        left.keys().eq(right[0].keys()),
        "round {round}: {:?}",
        left.keys()
    );
    for (name, bytes) in &left {
        let is_whole = right.iter().any(|outputs| outputs[name] == *bytes);
        assert!(is_whole, "round {round}: {}", name.display());
    }
}

#[test]
fn a_hundred_kills_leave_whole_outputs_and_a_right_next_build() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    let timed_build = || {
        let started = Instant::now();
        project.build(&[]).says(0, &[]);
        started.elapsed()
    };
    let cold = timed_build();
    let mut right = vec![project.outputs()];
    set_number(&project, 1, 0);
    let mut warm = timed_build();
    right.push(project.outputs());
    assert!(right[0] != right[1]);

    let (mut kills, mut round, mut seed) = (0, 0, 0x2545_f491_u32);
    while kills < 100 {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (number, is_cold) = (round % 2, round % 10 == 9);
        round += 1;
        set_number(&project, number, round);
        if is_cold {
            std::fs::remove_dir_all(project.beside("out/.hip-build")).unwrap();
        }
        let build = start(&project, &BUILD);
        std::thread::sleep(
            if is_cold { cold } else { warm }.mul_f64(f64::from(seed) / f64::from(u32::MAX)),
        );
        let was_killed = kill(
            build,
            ["KILL", "KILL", "INT", "KILL", "KILL", "TERM", "KILL"][round % 7],
        );
        kills += usize::from(was_killed);
        // The moments keep spanning a whole build as the machine's load changes.
        warm = warm.mul_f64(if was_killed { 1.02 } else { 0.85 });
        assert_no_child_stays(&project);

        assert_outputs_are_whole(&project, &right, round);
        project.build(&[]).says(0, &[]);
        assert!(project.outputs() == right[number], "round {round}");
    }
    assert_eq!(
        std::fs::read_dir(project.beside("out/.hip-build/scratch"))
            .unwrap()
            .count(),
        0
    );
}

/// Starts a build, kills it while a child has `word` in an argument, and sees its children end.
#[track_caller]
fn kill_during(project: &Project, word: &str, signal: &str) {
    assert!(kill(start_and_hold_at(project, word), signal));
    assert_no_child_stays(project);
}

#[test]
fn a_kill_while_headers_are_precompiled_leaves_none_half_made() {
    let project = trio(&need!(toolchains::clang22_hip7()));
    kill_during(&project, "-emit-pch", "KILL");
    // The first to be given a precompiled header is the compile of the next one.
    kill_during(&project, "-include-pch", "TERM");
    assert!(project.outputs().is_empty());

    assert_took_shortcuts(&project.build(&[]), 3);
    assert_eq!(
        std::fs::read_dir(project.beside("out/.hip-build/scratch"))
            .unwrap()
            .count(),
        0
    );

    let mut plain = trio(&need!(toolchains::clang22_hip7()));
    plain
        .set("HIPBUILD_PCH", "0")
        .manifest("targets = 'gfx90a'\nmodules.k.sources = 'k/a.hip'");
    plain.build(&[]).says(0, &[]);
    assert!(project.output("k/a.hipfb") == plain.output("k/a.hipfb"));
}

#[test]
fn kills_of_the_direct_front_end_leave_whole_outputs_and_a_right_next_build() {
    let project = trio(&need!(toolchains::clang22_hip7()));
    let mut right = Vec::new();
    for number in [0, 1] {
        set_number(&project, number, 0);
        assert_took_shortcuts(&project.build(&[]), 3);
        right.push(project.outputs());
    }
    assert!(right[0] != right[1]);

    // The first and the last of the compiles, and a link.
    let moments = ["k/a.hip", "k/c.hip", "-flavor"];
    let rounds = 2 * moments.len();
    for round in 1..=rounds {
        // The number changes in every round, and each moment meets both signals.
        let number = 1 - round % 2;
        set_number(&project, number, round * EDITIONS_OF_ONE_IR);
        kill_during(
            &project,
            moments[round % moments.len()],
            ["KILL", "INT"][round % 2],
        );

        assert_outputs_are_whole(&project, &right, round);
        project.build(&[]).says(0, &[]);
        assert!(project.outputs() == right[number], "round {round}");
    }

    set_number(&project, 0, rounds + 1);
    assert_took_shortcuts(&project.build(&[]), 3);
    assert!(project.outputs() == right[0]);
    assert_eq!(
        std::fs::read_dir(project.beside("out/.hip-build/scratch"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn a_compiler_that_would_never_end_and_its_children_end_with_the_build() {
    let toolchain = need!(toolchains::clang22_builtin());
    for signal in ["KILL", "TERM"] {
        let mut project = pair(&toolchain);
        let hang =
            r#"case "$*" in *k/a.hip*) trap '' TERM; sleep 300 & : > "$top/hangs"; wait;; esac"#;
        wrap_compiler(&mut project, &toolchain, hang);
        let build = start(&project, &BUILD);
        wait_until("the compiler hangs", || project.beside("hangs").exists());
        assert!(kill(build, signal));
        assert_no_child_stays(&project);
    }
}
