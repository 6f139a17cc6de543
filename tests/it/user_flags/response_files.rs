//! A flag in a response file counts as it does in `flags`.

use crate::support::images::{entries, targets_of};
use crate::support::samples::{FIRST, SECOND, has_bytes, has_number, module, storing};

/// Stores `TILE`, which is [`FIRST`] unless a flag defines it.
fn tiled() -> String {
    format!(
        "#ifndef TILE\n#define TILE {FIRST}\n#endif\n{}",
        storing("TILE")
    )
}

#[test]
fn a_flag_for_one_chip_keeps_that_chip_exact() {
    for text in [
        format!("-Xarch_gfx1030 -DTILE={SECOND}"),
        format!("\u{feff}\"-Xarch_gfx1030\"\r\n'-DTILE={SECOND}'\r\n"),
        format!("-Xarch_gfx\\1030\t-DTILE={SECOND}"),
        "@flags/inner.rsp".to_owned(),
    ] {
        let project = need!(module(
            "gfx1030 gfx1031",
            "flags = ['@tuning.rsp']",
            &tiled()
        ));
        project
            .write("tuning.rsp", &text)
            .write("flags/inner.rsp", format!("-Xarch_gfx1030 -DTILE={SECOND}"));
        project.build(&[]).says(0, &[]);
        let images = entries(&project.output("k/a.hipfb"));
        assert_eq!(images.len(), 2, "{text}");
        for (target, image) in images {
            assert!(
                has_number(&image, if target == "gfx1030" { SECOND } else { FIRST }),
                "{text}: {target}"
            );
        }
    }
}

#[test]
fn the_same_holds_in_the_variable_and_in_utf_16() {
    let text = format!("\u{feff}-Xarch_gfx1030 -DTILE={SECOND}");
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf_16] {
        let mut project = need!(module("gfx1030", "", &tiled()));
        project
            .set("HIPBUILD_FLAGS", "@tuning.rsp")
            .write("tuning.rsp", bytes);
        assert_eq!(targets_of(&project.build(&[]).json(), "a"), "gfx1030");
        assert!(has_number(&project.output("k/a.hipfb"), SECOND));
    }
}

#[test]
fn known_flags_still_collapse_and_are_cached_until_an_edit() {
    let project = need!(module("gfx1030", "flags = ['@outer.rsp']", &tiled()));
    project
        .write("outer.rsp", "-ffast-math @inner.rsp")
        .write("inner.rsp", "-include tile.h");
    assert_eq!(
        project.write("tile.h", "").build(&[]).compiled(),
        ["k/a.hip gfx10-3-generic"]
    );
    assert_eq!(project.build(&[]).compiled(), [""; 0]);

    for (file, text, number) in [
        ("tile.h", format!("#define TILE {SECOND}"), SECOND),
        ("inner.rsp", format!("-DTILE={}", SECOND + 1), SECOND + 1),
        ("outer.rsp", String::new(), FIRST),
    ] {
        assert_eq!(
            project.write(file, text).build(&[]).compiled().len(),
            1,
            "{file}"
        );
        assert!(has_number(&project.output("k/a.hipfb"), number), "{file}");
    }
}

#[test]
fn quotes_and_backslashes_mean_what_they_mean_to_clang() {
    let source = "#define TEXT(...) #__VA_ARGS__\n#define SPELLED(x) TEXT(x)
        __device__ char spelled[] = SPELLED(A) \"|\" SPELLED(B) \"|\" SPELLED(C) \"|\" SPELLED(D);";
    let project = need!(module("gfx90a", "flags = ['@words.rsp']", source));
    project
        .write(
            "words.rsp",
            r#"-DA="one two" '-DB=t\hree' -DC=four\ five -DD=\"six\""#,
        )
        .build(&[])
        .says(0, &[]);
    assert!(has_bytes(
        &project.output("k/a.hipfb"),
        r#"one two|three|four five|"six""#
    ));
}

#[test]
fn a_file_that_is_missing_or_includes_itself_is_named() {
    let project = need!(module("gfx90a", "flags = ['@tuning.rsp']", &tiled()));
    project.build(&[]).says(2, &["tuning.rsp"]);
    project
        .write("tuning.rsp", "@other.rsp")
        .write("other.rsp", "@./tuning.rsp");
    project.build(&[]).says(2, &["tuning.rsp", "itself"]);
}
