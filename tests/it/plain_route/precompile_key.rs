//! The key `precompile`, and the note that suggests it.

use super::compare::{build_both_ways, serial_project};
use super::report::{HIP_HEADER, Report, strings};
use crate::support::project::Project;
use crate::support::toolchains;

/// A header whose own code comes before those of the toolchain.
const COMMON: &str = "\
#pragma once
#include <stdint.h>
enum status { OK };
#include <vector>
#define HIP_ENABLE_WARP_SYNC_BUILTINS
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <random>
#include <functional>
#ifdef __CUDACC__
#include <fstream>
#endif
#define HIP_LATER
#pragma clang fp contract(off)
";

#[test]
fn one_note_says_where_precompiling_stops_and_its_line_works() {
    let mut project = Project::new(&need!(toolchains::clang22_hip7()));
    project.write("k/common.h", COMMON);
    for name in ["a", "b"] {
        let kernel = format!("extern \"C\" __global__ void {name}(int* p) {{ *p = OK; }}");
        let source = format!("#include \"common.h\"\n{kernel}\n");
        project.write(&format!("k/{name}.hip"), source);
    }
    project.modules(
        "gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1101 gfx1102 gfx1151",
        "",
    );
    let run = project.set("HIPBUILD_JOBS", "2").build(&[]);
    let report = run.json();
    let [note] = strings(&report["notes"])[..] else {
        panic!("{:#}", report["notes"]);
    };
    run.says(0, &[&format!("note: {note}")]);
    assert!(
        note.contains("`k`") && note.contains("k/common.h:3\n"),
        "{note}"
    );
    assert!(
        note.ends_with("such as HIP_ENABLE_WARP_SYNC_BUILTINS"),
        "{note}"
    );
    let line = note.split('`').find(|text| text.starts_with("precompile"));
    let headers = r#""hip/hip_runtime.h", "hip/hip_bf16.h", "vector", "random", "functional""#;
    assert_eq!(line.unwrap(), format!("precompile = [{headers}]"));

    // With a pragma before them, the headers would get other code.
    project.write(
        "k/common.h",
        COMMON.replace("enum", "#pragma clang fp contract(off)\nenum"),
    );
    let with_pragma = Report::of_build(&project);
    assert_eq!(with_pragma.jobs().len(), 16);
    assert_eq!(strings(&with_pragma.json["notes"]), [""; 0]);
    project.write("k/common.h", COMMON);

    // So few compiles are not worth a note.
    project.set("HIPBUILD_JOBS", "1").modules("gfx1103", "");
    let few = Report::of_build(&project);
    assert!(!few.had_precompiled("a", HIP_HEADER));
    assert_eq!(strings(&few.json["notes"]), [""; 0]);

    project.modules("gfx1103", line.unwrap());
    let followed = build_both_ways(&mut project);
    for header in [HIP_HEADER, "random"] {
        followed.assert_precompiled(&["a", "b"], header);
    }
}

#[test]
fn the_plain_compile_has_those_headers_too_and_before_forced_includes() {
    let mut project = serial_project(&need!(toolchains::clang22_hip7()));
    project.manifest(
        "targets = 'gfx90a'\nforce-include = 'first.h'\nprecompile = 'hip/hip_fp16.h'\n\
         libraries.k = { sources = ['k'], precompile = ['cfloat', 'array'] }",
    );
    project.write("first.h", "using Pair = std::array<__half, FLT_RADIX>;\n");
    for name in ["a", "b"] {
        let kernel = format!("__global__ void {name}(Pair* p) {{ p[0] = p[1]; }}\n");
        project.write(&format!("k/{name}.hip"), kernel);
    }
    let report = build_both_ways(&mut project);
    for header in ["hip/hip_fp16.h", "array"] {
        report.assert_precompiled(&["a", "b"], header);
    }
}

#[test]
fn a_header_that_cannot_be_precompiled_is_refused_with_its_line() {
    let project = Project::bare();
    project.write("k/a.hip", "").write("time.h", "");
    for (name, help) in [
        ("common.h", "`force-include`"),
        ("cassert", "`force-include`"),
        ("time.h", "move that file"),
        ("<vector>", "did you mean \"vector\"?"),
        ("hip_fp16.h", "did you mean \"hip/hip_fp16.h\"?"),
    ] {
        project.modules("gfx90a", &format!("precompile = ['{name}']"));
        for command in [&["build"][..], &["plan", "--unchecked"]] {
            project.run(command).says(2, &[name, "Cargo.toml:9", help]);
        }
    }
}
