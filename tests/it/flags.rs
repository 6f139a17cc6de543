//! Users' macros and flags do not trip over what we add to a compile.

use crate::support::project::{Project, kernel};
use crate::support::toolchains;

#[test]
fn any_single_letter_can_be_defined_with_the_built_in_headers() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let defines = ('A'..='Z')
        .map(|letter| format!("defines.{letter} = 4"))
        .collect::<Vec<_>>()
        .join("\n");
    let source = "extern \"C\" __global__ void scale(float2* p) { *p *= max(N, __shfl(T, 0)); }";
    assert_eq!(
        project
            .modules("gfx90a", &defines)
            .write("k/a.hip", source)
            .build(&[])
            .compiled()
            .len(),
        1
    );
}

#[test]
fn warnings_as_errors_spare_a_generic_target_on_clang_19() {
    let project = Project::new(&need!(toolchains::clang19_builtin()));
    project
        .modules("gfx1030", "flags = [\"-Wall\", \"-Werror\"]")
        .write("k/a.hip", kernel("a"));
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx10-3-generic"]);
    project
        .write("k/a.hip", "__global__ void a() { int unused; }")
        .build(&[])
        .says(1, &["[-Werror,-Wunused-variable]"]);
}
