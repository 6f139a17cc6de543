//! Precompiled headers give the bytes and the warnings of a plain compile.

use std::path::PathBuf;

use super::{assert_same, storing};
use crate::support::files_below;
use crate::support::project::Project;
use crate::support::toolchains::{self, Toolchain};

/// The precompiled headers in the output directory, smallest first.
fn precompiled(project: &Project) -> Vec<(usize, PathBuf)> {
    let files = files_below(&project.beside("out")).into_iter();
    let read = files.filter_map(|path| Some((std::fs::read(&path).ok()?, path)));
    let mut found: Vec<_> = read
        .filter(|(bytes, _)| bytes.starts_with(b"CPCH"))
        .map(|(bytes, path)| (bytes.len(), path))
        .collect();
    found.sort();
    found
}

/// Builds the files with and without precompiled headers, demands one result, and returns the
/// former and its warnings.
fn compare(toolchain: &Toolchain, manifest: &str, files: &[(&str, String)]) -> (Project, String) {
    let build = |precompiles: &str| {
        let mut project = Project::new(toolchain);
        project
            .set("HIPBUILD_PCH", precompiles)
            .set("HIPBUILD_JOBS", "2")
            .manifest(manifest);
        for (name, text) in files {
            project.write(name, text);
        }
        let warnings = project.build(&[]).json()["warnings"].to_string();
        (project, warnings)
    };
    let (with, without) = (build("1"), build("0"));
    assert_same(&with.0.outputs(), &without.0.outputs());
    assert_eq!(with.1, without.1);
    assert_eq!(precompiled(&without.0), []);
    with
}

#[test]
fn varied_beginnings_give_the_plain_bytes_and_warnings() {
    let common = "// Shared.\n#pragma once\n#include <hip/hip_runtime.h>\ntemplate <class T> \
                  __device__ int pick(T) { return 1; }\n__device__ inline int file_byte(int at) { \
                  return __FILE__[at] + __COUNTER__; }\n";
    let own = "#ifndef OWN_H\n#define OWN_H\n#include <hip/hip_runtime.h>\n#define OWN 3\n#endif\n";
    let files = [
        ("k/common.h", common.to_owned()),
        ("k/own.h", own.to_owned()),
        (
            "k/a.hip",
            storing(
                "/* A licence. */\n#include \"common.h\"",
                "file_byte(*p) + __COUNTER__",
            ),
        ),
        (
            "k/b.hip",
            storing(
                "#include <cstdint>\n#include \"common.h\"\n__device__ int pick(int) { return 2; }",
                "pick(*p)",
            ),
        ),
        (
            "k/c.hip",
            storing(
                "#include \"common.h\"\n__device__ unsigned some(int v) { unsigned m = \
                 __ballot(v); return m; }",
                "some(*p)",
            ),
        ),
        (
            "k/d.hip",
            storing(
                "#ifndef TILE\n#define TILE 8\n#endif\n#include \"own.h\"",
                "OWN * TILE * warpSize",
            ),
        ),
        // HIP 6.4 declares the function only if the macro comes first.
        (
            "k/e.hip",
            storing(
                "#define HIP_ENABLE_WARP_SYNC_BUILTINS\n#include <hip/hip_runtime.h>",
                "__any_sync(~0ull, *p)",
            ),
        ),
    ];
    let toolchain = need!(toolchains::clang22_hip64());
    let (project, warnings) = compare(
        &toolchain,
        "targets = \"gfx90a gfx1100\"\nmodules.k.sources = [\"k\"]",
        &files,
    );
    assert!(
        warnings.contains("k/c.hip:2:") && warnings.contains("-Wshorten-64-to-32"),
        "{warnings}"
    );
    // The wrapper once and its adapter, then for each image `hip_runtime.h`.
    let made = precompiled(&project);
    assert_eq!(made.len(), 4);

    // An edit uses what is there. With all of it damaged, the compile is a plain one.
    let edit = |value| {
        project
            .write("k/a.hip", storing("#include \"common.h\"", value))
            .build(&[])
            .compiled()
    };
    assert_eq!(edit("7"), ["k/a.hip gfx1100", "k/a.hip gfx90a"]);
    assert_eq!(precompiled(&project), made);
    let expected = project.outputs();
    for (_, path) in &made {
        std::fs::write(path, "CPCH and no more").unwrap();
    }
    assert_eq!(edit("7 /* again */").len(), 2);
    assert_same(&project.outputs(), &expected);
}

#[test]
fn a_header_that_warns_or_counts_its_inclusions_is_not_precompiled() {
    let twice = "#ifdef SEEN\n#undef VALUE\n#define VALUE 2\n#else\n#define SEEN\n#define VALUE \
                 1\n#endif\n";
    let mut files = vec![
        ("k/twice.h", twice.to_owned()),
        ("k/warns.h", "#pragma once\n#warning old\n".to_owned()),
    ];
    files.extend(
        ["k/a.hip", "k/b.hip"].map(|name| (name, storing("#include \"twice.h\"", "VALUE"))),
    );
    files.extend(["k/c.hip", "k/d.hip"].map(|name| (name, storing("#include \"warns.h\"", "1"))));
    let toolchain = need!(toolchains::clang22_hip7());
    let (project, warnings) = compare(
        &toolchain,
        "targets = \"gfx1201\"\nmodules.k.sources = [\"k\"]",
        &files,
    );
    assert!(
        warnings.contains("k/warns.h:2:2: warning: old"),
        "{warnings}"
    );
    assert_eq!(precompiled(&project).len(), 1);
}

#[test]
fn what_clang_does_not_carry_through_is_not_precompiled() {
    let headers = [
        "static __constant__ int scale[4];\ninline hipError_t set(int* h) { return \
         hipMemcpyToSymbol(HIP_SYMBOL(scale), h, 16); }\n#define VALUE scale[1]",
        "#define VALUE 1\n#pragma push_macro(\"VALUE\")\n#undef VALUE\n#define VALUE 2",
        "#define ON(x) USE_##x\n#if ON(FAST)\n#define VALUE 1\n#else\n#define VALUE 2\n#endif",
    ];
    let sources = [
        "#include \"0.h\"",
        "#include \"1.h\"\n#pragma pop_macro(\"VALUE\")",
        "#define USE_FAST 1\n#include \"2.h\"",
    ];
    let names = [
        "k/0.h", "k/1.h", "k/2.h", "k/a.hip", "k/b.hip", "k/c.hip", "k/d.hip", "k/e.hip", "k/f.hip",
    ];
    let headers = headers.map(|text| format!("#pragma once\n{text}\n"));
    // Only the first needs HIP's API, and a header next to the root of the tree is precompiled for
    // two sources.
    let headers =
        headers.map(|text| text.replace("static", "#include <hip/hip_runtime.h>\nstatic"));
    let texts = headers.into_iter().chain(
        sources
            .iter()
            .chain(&sources)
            .map(|lines| storing(lines, "*p * VALUE")),
    );
    let mut files: Vec<_> = names.into_iter().zip(texts).collect();
    files.push(("k/g.hip", storing(sources[0], "VALUE")));
    let (mut project, _) = compare(
        &need!(toolchains::clang22_hip7()),
        "targets = \"gfx90a\"\nmodules.k.sources = [\"k\"]",
        &files,
    );

    project
        .set("HIPBUILD_PCH", "0")
        .manifest("targets = \"gfx90a\"\nmodules.k.sources = [\"k/a.hip\"]");
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx90a"]);
}

#[test]
fn a_library_is_the_same_on_the_oldest_toolchain_too() {
    let source = |name: &str| {
        let code = format!(
            "static __global__ void fill(int* p) {{ *p = warpSize; }}\nvoid {name}(int* p) {{ \
             fill<<<1, 1>>>(p); }}\n"
        );
        format!("#include <hip/hip_runtime.h>\n{code}")
    };
    let files = [
        ("k/a.cu", source("a")),
        ("k/b.cu", source("b")),
        ("k/c.cu", source("c")),
    ];
    let toolchain = need!(toolchains::hipcc52());
    let (project, _) = compare(
        &toolchain,
        "targets = \"gfx906 gfx90a\"\nlibraries.ops.sources = [\"k\"]",
        &files,
    );
    // Two links for each image, and two for the host.
    assert_eq!(precompiled(&project).len(), 6);
}

#[test]
fn a_single_kernel_gets_none() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project
        .modules("gfx90a", "")
        .write("k/a.hip", storing("#include <hip/hip_runtime.h>", "1"))
        .build(&[])
        .json();
    assert_eq!(precompiled(&project), []);
}
