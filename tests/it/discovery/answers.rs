//! What a compiler says about itself is read in full or is an error, whatever the directories are
//! called.

use super::small;
use crate::support::project::Project;
use crate::support::shell::{script, wrap_compiler};
use crate::support::toolchains::{self, Toolchain};

#[test]
fn the_name_of_the_output_directory_does_not_turn_the_host_check_off() {
    let compiler = need!(toolchains::program("clang-19"));
    let project = Project::new(&Toolchain {
        compiler,
        ..need!(toolchains::clang22_hip64())
    });
    // The device libraries are too new for this clang, and the kernel needs none.
    project
        .manifest("targets = 'gfx90a gfx1030'\nlibraries.ops.sources = 'k'\nflags = ['-nogpulib']");
    project.write(
        "k/a.hip",
        "#include <hip/hip_runtime_api.h>
         __global__ void fill(float* p) { *p = 1; }
         extern \"C\" void launch(float* p) { fill<<<1, HIPBUILD_WAVE_SIZE>>>(p); }",
    );
    for directory in ["../o'brien", "../it's \"$HOME\" #1"] {
        project
            .run(&["build", "--out-dir", directory])
            .says(1, &["`launch` depends on the wave size"]);
    }
}

#[test]
fn an_answer_that_lacks_a_part_is_an_error_that_names_the_part() {
    let toolchain = need!(toolchains::clang22_builtin());
    for (edit, said) in [
        ("/\"-cc1\"/d", "`-###` printed no `-cc1` command"),
        (
            "s/\"-resource-dir\"/\"-other\"/",
            "`-###` printed no `-resource-dir`",
        ),
        ("s,/lld\",/gone/lld\",", "/gone/lld, which is not a file"),
        ("/ version /d", "`-v` printed no version"),
        ("/^Target:/d", "`-v` printed no `Target:` line"),
        ("/^End of search/d", "`-v` printed no include search list"),
        ("/^.gfx/d", "`--print-supported-cpus` printed no AMD GPU"),
    ] {
        let mut project = small(&toolchain);
        wrap_compiler(
            &mut project,
            &toolchain,
            &format!("\"$real\" \"$@\" 2>&1 | sed '{edit}' >&2; exit"),
        );
        project
            .build(&[])
            .says(1, &["cannot read the answer of", "wrapper/clang", said]);
    }
}

#[test]
fn a_command_of_hipcc_that_cannot_be_split_is_an_error() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut project = small(&toolchain);
    let body = format!(
        "echo \"hipcc-cmd: {} -I/o'brien\"",
        toolchain.compiler.display()
    );
    let hipcc = script(&project.beside("hipcc"), &body);
    project
        .set("HIPBUILD_COMPILER", hipcc)
        .build(&[])
        .says(1, &["hipcc", "a quote that is not closed", "-I/o'brien"]);
}
