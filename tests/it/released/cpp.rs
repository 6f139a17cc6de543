//! What a kernel's source may use: the macros, `<hip_build.h>` and the built-in headers.

use crate::support::project::Project;
use crate::support::toolchains;

#[test]
fn the_released_macros_and_names_compile() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.modules("gfx900 gfx942 gfx1201", "collapse = 'none'\nmodules.one = { sources = 'one', only = 'gfx942' }");
    project.write("k/macros.hip", include_str!("programs/macros.hip"));
    project.write("one/builtin.hip", include_str!("programs/builtin.hip"));

    // The assertions in the sources count only if each of these jobs has run.
    let jobs = ["k/macros.hip gfx1201", "k/macros.hip gfx900", "k/macros.hip gfx942", "one/builtin.hip gfx942"];
    assert_eq!(project.build(&[]).compiled(), jobs);
}
