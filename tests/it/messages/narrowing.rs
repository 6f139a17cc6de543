//! We turn `-Wshorten-64-to-32` on for wave64, where a ballot in 32 bits loses lanes. It is shown
//! for nothing else.

use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::samples::module;
use crate::support::toolchains;

const FLAG: &str = "-Wshorten-64-to-32";

const NOT_BALLOTS: &str = "
    __device__ int take(int);
    __global__ void a(int* p, unsigned long long seed, unsigned long size, long long offset, \
                           unsigned long long mask) {
      p[0] = seed;
      p[1] = size;
      p[2] = offset;
      unsigned low = seed >> 7;
      p[3] = low;
      p[4] = seed & mask;
    }";

#[test]
fn other_narrowings_are_quiet() {
    for settings in ["", "flags = '-Wall -Werror'"] {
        assert_eq!(
            warnings(&need!(module("gfx90a", settings, NOT_BALLOTS)).build(&[])),
            [""; 0],
            "{settings}"
        );
    }
}

#[test]
fn they_are_shown_to_a_user_who_asks_for_them() {
    for flag in [FLAG, "-Wconversion"] {
        let build = need!(module("gfx90a", &format!("flags = '{flag}'"), NOT_BALLOTS)).build(&[]);
        assert_eq!(
            warnings(&build)
                .iter()
                .filter(|warning| warning.contains(FLAG))
                .count(),
            5,
            "{}",
            build.stderr
        );
    }
}

#[test]
fn a_narrowed_ballot_warns_and_says_why() {
    for statement in [
        "unsigned lanes = __ballot(*p); *p = lanes;",
        "*p = __activemask();",
        "*p = __ballot_sync(~0ull, *p);",
        "*p = __builtin_amdgcn_ballot_w64(*p);",
        "auto votes = __ballot(*p);\n*p = votes;",
        "*p = VOTE(*p);",
    ] {
        let source = format!(
            "#define VOTE(x) __ballot(x)\n__global__ void a(unsigned* p) {{\n{statement}\n}}"
        );
        let project = need!(module("gfx90a", "", &source));
        assert_warns_once(&project.build(&[]), &["k/a.hip:", FLAG, "note: ", "lanes"]);
    }
}

#[test]
fn a_ballot_fits_in_32_bits_on_wave32() {
    let project = need!(module(
        "gfx1100",
        "",
        "__global__ void a(unsigned* p) { *p = __ballot(*p); }"
    ));
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    assert_warns_once(
        &project.modules("gfx1100", "wave-size = 64").build(&[]),
        &[FLAG],
    );
}

#[test]
fn the_ballots_that_hips_headers_declare_do_not_count_as_the_users() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project.modules("gfx90a", "").write(
        "k/a.hip",
        format!("#include <hip/hip_runtime.h>\n{NOT_BALLOTS}"),
    );
    project.write(
        "k/b.hip",
        "#include <hip/hip_runtime.h>\n__global__ void b(unsigned* p) { *p = __ballot(*p); }",
    );
    let build = project.build(&["-j1"]);
    assert_warns_once(&build, &[FLAG]);
    assert_warns_once(&build, &["k/b.hip:2:", "note: "]);
}
