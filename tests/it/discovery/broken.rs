//! A broken installation gives its cause and the package that fixes it, in a few lines.

use super::small;
use crate::support::project::Run;
use crate::support::shell::{script, wrap_compiler};
use crate::support::toolchains::{self, Toolchain};

#[track_caller]
fn says_briefly(run: &Run, parts: &[&str]) {
    assert!(
        run.says(1, parts).stderr.lines().count() <= 8,
        "{}",
        run.stderr
    );
}

#[test]
fn bitcode_that_is_newer_than_the_compiler() {
    let compiler = need!(toolchains::program("clang-19"));
    let project = small(&Toolchain {
        compiler,
        ..need!(toolchains::clang22_hip7())
    });
    says_briefly(
        &project.build(&[]),
        &["are bitcode of LLVM22", "newer than", "rocm-device-libs-19"],
    );
}

#[test]
fn a_newest_gcc_without_cpp_headers() {
    let toolchain = need!(toolchains::clang22_hip7());
    let mut project = small(&toolchain);
    project.write(
        &format!(
            "../gcc/lib/gcc/{}-linux-gnu/99/crtbegin.o",
            std::env::consts::ARCH
        ),
        "",
    );
    wrap_compiler(
        &mut project,
        &toolchain,
        r#"set -- --gcc-toolchain="$top/gcc" "$@""#,
    );
    says_briefly(&project.build(&[]), &["<cmath>", "libstdc++-99-dev"]);
    project
        .set("HIPBUILD_FLAGS", "--gcc-toolchain=/usr")
        .build(&[])
        .says(0, &[]);
}

#[test]
fn a_cmath_as_that_of_msvc_14_51() {
    let mut project = small(&need!(toolchains::clang22_hip7()));
    // There, this function is in the global namespace, and is declared before clang's own.
    let header = "#pragma once\nconstexpr bool isless(float a, float b) { return a < b; }\n#include_next <cmath>\n";
    let directory = project.write("../msvc/cmath", header).beside("msvc");
    let built = project.set("CPLUS_INCLUDE_PATH", directory).build(&[]);
    built.says(1, &["<cmath> is too new", "-vcvars_ver"]);
}

#[test]
fn no_lld() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = small(&toolchain);
    // Clang looks for its linker beside itself and on PATH.
    let alone = project.beside("clang");
    crate::support::run(
        std::process::Command::new("cp")
            .arg(&toolchain.compiler)
            .arg(&alone),
    );
    project
        .set("HIPBUILD_COMPILER", alone)
        .set("PATH", "/nowhere");
    says_briefly(&project.build(&[]), &["finds no lld", "lld-22"]);
}

#[test]
fn a_program_that_is_no_hip_compiler() {
    let mut project = small(&need!(toolchains::clang22_builtin()));
    for (name, body, said) in [
        (
            "gcc",
            "seq 1000 | sed 's/^/gcc: error: no /' >&2; exit 1",
            "cannot compile an empty kernel",
        ),
        ("true", "", "cannot compile an empty kernel"),
        (
            "hipcc",
            "echo 'hipcc-cmd: /gone/clang -c'; exit 127",
            "names no clang that exists",
        ),
    ] {
        let program = script(&project.beside(name), body);
        says_briefly(
            &project.set("HIPBUILD_COMPILER", program).build(&[]),
            &[said, "HIPBUILD_COMPILER"],
        );
    }
}
