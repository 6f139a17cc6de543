//! Clang's configuration files, which give it flags that no command line shows.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::cargo::{Downstream, Outcome};
use crate::support::images::targets_of;
use crate::support::project::Project;
use crate::support::samples::{FIRST, SECOND, has_number, module, storing};
use crate::support::toolchains::{self, Toolchain};
use crate::support::{run, shell};

/// Installs clang in `root` as AMD's packages do, where `clang++.cfg` only includes `rocm.cfg`.
/// Returns `bin`.
fn install_like_amd(root: &Path) -> Option<PathBuf> {
    let real = toolchains::program("clang-22")?.canonicalize().unwrap();
    let bin = root.join("bin");
    fs::create_dir_all(&bin).unwrap();
    // Clang looks beside its own file, so a link would not do. A child copies it, lest the file be
    // busy when run.
    run(Command::new("cp").arg(&real).arg(bin.join("clang")));
    symlink("clang", bin.join("clang++")).unwrap();
    symlink(real.with_file_name("lld"), bin.join("lld")).unwrap();
    symlink(real.with_file_name("../lib"), root.join("lib")).unwrap();
    shell::script(
        &bin.join("amdclang++"),
        &format!("exec '{}/clang++' \"$@\"", bin.display()),
    );
    fs::write(bin.join("clang++.cfg"), "@rocm.cfg\n").unwrap();
    Some(bin)
}

/// The flags of AMD's `rocm.cfg` that are meant for a link, and then `more`.
fn rocm_cfg(more: &str) -> String {
    format!("# For ROCm.\n-Wl,--enable-new-dtags\n-frtlib-add-rpath\n{more}\n")
}

#[track_caller]
fn assert_all_store(project: &Project, number: u32) {
    for file in ["k/a.hipfb", "k/b.hipfb", "k/c.hipfb"] {
        assert!(has_number(&project.output(file), number), "{file}");
    }
}

#[test]
fn an_edit_of_an_included_file_rebuilds_every_source() {
    for compiler in ["clang++", "amdclang++"] {
        let mut project = need!(module("gfx90a", "", &storing("VALUE")));
        let bin = need!(install_like_amd(&project.beside("llvm")));
        project.set("HIPBUILD_COMPILER", bin.join(compiler));
        project
            .write("k/b.hip", storing("VALUE"))
            .write("k/c.hip", storing("VALUE"));
        for number in [FIRST, SECOND] {
            fs::write(bin.join("rocm.cfg"), rocm_cfg(&format!("-DVALUE={number}"))).unwrap();
            let build = project.build(&[]);
            assert_eq!(build.compiled().len(), 3, "{compiler}");
            assert_eq!(
                build.json()["warnings"],
                serde_json::json!([]),
                "{compiler}"
            );
            assert_all_store(&project, number);
            assert_eq!(project.build(&[]).compiled(), [""; 0], "{compiler}");
        }
    }
}

#[test]
fn a_file_that_appears_beside_the_compiler_rebuilds() {
    let source = format!(
        "#ifndef VALUE\n#define VALUE {FIRST}\n#endif\n{}",
        storing("VALUE")
    );
    let mut project = need!(module("gfx90a", "", &source));
    let bin = need!(install_like_amd(&project.beside("llvm")));
    fs::remove_file(bin.join("clang++.cfg")).unwrap();
    project
        .set("HIPBUILD_COMPILER", bin.join("clang++"))
        .build(&[])
        .says(0, &[]);

    fs::write(bin.join("clang++.cfg"), format!("-DVALUE={SECOND}")).unwrap();
    project.build(&[]).says(0, &[]);
    assert!(has_number(&project.output("k/a.hipfb"), SECOND));

    fs::remove_file(bin.join("clang++.cfg")).unwrap();
    project.build(&[]).says(0, &[]);
    assert!(has_number(&project.output("k/a.hipfb"), FIRST));
}

#[test]
fn a_file_that_appears_in_the_systems_directory_for_them_rebuilds() {
    let source = format!(
        "#ifndef VALUE\n#define VALUE {FIRST}\n#endif\n{}",
        storing("VALUE")
    );
    let mut project = need!(module("gfx90a", "", &source));
    // Fedora builds such a directory into its clang.
    let toolchain = need!(toolchains::clang22_builtin());
    shell::wrap_compiler(
        &mut project,
        &toolchain,
        r#"set -- "$@" "--config-system-dir=$top/etc""#,
    );
    fs::create_dir(project.beside("etc")).unwrap();
    project.build(&[]).says(0, &[]);

    for number in [SECOND, SECOND + 1] {
        fs::write(project.beside("etc/clang.cfg"), format!("-DVALUE={number}")).unwrap();
        project.build(&[]).says(0, &[]);
        assert!(has_number(&project.output("k/a.hipfb"), number));
    }
}

#[test]
fn a_file_that_a_flag_names_is_followed_through_each_include() {
    for (flags, outer) in [
        ("--config=cfg/outer.cfg", "@deeper/inner.cfg"),
        ("--config cfg/outer.cfg", "@<CFGDIR>/deeper/inner.cfg"),
        ("--config=cfg/outer.cfg", "--config=deeper/inner.cfg"),
    ] {
        let project = need!(module(
            "gfx90a",
            &format!("flags = '{flags}'"),
            &storing("VALUE")
        ));
        project
            .write("cfg/outer.cfg", outer)
            .write("cfg/deeper/inner.cfg", "@value.cfg");
        for number in [FIRST, SECOND] {
            project
                .write("cfg/deeper/value.cfg", format!("-DVALUE=\\\n{number}\n"))
                .build(&[])
                .says(0, &[]);
            assert!(
                has_number(&project.output("k/a.hipfb"), number),
                "{flags}: {outer}"
            );
        }
    }
}

#[test]
fn a_flag_for_one_chip_in_an_included_file_keeps_that_chip_exact() {
    let source = format!(
        "#ifndef VALUE\n#define VALUE {FIRST}\n#endif\n{}",
        storing("VALUE")
    );
    let mut project = need!(module("gfx1030", "", &source));
    let bin = need!(install_like_amd(&project.beside("llvm")));
    fs::write(bin.join("rocm.cfg"), rocm_cfg("")).unwrap();
    project.set("HIPBUILD_COMPILER", bin.join("clang++"));
    assert_eq!(
        targets_of(&project.build(&[]).json(), "a"),
        "gfx10-3-generic"
    );

    fs::write(
        bin.join("rocm.cfg"),
        rocm_cfg(&format!("-Xarch_gfx1030 -DVALUE={SECOND}")),
    )
    .unwrap();
    assert_eq!(targets_of(&project.build(&[]).json(), "a"), "gfx1030");
    assert!(has_number(&project.output("k/a.hipfb"), SECOND));
}

#[test]
fn cargo_reruns_the_script_for_an_included_file() {
    let directory = tempfile::tempdir().unwrap();
    let bin = need!(install_like_amd(directory.path()));
    // Cargo would watch the whole directory of a compiler that is a link, and so see the edit by
    // chance.
    let toolchain = Toolchain {
        name: "AMD's layout",
        compiler: bin.join("amdclang++"),
        root: None,
    };
    let settings = "[package.metadata.hip-build]\ntargets = 'gfx90a'\nheaders = \
                    'builtin'\nmodules.k.sources = 'k'";
    let downstream = Downstream::new("configured", settings);
    downstream.write(
        "src/main.rs",
        "fn main() { print!(\"{}\", configured::k::A.kernels()[0]); }",
    );
    downstream.write("k/a.hip", "extern \"C\" __global__ void NAME() {}");
    for kernel in ["first", "second"] {
        fs::write(bin.join("rocm.cfg"), rocm_cfg(&format!("-DNAME={kernel}"))).unwrap();
        assert_eq!(
            Outcome::ok(downstream.cargo(Some(&toolchain)).arg("run")).stdout,
            kernel
        );
    }
    assert!(!Outcome::ok(downstream.cargo(Some(&toolchain)).arg("build")).did_work());
}

#[test]
fn an_edit_of_a_file_that_one_source_is_given_rebuilds_it() {
    let project = need!(module("gfx90a", "", &storing("VALUE")));
    project.write("cfg/outer.cfg", "@value.cfg");
    let mut build = project.builder();
    build
        .module("k")
        .file_flag("k/a.hip", "--config=cfg/outer.cfg");
    for number in [FIRST, SECOND] {
        project.write("cfg/value.cfg", format!("-DVALUE={number}"));
        build.try_compile().unwrap();
        assert!(has_number(&project.output("k/a.hipfb"), number));
    }
}
