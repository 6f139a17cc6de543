//! What is said of wrong settings.

use expect_test::expect_file;

use super::{plan, with_files};

#[test]
fn one_run_shows_every_problem_at_its_place() {
    let mut project = with_files(&["k/a.hip"]);
    project.manifest(
        r#"targets = ["gfx90a", "gfx1o30", "sm_80"]
colapse = "safe"
opt_level = 2
debug = "yes"
sources = ["k"]
flags = ["-O2", "-mwavefrontsize64"]
defines = { "2X" = 1, HIPBUILD_WAVE_SIZE = 32 }

[package.metadata.hip-build.modules.k]
sources = ["k", "gone.hip"]
collapse = "save"
requires = ["mfmaa"]
budget = { vgpr = 64, spills = -1 }
rdc = true
targets = ["gfx942"]"#,
    );
    project
        .set("HIPBUILD_JOBS", "many")
        .set("HIPBUILD_WAVE_SIZE", "48");
    let run = plan(&project, &["--min-hip", "new"]);
    let root = project.beside("package").canonicalize().unwrap();
    expect_file!["errors.txt"].assert_eq(
        &run.says(2, &[])
            .stderr
            .replace(root.to_str().unwrap(), "ROOT"),
    );
}

#[test]
fn there_is_no_default_target() {
    let mut project = with_files(&["k/a.hip"]);
    let parts = ["no GPUs to build for", "`targets = [", "HIPBUILD_TARGETS"];
    for targets in ["", "targets = ''", "targets = ';'", "targets = []"] {
        plan(
            project.manifest(&format!("{targets}\nmodules.k.sources = 'k'")),
            &[],
        )
        .says(2, &parts);
    }
    project.modules("gfx90a", "");
    plan(project.set("HIPBUILD_TARGETS", ";"), &[])
        .says(2, &parts)
        .says(2, &["variable HIPBUILD_TARGETS"]);
    plan(project.set("HIPBUILD_TARGETS", "gfx000\n"), &[]).says(2, &["found no GPU"]);
}

#[test]
fn a_table_in_the_wrong_place_or_of_the_wrong_shape_is_named() {
    let project = with_files(&["k/a.hip"]);
    for (manifest, said) in [
        ("[package]", "names no kernels"),
        ("[package.metadata.hip_build]", "did you mean `hip-build`?"),
        (
            "[workspace.metadata.hip-build]",
            "not read from the workspace",
        ),
        (
            "[[package.metadata.hip-build]]",
            "`hip-build` cannot be an array",
        ),
        (
            "[package.metadata.hip-build]\nmodules = ['k']",
            "a table for each group",
        ),
        (
            "[package.metadata.hip-build.modules]\nsources = ['k']",
            "`modules.sources` cannot be an array",
        ),
        (
            "[package.metadata.hip-build.module.k]",
            "did you mean `modules`?",
        ),
        (
            "[package.metadata.hip-build]\ntargets.workspace = true",
            "cannot be inherited",
        ),
        ("[package]\nname = 'é\n", "Cargo.toml:2:"),
        ("[package]\nname = [", "not valid TOML"),
    ] {
        plan(project.write("Cargo.toml", manifest), &[]).says(2, &[said]);
    }
    plan(&project, &["--manifest-path", "gone.toml"])
        .says(2, &["cannot read the manifest", "gone.toml"]);
}

#[test]
fn no_value_of_any_key_panics_or_loses_its_line() {
    let keys = "collapse min-hip wave-size headers compress opt-level debug std include \
                precompile force-include defines flags budget sources exclude only requires \
                required-features rdc link";
    let values = [
        "''",
        "'é\"['",
        "\"\\u0000\"",
        "-1",
        "nan",
        "1979-05-27",
        "[[]]",
        "[1, {}]",
        "{ '' = [] }",
        "true",
    ];
    let project = with_files(&["k/a.hip"]);
    for key in keys.split_whitespace() {
        let mut refused = 0;
        for value in values {
            project.manifest(&format!(
                "targets = 'gfx90a'\nlibraries.k = {{ headers = 'hip', sources = 'k' \
                 }}\nlibraries.l.{key} = {value}"
            ));
            let error = project.builder().try_plan_unchecked().unwrap_err();
            assert!(
                error
                    .problems()
                    .all(|problem| problem.contains("Cargo.toml:9:")),
                "{error}"
            );
            // The group `l` has two problems of its own: no sources, and built-in headers.
            refused += usize::from(
                error
                    .problems()
                    .any(|it| !it.lines().next().unwrap().contains("`l`")),
            );
        }
        assert!(refused >= 6, "{key}: {refused}");
    }
}
