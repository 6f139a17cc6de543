//! What a port from CUDA or from a script is told.

use crate::support::project::{Project, kernel};
use crate::support::report::warnings;
use crate::support::{repository, toolchains};

#[test]
fn keep_going_shows_every_failing_source_and_each_error_once() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx90a gfx1100 gfx1200 gfx1201", "");
    project.write("k/common.h", "int shared = in_header;\n");
    project.write("k/a.hip", "#include \"common.h\"\nint a = only_in_a;");
    project.write("k/b.hip", "#include \"common.h\"");
    project.write(
        "k/c.hip",
        "#if HIPBUILD_HAS_MFMA\nint c = for_cdna;\n#else\nint c = for_rdna;\n#endif",
    );
    project.write("k/good.hip", kernel("good"));
    let stopped = project.build(&["--jobs=1"]);
    assert_eq!(
        stopped
            .says(1, &[])
            .stderr
            .matches("could not compile")
            .count(),
        1
    );

    let run = project.build(&["--keep-going"]);
    run.says(1, &["3 sources did not compile: k/a.hip, k/b.hip, k/c.hip"]);
    for name in ["in_header", "only_in_a", "for_cdna", "for_rdna"] {
        let error = format!("undeclared identifier '{name}'");
        assert_eq!(
            run.stderr.matches(&error).count(),
            1,
            "{name}: {}",
            run.stderr
        );
    }
    assert!(!project.beside("out/hip_build.rs").exists());

    // What did compile is kept.
    for name in ["a", "b", "c"] {
        std::fs::remove_file(project.path(&format!("k/{name}.hip"))).unwrap();
    }
    assert_eq!(project.build(&["--keep-going"]).compiled(), [""; 0]);
}

#[test]
fn a_missing_header_of_cudas_leads_to_the_manual_and_the_example() {
    let project = Project::new(&need!(toolchains::clang22_hip7()));
    project.modules("gfx90a", "");
    project.write("k/a.cu", "#include <cuda_fp16.h>");
    project.build(&[]).says(
        1,
        &["help: that header is CUDA's", "docs/cuda.md", "`vendors`"],
    );
    assert!(
        repository().join("docs/cuda.md").is_file()
            && repository().join("examples/vendors").is_dir()
    );
    project.write("k/a.cu", "#include \"barracuda_fp16.h\"");
    assert!(!project.build(&[]).says(1, &[]).stderr.contains("CUDA"));
}

#[test]
fn a_library_in_waves_of_64_is_not_advised_to_take_the_built_in_headers() {
    let settings = "targets = 'gfx1100'\nwave-size = 64\nlibraries.ops.sources = 'a.cu'";
    let plan_with = |toolchain| {
        let project = Project::new(&toolchain);
        project
            .write("a.cu", "")
            .manifest(settings)
            .run(&["plan", "--json"])
    };
    let refused = plan_with(need!(toolchains::clang22_hip64()));
    refused.says(2, &["or later, or the default wave size"]);
    let warned = warnings(&plan_with(need!(toolchains::clang22_hip7()))).concat();
    assert!(
        warned.contains("help: use the default wave size") && !warned.contains("builtin"),
        "{warned}"
    );
}
