//! Headers are precompiled past `#if` and the like only where the preprocessor shows that to change
//! nothing.

use super::compare::{build_both_ways, rebuild_both_ways, serial_project};
use super::report::{HIP_HEADER, Report, WRAPPER_HEADER, mark, strings};
use crate::support::shell::{log_runs, logged_runs};
use crate::support::toolchains;

/// A header as projects have it that share their sources with CUDA.
const COMMON: &str = "\
#ifndef COMMON_H
#define COMMON_H
#include \"config.h\"
#include <cassert>
#if defined(USE_HIP) && !defined(__CUDACC__)
#include <hip/hip_runtime.h>
#define cudaStream_t \\
    hipStream_t
#else
#include <cuda_runtime.h>
#endif
#include <cfloat>
#include <vector>
inline int first(const std::vector<int>& values, cudaStream_t) { return values[0]; }
#include <map>
#endif
";

/// A kernel that stores `value`, and whose code shows whether HIP's header has seen `NDEBUG`.
fn kernel(name: &str, value: &str) -> String {
    let witness = "#define QUOTE(...) #__VA_ARGS__\n#define EXPANSION(...) QUOTE(__VA_ARGS__)";
    let body = format!("p[0] = {value}; p[1] = sizeof(EXPANSION(__hip_assert(0)));");
    format!("{witness}\nextern \"C\" __global__ void {name}(int* p) {{ {body} }}\n")
}

#[test]
fn a_header_that_picks_cuda_or_hip_needs_no_setting() {
    let mut project = serial_project(&need!(toolchains::clang22_hip7()));
    project.manifest("targets = 'gfx90a'\ninclude = 'inc'\nlibraries.k.sources = ['k']");
    let config = "#ifdef __HIP__\n#define USE_HIP\n#endif\n";
    project
        .write("inc/common.h", COMMON)
        .write("inc/config.h", config);
    let source =
        |name: &str, value: &str| format!("#include \"{name}.h\"\n{}", kernel(name, value));
    for name in ["a", "b"] {
        let guard = format!("OWN_{}_H", name.to_uppercase());
        let own = format!("#ifndef {guard}\n#define {guard}\n#include \"common.h\"\n#endif\n");
        project.write(&format!("k/{name}.h"), own);
        project.write(&format!("k/{name}.hip"), source(name, "1"));
    }
    let report = build_both_ways(&mut project);
    for header in ["cassert", HIP_HEADER, "vector"] {
        report.assert_precompiled(&["a", "b"], header);
    }
    assert!(!report.had_precompiled("a", "map"));

    // A lone edit finds the answer and the PCH of the build before.
    let edited = Report::of_build(project.write("k/a.hip", source("a", "2")));
    edited.assert_precompiled(&["a"], "vector");

    // That answer no longer holds once a macro sets HIP's header up.
    project.write("inc/config.h", format!("{config}#define NDEBUG\n"));
    assert!(!rebuild_both_ways(&mut project).had_precompiled("a", HIP_HEADER));
}

/// The name of a source, its lines before it includes its header, and that header.
///
/// Each could mean something else with HIP's header before it. `@` stands for the `#include` of that,
/// under a condition. `VALUE` must come out as `RIGHT`.
const UNSAFE_STARTS: [(&str, &str, &str); 7] = [
    (
        "tests_its_macro",
        "",
        "#ifdef hipHostMallocMapped\n#define VALUE WRONG\n#else\n#define VALUE RIGHT\n#endif\n@",
    ),
    (
        "defines_its_macro",
        "",
        "#if 1\n#define hipHostMallocMapped 7\n#endif\n@\n\
         #define VALUE (hipHostMallocMapped == 7 ? WRONG : RIGHT)",
    ),
    (
        "repeats_its_macro",
        "",
        "#if 1\n#define hipHostMallocMapped 0x2\n#endif\n@\n#define VALUE RIGHT",
    ),
    (
        "has_a_pragma",
        "",
        "#if 1\n#pragma pack(1)\n#endif\n@\n\
         #define VALUE (alignof(hipDeviceProp_t) == 1 ? RIGHT : WRONG)",
    ),
    (
        "hears_from_the_source",
        "#define MY_QUIET\n",
        "#ifdef MY_QUIET\n#define NDEBUG\n#endif\n@\n#define VALUE RIGHT",
    ),
    (
        "asks_for_its_depth",
        "",
        "#if __INCLUDE_LEVEL__ == 1\n#define NDEBUG\n#endif\n@\n#define VALUE RIGHT",
    ),
    (
        "includes_a_file_again",
        "#include \"once.h\"\n",
        "#if 1\n#include \"once.h\"\n#endif\n@\n#define VALUE RIGHT",
    ),
];

#[test]
fn nothing_is_moved_that_the_lines_before_it_could_notice_or_change() {
    let mut project = serial_project(&need!(toolchains::clang22_hip7()));
    project.modules("gfx90a", "");
    let conditional = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif";
    // These two are safe, and see to it that the PCH is there.
    for name in ["a", "b"] {
        let source = format!("{conditional}\n{}", kernel(name, "1"));
        project.write(&format!("k/{name}.hip"), source);
    }
    project.write("k/once.h", "#pragma once\n");
    for (name, before, start) in UNSAFE_STARTS {
        let header = start.replace('@', conditional);
        let header = header.replace("RIGHT", &mark(1)).replace("WRONG", &mark(2));
        project.write(&format!("k/{name}.h"), header + "\n");
        let source = format!("{before}#include \"{name}.h\"\n{}", kernel(name, "VALUE"));
        project.write(&format!("k/{name}.hip"), source);
    }

    let report = build_both_ways(&mut project);
    report.assert_precompiled(&["a", "b"], HIP_HEADER);
    for (name, ..) in UNSAFE_STARTS {
        report.assert_precompiled(&[name], WRAPPER_HEADER);
        assert!(!report.had_precompiled(name, HIP_HEADER), "{name}");
        assert_eq!(report.marks(&project, name, "gfx90a"), [1], "{name}");
    }
}

#[test]
fn a_file_is_asked_about_for_each_image_only_if_that_gains_something() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = serial_project(&toolchain);
    log_runs(&mut project, &toolchain);
    project.modules("gfx90a gfx1100", "");
    let runtime = "#include <hip/hip_runtime.h>\n";
    // The header means something else on one chip, whichever is asked first.
    let by_chip = "#ifdef __gfx1100__\n#include <vector>\n#endif\n";
    project.write("k/common.h", format!("{by_chip}{runtime}"));
    for name in ["a", "b"] {
        project.write(
            &format!("k/{name}.hip"),
            format!("#include \"common.h\"\n{}", kernel(name, "1")),
        );
    }
    let set_up = format!("#define HIP_TEMPLATE_KERNEL_LAUNCH\n{runtime}");
    project.write("k/set_up.hip", set_up + &kernel("set_up", "1"));

    let report = Report::of_build(&project);
    report.assert_precompiled(&["a", "b"], HIP_HEADER);
    for job in report
        .jobs()
        .iter()
        .filter(|job| job["source"] == "k/a.hip")
    {
        assert_eq!(
            strings(&job["pch"]).contains(&"vector"),
            job["target"] == "gfx1100"
        );
    }
    let runs = logged_runs(&project);
    let runs_on = |file: &str| {
        runs.lines()
            .filter(|run| run.contains("-dI") && run.contains(file))
            .count()
    };
    assert_eq!([runs_on("k/common.h"), runs_on("k/set_up.hip")], [4, 2]);
}
