//! One manifest, however it is spelled.

use super::{plan, with_files};
use crate::support::project::Project;
use crate::support::toolchains;

const TABLES: &str = r#"[package]
name = "sample"
publish = false

[package.metadata.hip-build]
targets = ["gfx90a", "gfx1100"]
headers = "builtin"
min-hip = "6.2"
opt-level = "2"
wave-size = { gfx1100 = 64 }

[package.metadata.hip-build.modules.k]
sources = ["k"]
defines = { TILE = 16, SCALE = 1000.0, ON = true }
"#;

const DOTTED: &str = r#"package.name = 'sample'
package.publish.workspace = true
package.version.workspace = true
workspace.package = { publish = false, version = "1.0.0" }
package.metadata."hip-build".modules.k.sources = './k/' # one string
package.metadata.hip-build.modules.k.defines = ["ON", "SCALE=1000.0", "TILE=16"]
package.metadata.hip-build.wave-size = "gfx1100=64"
package.metadata.hip-build.opt-level = 2
package.metadata.hip-build.min-hip = 6.2
package.metadata.hip-build.headers = "Builtin"
package.metadata.hip-build.targets = """
GFX1100;
gfx90a, gfx90a
"""
"#;

const INLINE: &str = r#"[package]
name = "sample"
publish = []
metadata = { hip-build = { targets = "gfx90a gfx1100", headers = "builtin", min-hip = "6.2.41134-65d174c3e", opt-level = 2, wave-size.gfx1100 = "64", modules = { k = { sources = ["k/*.hip"], defines = { TILE = 0x10, SCALE = 1e3, ON = 1 } } } } }
"#;

/// As `cargo package` writes it.
const PACKAGED: &str = r#"[package]
name = "sample"
publish = false

[package.metadata.hip-build]
headers = "builtin"
min-hip = 6.2
opt-level = 2
targets = [
    "gfx90a",
    "gfx1100",
]

[package.metadata.hip-build.modules.k]
sources = ["k"]

[package.metadata.hip-build.modules.k.defines]
ON = true
SCALE = 1_000.00
TILE = 16

[package.metadata.hip-build.wave-size]
gfx1100 = 64
"#;

#[test]
fn every_spelling_gives_the_same_jobs_and_bytes() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .write(
            "k/a.hip",
            "__global__ void a(float* p) { *p = TILE * SCALE * ON; }",
        )
        .write("Cargo.toml", TABLES);
    let (first, outputs) = (project.build(&[]), project.outputs());
    assert_eq!(first.compiled().len(), 2);
    let windows = format!("\u{feff}{}", TABLES.replace('\n', "\r\n"));
    for manifest in [DOTTED, INLINE, PACKAGED, &windows] {
        let run = project.write("Cargo.toml", manifest).build(&[]);
        assert_eq!(run.compiled(), [""; 0], "{manifest}");
        assert_eq!(run.json()["groups"], first.json()["groups"], "{manifest}");
        assert!(project.outputs() == outputs, "{manifest}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_do_not_move_an_error() {
    let project = with_files(&["k/a.hip"]);
    let manifest = TABLES.replace("opt-level", "opt-levle");
    let plain = plan(project.write("Cargo.toml", &manifest), &[]);
    let windows = plan(
        project.write(
            "Cargo.toml",
            format!("\u{feff}{}", manifest.replace('\n', "\r\n")),
        ),
        &[],
    );
    assert_eq!(windows.stderr, plain.says(2, &["Cargo.toml:9:1"]).stderr);
}

#[test]
fn a_version_that_cargo_would_change_must_be_a_string() {
    let project = with_files(&["k/a.hip"]);
    plan(project.modules("gfx90a", "min-hip = 7.10"), &[])
        .says(2, &["cannot be 7.10", "in quotes"]);
    for (written, meant) in [("'7.10'", "7.10"), ("7.0", "7.0"), ("7", "7.0")] {
        let run = plan(
            project.modules("gfx90a", &format!("min-hip = {written}")),
            &[],
        );
        assert_eq!(run.json()["groups"][0]["min_hip"], meant);
    }
}
