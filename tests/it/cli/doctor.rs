//! `doctor`.

use serde_json::{Value, json};

use crate::support::project::{Project, kernel};
use crate::support::toolchains::{
    clang19_builtin, clang22_builtin, clang22_hip7, hipcc52, runtime,
};

#[test]
fn it_names_every_part_and_wants_a_runtime_for_libraries() {
    let (toolchain, runtime) = (need!(clang22_hip7()), need!(runtime()));
    let mut project = Project::new(&toolchain);
    project
        .manifest("targets = 'gfx1100'\nlibraries.k.sources = ['k']")
        .write("k/a.hip", kernel("a"));
    project.set("HIPBUILD_LIB_DIR", &runtime);
    let report = project.run(&["doctor", "--json"]).json();
    let [found] = &report["toolchains"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!(found["compiler"], toolchain.compiler.to_str().unwrap());
    assert_eq!(
        found["runtime"],
        runtime.join("libamdhip64.so").to_str().unwrap()
    );
    assert_eq!(found["trial"], json!(["gfx1100"]));
    for (field, part) in [
        ("linker", "lld"),
        ("hip_version", "7."),
        ("device_libraries", "bitcode"),
        ("why", "ROCM_PATH"),
    ] {
        assert!(found[field].as_str().unwrap().contains(part), "{found}");
    }

    project.set("HIPBUILD_LIB_DIR", project.path("k"));
    project
        .run(&["doctor"])
        .says(1, &["HIPBUILD_LIB_DIR", "help:", "found 1 problem"]);
}

#[test]
fn a_target_that_the_compiler_lacks_is_one_problem() {
    let project = Project::new(&need!(clang19_builtin()));
    project
        .modules("gfx90a gfx950", "")
        .write("k/a.hip", kernel("a"));
    let run = project.run(&["doctor"]);
    run.says(1, &["does not know gfx950", "help:", "found 1 problem"]);
    assert!(
        run.stdout
            .contains("can build         gfx90a\n  cannot build      gfx950\n"),
        "{}",
        run.stdout
    );

    project
        .modules("gfx90a gfx950", "modules.k.only = ['gfx90a']")
        .run(&["doctor"])
        .says(0, &[]);
}

#[test]
fn outside_a_package_it_lists_the_other_compilers() {
    let (_, old) = (need!(clang22_builtin()), need!(clang19_builtin()));
    let project = Project::bare();
    project.write("empty", "");
    let report = project
        .run(&["doctor", "--json", "--headers=builtin", "--targets=gfx950"])
        .json();
    let found = &report["toolchains"][0];
    assert_eq!(
        (&report["manifest"], &found["trial"]),
        (&Value::Null, &json!(["gfx950"]))
    );
    let is_old = |other: &&Value| {
        std::fs::canonicalize(other["compiler"].as_str().unwrap()).ok()
            == old.compiler.canonicalize().ok()
    };
    let other = found["others"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_old)
        .unwrap_or_else(|| panic!("{found}"));
    assert!(
        other["state"]
            .as_str()
            .unwrap()
            .contains("does not know gfx950"),
        "{other}"
    );
}

#[test]
fn a_hipcc_is_shown_with_its_clang() {
    let toolchain = need!(hipcc52());
    let project = Project::new(&toolchain);
    let report = project
        .write("empty", "")
        .run(&["doctor", "--json", "--headers=hip"])
        .json();
    let found = &report["toolchains"][0];
    assert_eq!(found["hipcc"], toolchain.compiler.to_str().unwrap());
    assert!(
        found["compiler"].as_str().unwrap().contains("clang") && found["trial"].is_array(),
        "{found}"
    );
}

#[test]
fn wrong_variables_and_settings_are_all_reported() {
    let mut project = Project::new(&need!(clang22_builtin()));
    project
        .modules("gfx90a", "colapse = 'all'")
        .write("k/a.hip", kernel("a"));
    project
        .set("ROCM_PATH", "/no/such/rocm")
        .set("HIPBUILD_STUB", "1");
    let run = project.run(&["doctor", "--json"]);
    run.says(
        1,
        &[
            "did you mean `collapse`",
            "ROCM_PATH is set to `/no/such/rocm`",
            "HIPBUILD_STUB is set",
        ],
    );
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let oks = [
        &report["ok"],
        &report["toolchains"][0]["ok"],
        &report["toolchains"][1]["ok"],
    ];
    assert_eq!(oks, [false, false, true]);
    assert_eq!(report["toolchains"][1]["trial"], json!(["gfx90a"]));
}

#[test]
fn the_trial_catches_what_a_probe_does_not() {
    let mut project = Project::new(&need!(clang22_builtin()));
    project.modules("gfx90a", "").write("k/a.hip", kernel("a"));
    project
        .run(&["doctor", "--manifest-path=nowhere"])
        .says(2, &["cannot read the manifest"]);
    project
        .set("HIPBUILD_FLAGS", "-fno-such-flag")
        .run(&["doctor"])
        .says(1, &["trial.hip", "-fno-such-flag"]);
}
