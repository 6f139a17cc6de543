//! Arguments reach the compiler unchanged, however odd or long.

use hip_build::bundle::Bundle;

use super::small;
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

const ODD: &str = "a b 'c' \"d\" $HOME `e` #f é";

/// A source that compiles only if `TEXT` is that text and a backslash.
fn checking_source() -> String {
    let text = format!("R\"({ODD}\\)\"");
    format!(
        "#include <odd.h>\nstatic_assert(__builtin_strcmp(TEXT, {text}) == 0);\n{}",
        kernel("a")
    )
}

#[test]
fn odd_characters_in_paths_and_defines_arrive_unchanged() {
    let all = [
        toolchains::hipcc52(),
        toolchains::clang19_builtin(),
        toolchains::clang22_hip64(),
        toolchains::clang22_hip7(),
    ];
    for toolchain in all.into_iter().flatten() {
        let mut project = Project::new(&toolchain);
        project
            .write(&format!("{ODD}/{ODD}.hip"), checking_source())
            .write(&format!("{ODD}/inc/odd.h"), "");
        project.manifest("targets = 'gfx90a'");
        if let Some(root) = toolchain.root.filter(|root| root != "/usr") {
            let link = project.beside(&format!("rocm {ODD}"));
            std::os::unix::fs::symlink(root, &link).unwrap();
            project.set("ROCM_PATH", link);
        }
        let mut build = project.builder();
        build
            .out_dir(project.beside(ODD))
            .include(format!("{ODD}/inc"))
            .define("TEXT", format!("R\"({ODD}\\)\""));
        build.module("k").source(ODD);
        let output = build
            .try_compile()
            .unwrap_or_else(|error| panic!("{}: {error}", toolchain.name));
        Bundle::parse(&std::fs::read(&output.files()[1]).unwrap()).unwrap();

        project.write(&format!("{ODD}/inc/odd.h"), "#include <not-there.h>");
        assert!(
            build.try_compile().is_err(),
            "{}: the header's name was misread",
            toolchain.name
        );
    }
}

#[test]
fn a_command_too_long_for_the_system_goes_through_a_response_file() {
    let project = small(&need!(toolchains::clang22_builtin()));
    // Linux takes no single argument above 128 KiB.
    let long = format!("\"{}\"", "x".repeat(200_000));
    project.write("odd.h", "").write(
        "k/a.hip",
        checking_source() + "static_assert(sizeof LONG == 200001);",
    );
    let mut build = project.builder();
    build
        .include(".")
        .define("LONG", long)
        .define("TEXT", format!("R\"({ODD}\\)\""))
        .try_compile()
        .unwrap();
}

#[test]
fn an_output_directory_that_cargo_cannot_be_told_of_is_refused() {
    let project = small(&need!(toolchains::clang22_builtin()));
    project
        .run(&["build", "--out-dir", "two\nlines"])
        .says(2, &["not one line of UTF-8"]);
}
