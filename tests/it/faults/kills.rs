//! A build that is killed.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::Instant;

use super::{BUILD, assert_no_child_stays, pair, set_number, start, wait_until};
use crate::support::shell::wrap_compiler;
use crate::support::{run, toolchains};

/// Signals the build alone, and tells whether that is what ended it.
fn kill(mut build: Child, signal: &str) -> bool {
    run(Command::new("/bin/sh").args(["-c", &format!("kill -s {signal} {}", build.id())]));
    let status = build.wait().unwrap();
    assert!(status.success() || status.signal().is_some(), "{status}");
    !status.success()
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
        std::thread::sleep(if is_cold { cold } else { warm }.mul_f64(f64::from(seed) / f64::from(u32::MAX)));
        let was_killed = kill(build, ["KILL", "KILL", "INT", "KILL", "KILL", "TERM", "KILL"][round % 7]);
        kills += usize::from(was_killed);
        // The moments keep spanning a whole build as the machine's load changes.
        warm = warm.mul_f64(if was_killed { 1.02 } else { 0.85 });
        assert_no_child_stays(&project);

        let left = project.outputs();
        assert!(left.keys().eq(right[0].keys()), "round {round}: {:?}", left.keys());
        assert!(left.iter().all(|(name, bytes)| right.iter().any(|it| it[name] == *bytes)), "round {round}");
        project.build(&[]).says(0, &[]);
        assert!(project.outputs() == right[number], "round {round}");
    }
    assert_eq!(std::fs::read_dir(project.beside("out/.hip-build/scratch")).unwrap().count(), 0);
}

#[test]
fn a_compiler_that_would_never_end_and_its_children_end_with_the_build() {
    let toolchain = need!(toolchains::clang22_builtin());
    for signal in ["KILL", "TERM"] {
        let mut project = pair(&toolchain);
        let hang = r#"case "$*" in *k/a.hip*) trap '' TERM; sleep 300 & : > "$top/hangs"; wait;; esac"#;
        wrap_compiler(&mut project, &toolchain, hang);
        let build = start(&project, &BUILD);
        wait_until("the compiler hangs", || project.beside("hangs").exists());
        assert!(kill(build, signal));
        assert_no_child_stays(&project);
    }
}
