//! Which files `sources` and `exclude` select.

use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{each, plan, with_files};
use crate::support::project::{Project, Run};
use crate::support::shell::run_unprivileged;

fn listing(project: &Project, keys: &str) -> Run {
    plan(
        project.manifest(&format!("targets = 'gfx90a'\nmodules.k = {{ {keys} }}")),
        &[],
    )
}

#[test]
fn files_directories_and_patterns_select_their_sources() {
    let files = [
        "k/a.hip",
        "k/b.cu",
        "k/c.cpp",
        "k/d.h",
        "k/sub/e.hip",
        "k/sub/old/f.cu",
        "k/.#a.hip",
        "[x]/g.hip",
    ];
    let project = with_files(&files);
    project
        .write("k/target/CACHEDIR.TAG", "")
        .write("k/target/made.hip", "")
        .write("../outside/h.hip", "");
    for (keys, names) in [
        ("sources = 'k'", "a b sub_e sub_old_f"),
        ("sources = ['k/c.cpp', 'k/sub/e.hip']", "c e"),
        ("sources = ['k/a.hip', './k/sub/../a.hip', 'k/*.hip']", "a"),
        ("sources = 'k/*.c*'", "b c"),
        ("sources = 'k/**/*.cu'", "b sub_old_f"),
        ("sources = 'k/*/?.hip'", "sub_e"),
        ("sources = 'k/[ab].*'", "a b"),
        ("sources = '[x]/*.hip'", "g"),
        ("sources = '../outside'", "h"),
        (
            "sources = 'k', exclude = ['k/sub/old', 'k/a.hip']",
            "b sub_e",
        ),
        (
            "sources = ['k', 'k/sub/old/f.cu'], exclude = '**/old'",
            "a b sub_e",
        ),
        ("sources = 'k/sub/old', exclude = 'k/a.hip'", "f"),
        (
            "sources = 'k', exclude = ['**/*.cu', 'not/there']",
            "a sub_e",
        ),
    ] {
        assert_eq!(
            each(&listing(&project, keys), "sources", "name"),
            names,
            "{keys}"
        );
    }
}

#[test]
fn whatever_selects_nothing_says_so() {
    let project = with_files(&["k/a.hip", "headers/a.h"]);
    for (keys, said) in [
        ("", "the group `k` has no sources"),
        ("sources = []", "the group `k` has no sources"),
        (
            "sources = 'k/a.hip', exclude = 'k'",
            "the group `k` has no sources",
        ),
        (
            "sources = ['k', 'k/*.cu']",
            "the pattern `k/*.cu` matches no file",
        ),
        (
            "sources = 'gone/*.hip'",
            "the pattern `gone/*.hip` matches no file",
        ),
        (
            "sources = 'headers'",
            "the directory `headers` has no .hip or .cu file",
        ),
        ("sources = 'k/a**.hip'", "not a valid pattern"),
        ("sources = 'k/b.hip'", "cannot read the source `k/b.hip`"),
        (
            "sources = 'k', include = 'gone'",
            "the include directory `gone` does not exist",
        ),
    ] {
        listing(&project, keys).says(2, &[said, "Cargo.toml:8:"]);
    }
}

#[test]
fn links_are_followed_and_a_broken_one_is_named() {
    let project = with_files(&["k/a.hip", "other/b.hip"]);
    symlink("../other", project.path("k/linked")).unwrap();
    symlink("gone", project.path("k/notes.txt")).unwrap();
    assert_eq!(
        each(&listing(&project, "sources = 'k'"), "sources", "name"),
        "a linked_b"
    );

    for (name, to, said) in [
        ("up", ".", "symlink loop"),
        ("c.hip", "c.hip", "symbolic links"),
        ("d.hip", "gone", "No such"),
    ] {
        symlink(to, project.path("k").join(name)).unwrap();
        listing(&project, "sources = 'k'").says(2, &[&format!("k/{name}"), said]);
        listing(&project, &format!("sources = 'k', exclude = 'k/{name}'")).says(0, &[]);
        std::fs::remove_file(project.path("k").join(name)).unwrap();
    }
}

#[test]
fn files_that_cannot_be_read_or_watched_are_all_named() {
    let project = with_files(&["k/a.hip", "k/closed/b.hip", "k/two\nlines.hip"]);
    std::fs::write(
        project
            .path("k")
            .join(std::ffi::OsStr::from_bytes(b"caf\xe9.hip")),
        "",
    )
    .unwrap();
    crate::support::run(std::process::Command::new("mkfifo").arg(project.path("k/pipe.hip")));
    let permit = |name, mode| {
        std::fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
    };
    permit("k/a.hip", 0);
    permit("k/closed", 0);
    let run = run_unprivileged(
        &project
            .modules("gfx90a", "")
            .command(&["plan", "--unchecked"]),
    );
    permit("k/closed", 0o700);
    let denied = [
        "`k/a.hip`: Permission denied",
        "k/closed: Permission denied",
    ];
    run.says(2, &denied).says(
        2,
        &[
            "`k/pipe.hip`: it is not a regular file",
            "two\\nlines.hip",
            "k/caf\u{fffd}.hip",
        ],
    );
}
