//! `compile-commands`, held against the real clangd.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::project::{Project, kernel};
use crate::support::toolchains::{clang22_builtin, clang22_hip7, clang22_hip64, program};

const KERNEL: &str = r#"#include <hip/hip_runtime.h>
#include <hip_build.h>
#include "tile.h"
static_assert(HIPBUILD_WAVE_SIZE == 32 && hipbuild::wave_size == 32 && HIPBUILD_HAS_WMMA && ROWS == 32);
__global__ void sum(float* p) {
  __shared__ float part[ROWS];
  part[threadIdx.x] = __shfl_down(p[threadIdx.x], 1);
  __syncthreads();
  atomicAdd(p, part[0]);
}
"#;
const DEVICE_ONLY: &str = "#ifndef __gfx1201__\n#error not the chip\n#endif\n";
const LAUNCHER: &str = "#include <string>
std::string launch(float* p) {
  sum<<<1, 32>>>(p);
  return hipGetErrorString(hipGetLastError());
}
";

/// Writes the database for one source in a group of this kind.
fn prepare(project: &Project, kind: &str, rest: &str) {
    project.manifest(&format!(
        "targets = 'gfx1201'\ninclude = ['inc']\ndefines.TILE = 16\n{kind}.k.sources = ['k']"
    ));
    project
        .write("inc/tile.h", "#define ROWS (2 * TILE)\n")
        .write("k/a b.cu", format!("{KERNEL}{rest}"));
    let report = project.run(&["compile-commands", "--json"]).json();
    assert_eq!(report["sources"][0]["target"], "gfx1201");
}

/// Whether clangd finds no error, and its log.
fn check(clangd: &Path, project: &Project) -> (bool, String) {
    let mut command = Command::new(clangd);
    command.args([
        "--check=k/a b.cu",
        "--check-locations=false",
        "--enable-config=false",
    ]);
    let output = command.current_dir(project.path("")).output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&output.stderr).into_owned(),
    )
}

#[test]
fn clangd_reads_modules_with_either_headers() {
    let clangd = need!(program("clangd-22"));
    for toolchain in [need!(clang22_builtin()), need!(clang22_hip64())] {
        let project = Project::new(&toolchain);
        prepare(&project, "modules", DEVICE_ONLY);
        let (is_clean, log) = check(&clangd, &project);
        assert!(is_clean, "{}: {log}", toolchain.name);
        if toolchain.root.is_none() {
            project.write("inc/tile.h", "#define ROWS TILE\n");
            let (is_clean, log) = check(&clangd, &project);
            assert!(
                !is_clean && log.contains("static assertion failed"),
                "{log}"
            );
        }
    }
}

#[test]
fn clangd_reads_a_library_with_its_launches() {
    let (clangd, project) = (
        need!(program("clangd-22")),
        Project::new(&need!(clang22_hip7())),
    );
    prepare(&project, "libraries", LAUNCHER);
    let (is_clean, log) = check(&clangd, &project);
    assert!(is_clean, "{log}");
}

#[test]
fn other_tools_entries_stay_and_our_stale_ones_go() {
    let project = Project::new(&need!(clang22_builtin()));
    let foreign = json!({ "directory": "/", "file": "/main.c", "command": "cc main.c" });
    project
        .modules("gfx90a", "")
        .write("k/a.hip", kernel("a"))
        .write("k/b.hip", kernel("b"));
    project
        .write("compile_commands.json", json!([foreign]).to_string())
        .run(&["compile-commands"])
        .says(0, &[]);
    std::fs::remove_file(project.path("k/a.hip")).unwrap();
    project.run(&["compile-commands"]).says(0, &[]);
    let entries: Vec<Value> =
        serde_json::from_slice(&std::fs::read(project.path("compile_commands.json")).unwrap())
            .unwrap();
    assert!(
        entries.len() == 2
            && entries[0]["file"].as_str().unwrap().ends_with("b.hip")
            && entries[1] == foreign
    );

    project
        .run(&["compile-commands", "--output=Cargo.toml"])
        .says(2, &["is not a compilation database"]);
}
