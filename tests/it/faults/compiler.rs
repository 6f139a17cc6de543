//! A compiler that fails, crashes or will not stop talking.

use std::process::Command;

use super::{assert_no_child_stays, pair, set_number};
use crate::support::project::{Project, Run};
use crate::support::shell::wrap_compiler;
use crate::support::toolchains;

/// What the command after "to reproduce" prints. It must fail.
#[track_caller]
fn reproduced(run: &Run) -> String {
    let line = run
        .stderr
        .lines()
        .find_map(|line| line.strip_prefix("to reproduce: "))
        .unwrap();
    let output = Command::new("/bin/sh")
        .args(["-c", line])
        .current_dir("/")
        .output()
        .unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn the_first_error_is_shown_once_with_a_command_that_reproduces_it() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    project.write(
        "k/b.hip",
        "static_assert(sizeof TEXT == 1, \"No space left on device\");",
    );
    project.modules(
        "gfx90a gfx942 gfx1100",
        r#"defines = { TEXT = "\"it's $HOME\"" }"#,
    );
    let run = project.build(&[]);
    run.says(
        1,
        &[
            "could not compile k/b.hip for gfx",
            "k/b.hip:1:15: error: static assertion",
        ],
    );
    assert_eq!(run.stderr.matches("error: static assertion").count(), 1);
    assert!(reproduced(&run).contains("'11 == 1'"));
    assert!(project.outputs().is_empty());
}

#[test]
fn a_failed_device_link_can_be_reproduced_too() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project.write(
        "k/a.hip",
        "__attribute__((device)) void gone();\n__attribute__((device, used)) void a() { gone(); }",
    );
    project.manifest(
        "targets = 'gfx90a'\nflags = '-nogpuinc'\nlibraries.ops = { sources = 'k', rdc = true }",
    );
    let run = project.build(&[]);
    assert!(
        reproduced(run.says(1, &["could not link the library `ops` for gfx90a"]))
            .contains("gone()")
    );
}

#[test]
fn the_first_error_ends_running_jobs_and_starts_no_other() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = pair(&toolchain);
    let first_hangs = r#"case "$*" in *k/?.hip*)
        mkdir "$top/first" 2> /dev/null && { sleep 60; echo "not ended" >> "$top/others"; exit 1; }
        echo "$*" >> "$top/others"; echo 'a.hip:1:1: error: wrong' >&2; exit 1
    esac"#;
    wrap_compiler(&mut project, &toolchain, first_hangs);
    project
        .build(&["-j2", "--targets", "gfx908 gfx90a gfx942 gfx1100"])
        .says(1, &["error: wrong"]);
    assert_eq!(
        std::fs::read_to_string(project.beside("others"))
            .unwrap()
            .lines()
            .count(),
        1
    );
    assert_no_child_stays(&project);
}

#[test]
fn a_compiler_that_dies_or_lies_spoils_nothing() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = pair(&toolchain);
    let misbehave = r#"case "$*" in *k/a.hip*)
        for word; do [ "$last" = -o ] && output=$word; last=$word; done
        eval "$FAULT"
    esac"#;
    wrap_compiler(&mut project, &toolchain, misbehave);
    project.build(&[]).says(0, &[]);
    let earlier = project.outputs();
    set_number(&project, 1, 0);
    for (fault, said) in [
        (
            r#""$real" "$@"; kill -s KILL $$"#,
            &["k/a.hip for gfx90a", "SIGKILL", "out of memory"][..],
        ),
        (
            "ulimit -c 0; kill -s SEGV $$",
            &["k/a.hip for gfx90a", "SIGSEGV", "fault of the compiler"],
        ),
        ("exit 3", &["k/a.hip for gfx90a", "exit status: 3"]),
        ("exit 0", &["left no usable output", "k/a.hip"]),
        (
            r#""$real" "$@"; truncate -s 900 "$output"; exit"#,
            &["k/a.hip", "gfx90a"],
        ),
    ] {
        project.set("FAULT", fault).build(&[]).says(1, said);
        assert!(project.outputs() == earlier, "{fault}");
    }
    assert!(
        project
            .unset("FAULT")
            .build(&[])
            .compiled()
            .contains(&"k/a.hip gfx90a".into())
    );
}

#[test]
fn a_real_crash_is_reported_and_leaves_no_files() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    let run = project
        .write("k/a.hip", "#pragma clang __debug crash\n")
        .build(&[]);
    run.says(
        1,
        &[
            "could not compile k/a.hip for gfx90a",
            "fault of the compiler",
            "to reproduce",
        ],
    );
    assert_eq!(
        std::fs::read_dir(project.beside("out/.hip-build/scratch"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn megabytes_of_text_are_cut_and_hide_no_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = pair(&toolchain);
    let flood = r#"case "$*" in *k/a.hip*)
        head -c 3000000 /dev/zero | tr '\0' '\377'
        seq -f 'k/a.hip:%g:1: warning: this is only one of a great many remarks on the source' 40000 >&2
    esac"#;
    wrap_compiler(&mut project, &toolchain, flood);
    assert!(
        project
            .build(&[])
            .says(0, &["k/a.hip:1:1: warning", "only the first"])
            .stderr
            .len()
            < 20_000
    );
    assert!(
        project
            .write("k/a.hip", "#error needle")
            .build(&[])
            .says(1, &["error: needle"])
            .stderr
            .len()
            < 20_000
    );
}
