//! A disk that is full, read-only or has let its files rot.

use std::process::Command;

use serde_json::json;

use super::{BUILD, pair, set_number, trio};
use crate::support::project::{Project, Run};
use crate::support::report::{assert_took_shortcuts, jobs, took_shortcuts};
use crate::support::shell::{right_to_mount, run_under, run_unprivileged};
use crate::support::{files_below, run, toolchains};

/// Runs its arguments with files of at most `$0` KiB.
const WITH_SIZE_LIMIT: [&str; 3] = [
    "/bin/sh",
    "-c",
    r#"trap '' XFSZ; ulimit -f $(($0 * 2)); exec "$@""#,
];

/// Runs its arguments with the output directory on a disk that has `$0` KiB free.
const ON_SMALL_DISK: [&str; 5] = [
    "unshare",
    "-rm",
    "/bin/sh",
    "-c",
    r#"set -e
    size=$(($(du -sk ../out | cut -f1) + $0 + 2048))
    mv ../out ../saved; mkdir ../out; mount -t tmpfs -o size=${size}k none ../out; cp -a ../saved/. ../out; rm -r ../saved
    cat /dev/zero > ../out/filler 2> /dev/null || truncate -s "-$0K" ../out/filler
    "$@" || status=$?
    rm ../out/filler; cp -a ../out ../saved; umount ../out; rmdir ../out; mv ../saved ../out; exit $status"#,
];

fn build_with_room(project: &Project, outer: &[&str], room: usize) -> Run {
    run_under(
        &[outer, &[&room.to_string()]].concat(),
        &project.command(&[&BUILD[..], &["-j1", "--json"]].concat()),
    )
}

/// Builds an edit under `outer` with `step` KiB more room each time, and returns the first build
/// that fits.
fn build_with_growing_room(project: &Project, outer: &[&str], step: usize) -> Run {
    set_number(project, 1, 0);
    project.build(&[]).says(0, &[]);
    let right = project.outputs();
    set_number(project, 0, 0);
    project.build(&[]).says(0, &[]);
    let earlier = project.outputs();

    for room in (0..50 * step).step_by(step) {
        set_number(project, 1, room + 1);
        let run = build_with_room(project, outer, room);
        if run.status == Some(0) {
            assert!(room > 0 && project.outputs() == right, "{room} KiB");
            return run;
        }
        run.says(1, &["free some disk space"]);
        assert!(project.outputs() == earlier, "{room} KiB");
    }
    panic!("the build never fitted");
}

/// Builds with room for all but a precompiled header, and then with room for that too.
fn build_without_room_to_precompile(project: &Project, outer: &[&str]) {
    std::fs::create_dir_all(project.beside("out")).unwrap();
    let cramped = build_with_room(project, outer, 1024);
    assert!(
        jobs(&cramped).iter().all(|job| job["pch"] == json!([])),
        "{}",
        cramped.stdout
    );
    let plain = project.outputs();

    set_number(project, 0, 1);
    assert_took_shortcuts(&project.build(&[]), 3);
    assert!(project.outputs() == plain);
}

#[test]
fn a_file_size_limit_gives_a_clear_error_or_the_right_result() {
    build_with_growing_room(
        &pair(&need!(toolchains::clang22_builtin())),
        &WITH_SIZE_LIMIT,
        4,
    );
}

#[test]
fn a_full_disk_gives_a_clear_error_or_the_right_result() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    need!(right_to_mount(&project));
    build_with_growing_room(&project, &ON_SMALL_DISK, 4);
}

#[test]
fn a_file_size_limit_spoils_neither_precompiled_headers_nor_the_direct_front_end() {
    let project = trio(&need!(toolchains::clang22_hip7()));
    build_without_room_to_precompile(&project, &WITH_SIZE_LIMIT);
    assert_took_shortcuts(&build_with_growing_room(&project, &WITH_SIZE_LIMIT, 64), 3);
}

#[test]
fn a_full_disk_spoils_neither_precompiled_headers_nor_the_direct_front_end() {
    let project = trio(&need!(toolchains::clang22_hip7()));
    need!(right_to_mount(&project));
    build_without_room_to_precompile(&project, &ON_SMALL_DISK);
    // The last job may lack the room for its IR, and then takes the plain route.
    let cramped = build_with_growing_room(&project, &ON_SMALL_DISK, 64);
    assert!(jobs(&cramped).iter().any(took_shortcuts));
    set_number(&project, 2, 0);
    assert_took_shortcuts(&project.build(&[]), 3);
}

#[test]
fn damage_to_any_file_in_the_output_directory_is_mended() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    project.build(&[]).says(0, &[]);
    let (right, files) = (project.outputs(), files_below(&project.beside("out")));
    assert!(
        files
            .iter()
            .any(|file| file.starts_with(project.beside("out/.hip-build/cache")))
    );
    for (number, file) in files.iter().enumerate() {
        let mut bytes = std::fs::read(file).unwrap();
        let middle = bytes.len() / 2;
        match bytes.get_mut(middle) {
            Some(byte) if number % 2 == 0 => *byte ^= 0x80,
            _ => bytes.truncate(middle),
        }
        std::fs::write(file, bytes).unwrap();
        project.build(&[]).says(0, &[]);
        assert!(project.outputs() == right, "{}", file.display());
    }
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
}

#[test]
fn a_cache_that_cannot_be_written_only_warns() {
    let mut project = pair(&need!(toolchains::clang22_builtin()));
    let file = project.path("Cargo.toml");
    project
        .set("HIPBUILD_CACHE_DIR", file)
        .build(&[])
        .says(0, &["results are not being cached"]);
}

#[test]
fn an_output_that_cannot_be_placed_leaves_the_others_as_they_were() {
    let project = pair(&need!(toolchains::clang22_builtin()));
    project.build(&[]).says(0, &[]);
    let earlier = project.write("../out/late", "in the way").outputs();
    set_number(&project, 1, 0);
    project
        .modules("gfx90a", "modules.late.sources = 'k/a.hip'")
        .build(&[])
        .says(1, &["out/late"]);
    assert!(project.outputs() == earlier);
}

#[test]
fn a_read_only_package_builds_and_nothing_is_written_outside_the_output_directory() {
    let mut project = pair(&need!(toolchains::clang22_builtin()));
    let elsewhere = project.write("../elsewhere/file", "").beside("elsewhere");
    project
        .set("HOME", &elsewhere)
        .set("TMPDIR", &elsewhere)
        .modules("gfx90a gfx1200 gfx1201", "");
    let chmod = |mode| {
        run(Command::new("chmod")
            .args(["-R", mode])
            .arg(project.path(""))
            .arg(&elsewhere))
    };
    let before = files_below(&project.beside(""));
    chmod("a-w");
    let (built, refused) = (
        run_unprivileged(&project.command(&BUILD)),
        run_unprivileged(&project.command(&["build"])),
    );
    chmod("u+w");
    built.says(0, &[]);
    refused.says(1, &["Permission denied", "choose another directory"]);
    let mut after = files_below(&project.beside(""));
    after.retain(|file| !file.starts_with(project.beside("out")));
    assert_eq!(after, before);
}
