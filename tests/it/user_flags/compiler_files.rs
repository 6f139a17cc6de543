//! The files that flags make clang write: each job has its own, and they are kept in the output
//! directory.

use std::path::PathBuf;

use crate::support::cargo::{Downstream, Outcome};
use crate::support::images::entries;
use crate::support::project::Project;
use crate::support::samples::{FIRST, SECOND, has_bytes, has_number, library, module, storing};
use crate::support::{files_below, toolchains};

/// The content of the one kept file of `job`, which is `GROUP/SOURCE/IMAGE`, whose name ends in
/// `suffix`.
#[track_caller]
fn kept(project: &Project, job: &str, suffix: &str) -> Vec<u8> {
    let all = files_below(&project.beside("out/compiler.files"));
    let directory = project.beside("out/compiler.files").join(job);
    let found: Vec<_> = all
        .iter()
        .filter(|file| file.starts_with(&directory) && file.to_str().unwrap().ends_with(suffix))
        .collect();
    assert_eq!(found.len(), 1, "{job}/*{suffix} in {all:#?}");
    std::fs::read(found[0]).unwrap()
}

#[test]
fn sources_with_one_file_name_keep_their_own_kernels() {
    for flag in [
        "-save-temps",
        "--save-temps",
        "-save-temps=cwd",
        "-save-temps=obj",
    ] {
        let project = Project::new(&need!(toolchains::clang22_builtin()));
        project.modules("gfx1100", &format!("flags = '{flag}'"));
        project
            .write("k/full/sum.hip", storing(FIRST))
            .write("k/half/sum.hip", storing(SECOND));
        let before = files_below(&project.path(""));
        let report = project.build(&["-j2"]).json();
        assert_eq!(files_below(&project.path("")), before, "{flag}");

        for (index, (own, other)) in [(FIRST, SECOND), (SECOND, FIRST)].into_iter().enumerate() {
            let name = report["groups"][0]["sources"][index]["name"]
                .as_str()
                .unwrap();
            let bundle = project.output(&format!("k/{name}.hipfb"));
            assert!(
                has_number(&bundle, own) && !has_number(&bundle, other),
                "{flag}: {name}"
            );
            let assembly = kept(&project, &format!("k/{name}/gfx1100"), ".s");
            assert!(has_bytes(&assembly, format!("{own:#x}")), "{flag}: {name}");
        }
    }
}

#[test]
fn each_image_has_its_files_for_as_long_as_the_flag_is_given() {
    for (flags, suffix, content) in [
        ("-save-temps", ".s", "amdhsa_kernel store"),
        ("-g -gsplit-dwarf", ".dwo", "store"),
        ("-fsave-optimization-record", ".opt.yaml", "store"),
        ("-fstack-usage", ".su", "store"),
    ] {
        let project = need!(module(
            "gfx90a gfx1030",
            &format!("flags = '{flags}'"),
            &storing(1)
        ));
        let before = files_below(&project.path(""));
        for _ in 0..2 {
            project.build(&[]).says(0, &[]);
            for (image, _) in entries(&project.output("k/a.hipfb")) {
                assert!(
                    has_bytes(&kept(&project, &format!("k/a/{image}"), suffix), content),
                    "{flags}: {image}"
                );
            }
        }
        assert_eq!(files_below(&project.path("")), before, "{flags}");

        project
            .modules("gfx90a gfx1030", "")
            .build(&[])
            .says(0, &[]);
        assert_eq!(
            files_below(&project.beside("out/compiler.files")),
            Vec::<PathBuf>::new(),
            "{flags}"
        );
    }
}

#[test]
fn a_fresh_output_directory_gets_them_despite_a_warm_cache() {
    let mut project = need!(module("gfx90a", "flags = '-g -gsplit-dwarf'", &storing(1)));
    let cache = project.beside("cache");
    project
        .set("HIPBUILD_CACHE_DIR", cache)
        .build(&[])
        .says(0, &[]);
    let (bundle, debug_information) = (
        project.output("k/a.hipfb"),
        kept(&project, "k/a/gfx90a", ".dwo"),
    );

    std::fs::remove_dir_all(project.beside("out")).unwrap();
    project.build(&[]).says(0, &[]);
    assert!(kept(&project, "k/a/gfx90a", ".dwo") == debug_information);
    assert!(
        project.output("k/a.hipfb") == bundle,
        "the image names no temporary file"
    );
}

#[test]
fn a_library_keeps_those_of_its_host_pass_too() {
    for rdc in [false, true] {
        let source = format!("{}int on_host() {{ return {SECOND}; }}", storing(FIRST));
        let project = need!(library(
            "gfx90a",
            &format!("flags = '-save-temps'\nlibraries.ops.rdc = {rdc}"),
            &source
        ));
        let before = files_below(&project.path(""));
        project.build(&[]).says(0, &[]);
        assert!(has_bytes(&kept(&project, "ops/a/host", ".s"), "on_host"));
        assert!(has_bytes(&kept(&project, "ops/a/gfx90a", ".hipi"), "store"));
        assert!(has_number(&project.output("libops.a"), FIRST));
        assert_eq!(files_below(&project.path("")), before);
    }
}

#[test]
fn split_debug_information_in_cxxflags_is_kept_for_the_host() {
    let mut project = need!(library("gfx90a", "", "int on_host() { return 1; }"));
    project
        .set("CXXFLAGS", "-g -gsplit-dwarf")
        .build(&[])
        .says(0, &[]);
    assert!(has_bytes(&kept(&project, "ops/a/host", ".dwo"), "on_host"));
}

#[test]
fn they_do_not_make_cargo_rerun_the_script() {
    let toolchain = need!(toolchains::clang22_builtin());
    let settings = "[package.metadata.hip-build]
        targets = 'gfx90a'
        headers = 'builtin'
        include = '.'
        flags = '-save-temps -g -gsplit-dwarf -fsave-optimization-record'
        modules.k.sources = 'k'";
    let downstream = Downstream::new("saved-temps", settings);
    downstream.write("k/a.hip", &storing(1));
    Outcome::ok(
        downstream
            .cargo(Some(&toolchain))
            .args(["update", "--workspace"]),
    );
    let before = files_below(&downstream.root);
    assert!(Outcome::ok(downstream.cargo(Some(&toolchain)).arg("build")).did_work());
    let again = Outcome::ok(
        downstream
            .cargo(Some(&toolchain))
            .args(["build", "--verbose"]),
    );
    assert!(!again.did_work(), "{}", again.stderr);
    assert_eq!(files_below(&downstream.root), before);
}
