//! `plan` shows which shortcuts a job may take, and a build keeps to that.

use serde_json::Value;

use super::compare::serial_project;
use super::report::{Report, WRAPPER_HEADER};
use crate::support::project::{Project, kernel};
use crate::support::shell::wrap_compiler;
use crate::support::toolchains;

/// What `plan --json` says of the device code or the host code of a source in `k`.
fn answers(project: &Project, source: &str, code: &str) -> Value {
    let plan = project.run(&["plan", "--json"]).json();
    let path = format!("k/{source}.hip");
    let mut all = plan["shortcuts"].as_array().unwrap().iter();
    let found = all.find(|answers| answers["source"] == path && answers["code"] == code);
    found.unwrap_or_else(|| panic!("{plan:#}")).clone()
}

#[track_caller]
fn assert_refused(answers: &Value, shortcut: &str, reason: &str) {
    assert_eq!(answers[shortcut]["allowed"], false, "{answers:#}");
    let given = answers[shortcut]["why_not"].as_str().unwrap();
    assert!(given.contains(reason), "{given}");
}

#[test]
fn a_flag_of_one_file_costs_that_file_its_shortcuts() {
    let project = serial_project(&need!(toolchains::clang22_hip7()));
    project.modules(
        "gfx90a",
        "modules.k.files.'k/odd.hip'.flags = ['-Xclang', '-fno-validate-pch']",
    );
    for name in ["a", "b", "c", "odd"] {
        project.write(&format!("k/{name}.hip"), kernel(name));
    }
    let [usual, odd] = ["a", "odd"].map(|source| answers(&project, source, "device"));
    for shortcut in ["cache", "pch", "frontend", "early_stop"] {
        assert_eq!(usual[shortcut]["allowed"], true, "{usual:#}");
        assert_eq!(usual[shortcut]["why_not"], Value::Null);
        assert_refused(&odd, shortcut, "`-Xclang -fno-validate-pch` in ");
    }
    assert_refused(&usual, "launcher", "HIPBUILD_LAUNCHER");

    let text = project.run(&["plan", "-v"]);
    text.says(0, &[]);
    for part in [
        "device code of k: k/a.hip, k/b.hip, k/c.hip\n",
        "device code of k: k/odd.hip\n",
        "no, since it has the flag `-Xclang",
    ] {
        assert!(text.stdout.contains(part), "{}", text.stdout);
    }

    let report = Report::of_build(&project);
    assert!(report.used_frontend("a") && report.had_precompiled("a", WRAPPER_HEADER));
    assert!(!report.used_frontend("odd") && !report.had_precompiled("odd", WRAPPER_HEADER));
    let again = Report::of_build(&project);
    let [job] = again.jobs() else {
        panic!("{:#}", again.json)
    };
    assert_eq!(job["source"], "k/odd.hip");
    assert!(job["why"].as_str().unwrap().contains("-Xclang"), "{job}");
}

#[test]
fn settings_variables_and_the_toolchain_are_named_as_reasons() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = Project::new(&toolchain);
    project.manifest("targets = 'gfx90a'\ndebug = true\nlibraries.k.sources = ['k']");
    project.write("k/a.hip", kernel("a"));
    let of_host = answers(&project, "a", "host");
    assert_refused(&of_host, "pch", "debug information");
    assert_refused(&of_host, "frontend", "no further process");
    assert_refused(&of_host, "early_stop", "no code object");

    wrap_compiler(&mut project, &toolchain, "");
    let wrapped = answers(project.set("HIPBUILD_PCH", "0"), "a", "device");
    assert_refused(&wrapped, "frontend", "wrapper");
    assert_refused(&wrapped, "pch", "HIPBUILD_PCH=0");

    let plain = answers(project.set("HIPBUILD_SHORTCUTS", "none"), "a", "device");
    for shortcut in ["cache", "pch", "frontend", "early_stop", "launcher"] {
        assert_refused(&plain, shortcut, "HIPBUILD_SHORTCUTS=none");
    }
}
