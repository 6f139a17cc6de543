//! What bindings cost: which jobs run for them, with which shortcuts, and that nothing else changes.

use super::{INCLUDE, described, generated, module};
use crate::support::project::Project;
use crate::support::report::{assert_notes, jobs};
use crate::support::toolchains;

const GUARDED: &str =
    "// A header.\n#ifndef PARAMS_H\n#define PARAMS_H\nstruct Params { float4 colour; };\n#endif\n";
const SOURCE: &str = "#include \"params.h\"\n__global__ void f(Params p) {}\n";

#[test]
fn one_image_of_each_wave_size_speaks_for_the_others_only_in_a_plain_source() {
    let project = module(
        &need!(toolchains::clang22_builtin()),
        "bindings = true",
        SOURCE,
    );
    let build = |more: &[&str]| {
        project.build(&[&["--targets", "gfx90a,gfx942,gfx1100,gfx1101"], more].concat())
    };
    project.write("k/params.h", GUARDED);
    assert_eq!(described(&build(&[])), ["gfx1100", "gfx90a"]);
    assert_eq!(build(&[]).compiled(), [""; 0]);
    assert_eq!(described(&build(&["--audit"])), ["gfx1101", "gfx942"]);

    project.write(
        "k/params.h",
        GUARDED.replace("struct", "#if 1\n#endif\nstruct"),
    );
    let with_conditional = build(&["-v"]);
    assert_eq!(described(&with_conditional).len(), 4);
    assert_notes(
        &with_conditional,
        "are read for each image, because of a conditional in k/params.h",
    );
}

#[test]
fn without_shortcuts_every_image_is_described() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = module(&toolchain, "bindings = true", SOURCE);
    project.write("k/params.h", GUARDED);
    project.modules("gfx90a gfx942", "bindings = true");
    assert_eq!(described(&project.build(&[])), ["gfx90a"]);
    project.set("HIPBUILD_SHORTCUTS", "none");
    assert_eq!(described(&project.build(&[])), ["gfx90a", "gfx942"]);
}

#[test]
fn types_are_read_with_precompiled_headers_and_change_no_shipped_byte() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project
        .write("k/params.h", GUARDED)
        .write("first.h", "#define FORCED 3\n");
    for name in ["a", "b", "c"] {
        project.write(&format!("k/{name}.hip"), format!("{INCLUDE}{SOURCE}"));
    }
    let bundles = || ["a", "b", "c"].map(|name| project.output(&format!("k/{name}.hipfb")));
    project
        .modules("gfx90a", "force-include = ['first.h']")
        .build(&[])
        .says(0, &[]);
    let without = bundles();

    project.modules(
        "gfx90a",
        "force-include = ['first.h']\nbindings = true\nexport = ['FORCED']",
    );
    let ran = jobs(&project.build(&[]));
    let has_pch = |job: &serde_json::Value| {
        job["target"] == "gfx90a (types)" && job["pch"] != serde_json::json!([])
    };
    assert!(ran.len() == 3 && ran.iter().all(has_pch), "{ran:#?}");
    assert!(bundles() == without);
    assert_eq!(
        generated(&project)
            .matches("pub const FORCED: i32 = 3;")
            .count(),
        3
    );
    project.build(&["--audit"]).says(0, &[]);
}

#[test]
fn shards_leave_no_job_for_types_to_the_last_build() {
    let settings = "bindings = true\nexport = ['TILE']";
    let source = "constexpr int TILE = 4;\n__global__ void f(int* p) {}";
    let project = module(&need!(toolchains::clang22_builtin()), settings, source);
    project.write("k/b.hip", "__global__ void g() {}");
    for shard in ["1/3", "2/3", "3/3"] {
        project.build(&["--shard", shard]).says(0, &[]);
    }
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
    assert!(generated(&project).contains("pub struct FArgs"));
}
