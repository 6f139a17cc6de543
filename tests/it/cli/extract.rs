//! `extract`.

use super::hip_build;
use crate::bundle::files::{self, Directory, image};

#[test]
fn every_image_of_every_bundle_is_written() {
    let directory = Directory::new();
    let packed = files::compressed(&need!(files::bundle(&["gfx1100"])), 3, 1);
    directory.write(
        "two",
        [need!(files::bundle(&["gfx90a:xnack-", "gfx1100"])), packed].concat(),
    );
    let outcome = hip_build(directory.path(), "extract two --out-dir new/out");
    assert_eq!(outcome.status, 0);
    assert_eq!(outcome.stdout.lines().count(), 3);
    for (name, target) in [
        ("1-gfx90a_xnack-", "gfx90a:xnack-"),
        ("1-gfx1100", "gfx1100"),
        ("2-gfx1100", "gfx1100"),
    ] {
        assert!(directory.read(&format!("new/out/{name}.hsaco")) == need!(image(target)));
    }
    let report = hip_build(directory.path(), "extract two --out-dir new/out --json").json();
    assert_eq!(report["files"][2]["bundle"], 2);
}

#[test]
fn no_id_leaves_the_directory_or_overwrites_another() {
    let directory = Directory::new();
    let absolute = directory
        .path()
        .join("absolute")
        .to_str()
        .unwrap()
        .to_owned();
    let ids = [
        "../up",
        "x/../../up",
        "..\\up",
        "..",
        "",
        "SAME",
        "same",
        "a\0b\n",
        &absolute,
        &"long".repeat(200),
    ];
    directory.write("hostile", files::plain(&ids.map(|id| (id, id))));
    let report = hip_build(directory.path(), "extract hostile --out-dir out --json").json();
    for (index, id) in ids.iter().enumerate() {
        assert_eq!(
            directory.read(report["files"][index]["path"].as_str().unwrap()),
            id.as_bytes()
        );
    }
    assert_eq!(
        std::fs::read_dir(directory.path().join("out"))
            .unwrap()
            .count(),
        ids.len()
    );
    assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn an_old_file_is_replaced_even_if_it_is_a_link_or_the_input() {
    let directory = Directory::new();
    let code = need!(image("gfx1100"));
    directory.write("image", &code);
    std::os::unix::fs::symlink(
        directory.write("precious", "kept"),
        directory.path().join("1-gfx1100.hsaco"),
    )
    .unwrap();
    for input in ["image", "1-gfx1100.hsaco"] {
        assert_eq!(
            hip_build(directory.path(), &format!("extract {input} --out-dir .")).status,
            0
        );
        assert!(directory.read("1-gfx1100.hsaco") == code && directory.read("precious") == b"kept");
    }
}

#[test]
fn nothing_to_write_or_nowhere_to_write_it_is_a_failure() {
    let directory = Directory::new();
    directory.write("hostless", files::plain(&[(files::HOST, "")]));
    directory.write("one", files::plain(&[("hip-x", "code")]));
    for (line, cause) in [
        ("hostless --out-dir out", "has no device code"),
        ("one --out-dir one", "cannot write one"),
    ] {
        let outcome = hip_build(directory.path(), &format!("extract {line}"));
        assert!(
            outcome.status == 1 && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
    }
}
