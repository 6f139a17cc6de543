//! `build --audit` and `HIPBUILD_AUDIT=1` hold a build against plain compiles.

use serde_json::json;

use super::compare::serial_project;
use super::report::{HIP_HEADER, Report, WRAPPER_HEADER};
use crate::support::cargo::{Downstream, Outcome};
use crate::support::project::{Project, kernel};
use crate::support::shell::{log_runs, logged_runs, wrap_compiler};
use crate::support::toolchains::{self, Toolchain};

/// Two kernels, of which only the second changes when a faulty compiler defines `SKEW`.
const SENSITIVE: &str = r#"#ifndef SKEW
#define SKEW 1000
#endif
extern "C" __attribute__((global)) void steady_kernel(int* p) { *p = 1000; }
extern "C" __attribute__((global)) void skewed_kernel(int* p) { *p = SKEW; }
"#;

const INSENSITIVE: &str = "extern \"C\" __attribute__((global)) void other(int* p) { *p = 1; }\n";

/// The start of a compiler script that gives other code with a precompiled header.
const SKEW_WITH_PCH: &str =
    r#"case "$*" in *-emit-pch*) ;; *-include-pch*) set -- "$@" -DSKEW=2000 ;; esac"#;

/// The same for a generic target. The source check only preprocesses, and so cannot see it.
const SKEW_FOR_GENERIC: &str = r#"case " $* " in *" -E "*) ;; *--offload-arch=gfx12-generic*) set -- "$@" -DSKEW=2000 ;; esac"#;

/// A package for both chips of one family, whose compiler gives other code for their generic.
fn skewed_for_generic(toolchain: &Toolchain) -> Project {
    let mut project = Project::new(toolchain);
    wrap_compiler(&mut project, toolchain, SKEW_FOR_GENERIC);
    project
        .modules("gfx1200 gfx1201", "")
        .write("k/a.hip", SENSITIVE)
        .write("k/b.hip", INSENSITIVE);
    project
}

/// Demands that a failure blames the source, the image and the kernel that differ, and no others.
#[track_caller]
fn assert_blames(stderr: &str, image: &str) {
    let error = &stderr[stderr.find("error").expect("there is an error")..];
    for part in ["k/a.hip", image, "skewed_kernel"] {
        assert!(error.contains(part), "no {part:?} in:\n{error}");
    }
    assert!(
        !error.contains("steady_kernel") && !error.contains("k/b.hip"),
        "{error}"
    );
}

#[test]
fn honest_modules_pass_with_every_shortcut() {
    let project = serial_project(&need!(toolchains::clang22_hip7()));
    project.modules("gfx1201", "");
    let sources = ["a", "b", "c"];
    for name in sources {
        project.write(&format!("k/{name}.hip"), kernel(name));
    }
    let report = Report::with_arguments(&project, &["--audit"]);
    assert_eq!(report.json["audited"], json!({ "jobs": 3, "chips": 3 }));
    report.assert_precompiled(&sources, HIP_HEADER);
    for name in sources {
        assert!(
            report.used_frontend(name) && report.is_collapsed(name),
            "{name}"
        );
    }
}

/// Audits a library of two sources, which has a device job and a host job for each.
fn audit_library(settings: &str, sources: [&str; 2]) {
    let project = serial_project(&need!(toolchains::clang22_hip7()));
    project.manifest(&format!(
        "targets = \"gfx1201\"\nlibraries.k.sources = [\"k\"]\n{settings}"
    ));
    for (name, source) in ["a", "b"].into_iter().zip(sources) {
        project.write(
            &format!("k/{name}.hip"),
            format!("#include <hip/hip_runtime_api.h>\n{source}\n"),
        );
    }
    let report = Report::with_arguments(&project, &["--audit"]);
    let audited = &report.json["audited"];
    assert!(
        audited["jobs"].as_u64().unwrap() >= 4 && audited["chips"].as_u64().unwrap() >= 1,
        "{audited}"
    );
    report.assert_precompiled(&["a", "b"], WRAPPER_HEADER);
    assert!(report.is_collapsed("a"));
    assert!(project.output("libk.a").starts_with(b"!<arch>\n"));
}

#[test]
fn an_honest_library_passes() {
    let first = "static __device__ int calls;\nstatic __global__ void step() { ++calls; }
        int first(int* p) { step<<<1, 1>>>(); return hipMemcpyFromSymbol(p, calls, 4); }";
    audit_library("", [first, "__global__ void zero(int* p) { *p = 0; }"]);
}

#[test]
fn an_honest_relocatable_library_passes() {
    let caller = "__device__ int lanes();\n__global__ void count(int* p) { *p = lanes(); }";
    audit_library(
        "libraries.k.rdc = true",
        [
            caller,
            "__device__ int lanes() { return HIPBUILD_WAVE_SIZE; }",
        ],
    );
}

#[test]
fn a_warning_that_a_shortcut_has_lost_is_shown() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    let quiet_with_pch = SKEW_WITH_PCH.replace("-DSKEW=2000", "-w");
    wrap_compiler(&mut project, &toolchain, &quiet_with_pch);
    let warns = kernel("a") + "__device__ void warns() { int forgotten; }";
    project.modules("gfx90a", "flags = '-Wall'");
    project
        .write("k/a.hip", warns)
        .write("k/b.hip", kernel("b"));
    assert_eq!(Report::of_build(&project).warnings(), [""; 0]);

    let report = Report::with_arguments(&project, &["--audit"]);
    report.assert_warns("only a plain compile of k/a.hip for gfx90a gives: k/a.hip:");
    report.assert_warns("'forgotten'");
}

#[test]
fn cached_results_are_audited_and_counted() {
    let mut project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .modules("gfx90a gfx1200 gfx1201", "")
        .write("k/a.hip", SENSITIVE)
        .write("k/b.hip", INSENSITIVE);
    assert_eq!(
        project.build(&[]).json()["audited"],
        json!({ "jobs": 0, "chips": 0 })
    );
    let published = project.outputs();

    // Each source has two images, and its generic stands for two chips.
    let everything = json!({ "jobs": 4, "chips": 4 });
    let by_flag = project.build(&["--audit"]).json();
    assert_eq!(
        (&by_flag["cached"], &by_flag["audited"]),
        (&json!(4), &everything)
    );
    assert_eq!(
        project.set("HIPBUILD_AUDIT", "1").build(&[]).json()["audited"],
        everything
    );
    assert_eq!(
        project.set("HIPBUILD_AUDIT", "0").build(&[]).json()["audited"]["jobs"],
        0
    );
    assert!(project.outputs() == published);
}

#[test]
fn each_plain_compile_runs_once_until_its_source_changes() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&toolchain);
    log_runs(&mut project, &toolchain);
    project.modules("gfx90a gfx1200 gfx1201", "");
    project.write("k/a.hip", SENSITIVE);
    let compiles_of_audit = || {
        project.build(&[]).json();
        std::fs::write(project.beside("runs"), "").unwrap();
        let audited = &project.build(&["--audit"]).json()["audited"];
        assert_eq!(*audited, json!({ "jobs": 2, "chips": 2 }));
        let runs = logged_runs(&project);
        runs.matches("k/a.hip").count()
    };
    // These are the two images, and the two chips that the generic stands for.
    assert_eq!(compiles_of_audit(), 4);
    assert_eq!(compiles_of_audit(), 0);
    project.write("k/a.hip", INSENSITIVE);
    assert_eq!(compiles_of_audit(), 4);
}

#[test]
fn variables_that_clang_orders_by_chance_do_not_fail_the_audit() {
    // Two plain compiles of this differ: clang has no fixed order for static variables that only
    // the host uses.
    let source = "static __device__ int a, b, c, d, e, f;
        void addresses(int** p) { p[0] = &a; p[1] = &b; p[2] = &c; p[3] = &d; p[4] = &e; p[5] = \
                  &f; }\n";
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .modules("gfx90a gfx1201", "")
        .write("k/a.hip", format!("{source}{INSENSITIVE}"));
    assert_eq!(
        project.build(&["--audit"]).json()["audited"],
        json!({ "jobs": 2, "chips": 1 })
    );
}

#[test]
fn a_collapsed_source_that_reads_the_clock_only_gets_a_warning() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&toolchain);
    // The chip's own compile then sees another second than the generic's.
    wrap_compiler(
        &mut project,
        &toolchain,
        r#"case "$*" in *--offload-arch=gfx1201*) sleep 1 ;; esac"#,
    );
    project
        .modules("gfx1201", "")
        .write("k/a.hip", "__device__ char stamp[] = __TIME__;\n");
    let report = Report::with_arguments(&project, &["--audit"]);
    assert!(report.is_collapsed("a"));
    report.assert_warns("cannot be audited");
}

#[test]
fn a_precompiled_header_that_changes_code_fails_the_audit() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    wrap_compiler(&mut project, &toolchain, SKEW_WITH_PCH);
    project
        .modules("gfx90a", "")
        .write("k/a.hip", SENSITIVE)
        .write("k/b.hip", INSENSITIVE);
    assert_blames(&project.build(&["--audit"]).says(1, &[]).stderr, "gfx90a");
    assert!(project.outputs().is_empty());
}

#[test]
fn a_generic_whose_code_is_not_its_chips_fails_the_audit() {
    let project = skewed_for_generic(&need!(toolchains::clang22_builtin()));
    assert_blames(
        &project.build(&["--audit"]).says(1, &["gfx120"]).stderr,
        "gfx12-generic",
    );
    assert!(project.outputs().is_empty());

    // Allowing losses does not excuse a difference in a generic that was said to have none.
    project.modules("gfx1200 gfx1201", "collapse = \"all\"");
    assert_blames(
        &project.build(&["--audit"]).says(1, &["gfx120"]).stderr,
        "gfx12-generic",
    );
}

#[test]
fn a_wrong_result_in_the_cache_fails_the_audit() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = Project::new(&toolchain);
    // The script stays the same when the fault ends, so the cache has no reason to drop what it
    // gave.
    wrap_compiler(
        &mut project,
        &toolchain,
        r#"if [ -e "$top/faulty" ]; then set -- "$@" -DSKEW=2000; fi"#,
    );
    project
        .modules("gfx90a", "")
        .write("k/a.hip", SENSITIVE)
        .write("k/b.hip", INSENSITIVE);
    std::fs::write(project.beside("faulty"), "").unwrap();
    assert_eq!(project.build(&[]).compiled().len(), 2);
    std::fs::remove_file(project.beside("faulty")).unwrap();
    assert_eq!(project.build(&[]).json()["cached"], 2);
    let wrong = project.output("k/a.hipfb");

    let audited = project.set("HIPBUILD_AUDIT", "1").build(&[]);
    audited.says(1, &["HIPBUILD_SHORTCUTS=none"]);
    assert_blames(&audited.stderr, "gfx90a");

    // The advice must work, with the wrong result still in the cache.
    let advised = project.set("HIPBUILD_SHORTCUTS", "none").build(&[]);
    assert_eq!(advised.json()["audited"]["jobs"], 2);
    assert_ne!(project.output("k/a.hipfb"), wrong);
}

#[test]
fn a_loss_that_collapsing_all_announced_is_only_a_warning() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    // The chip multiplies uniform floats in its scalar unit, and its generic cannot.
    let source = "extern \"C\" __global__ void uniform_product(float* p, float a, float b) { *p = \
                  a * b; }\n";
    project
        .modules("gfx1150", "collapse = \"all\"")
        .write("k/a.hip", source);
    assert!(
        !Report::of_build(&project)
            .warnings()
            .concat()
            .contains("uniform_product")
    );

    let report = Report::with_arguments(&project, &["--audit"]);
    assert!(report.is_collapsed("a"));
    assert_eq!(report.json["audited"], json!({ "jobs": 1, "chips": 1 }));
    for part in ["k/a.hip", "gfx11-generic", "gfx1150", "uniform_product"] {
        report.assert_warns(part);
    }
}

#[test]
fn the_variable_audits_a_build_script() {
    let honest = need!(toolchains::clang22_builtin());
    let scripts = skewed_for_generic(&honest);
    let faulty = Toolchain {
        compiler: scripts.beside("wrapper/clang"),
        ..honest.clone()
    };
    let tables = "[package.metadata.hip-build]\ntargets = ['gfx1201']\nheaders = \
                  'builtin'\nmodules.k.sources = ['k']";
    let downstream = Downstream::new("audited", tables);
    downstream.write("k/a.hip", SENSITIVE);
    Outcome::ok(
        downstream
            .cargo(Some(&honest))
            .arg("build")
            .env("HIPBUILD_AUDIT", "1"),
    );

    // Nothing but the variable changes between these two, so it alone must rerun the script.
    Outcome::ok(downstream.cargo(Some(&faulty)).arg("build"));
    let audited = Outcome::of(
        downstream
            .cargo(Some(&faulty))
            .arg("build")
            .env("HIPBUILD_AUDIT", "1"),
    );
    assert!(!audited.success, "{}", audited.stderr);
    for part in ["k/a.hip", "gfx12-generic", "skewed_kernel"] {
        assert!(
            audited.stderr.contains(part),
            "no {part:?} in:\n{}",
            audited.stderr
        );
    }
}
