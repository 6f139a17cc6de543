//! The wave size as kernels see it, and the warnings about it.

use hip_build::bundle::CodeObject;

use crate::support::images::{entries, instructions};
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

#[test]
fn macros_and_metadata_agree_on_wave64_for_rdna() {
    let source = "#include <hip_build.h>
        static_assert(hipbuild::wave_size == HIPBUILD_WAVE_SIZE && __AMDGCN_WAVEFRONT_SIZE__ == \
                  HIPBUILD_WAVE_SIZE);
        extern \"C\" __global__ void a(int* p) { *p = 0x1000 * HIPBUILD_WAVE_SIZE + \
                  __builtin_amdgcn_wavefrontsize(); }";
    for toolchain in [
        need!(toolchains::clang19_builtin()),
        need!(toolchains::clang22_hip7()),
    ] {
        let mut project = Project::new(&toolchain);
        project
            .modules("gfx1100 gfx1101", "wave-size = { gfx1101 = 64 }")
            .write("k/a.hip", source);
        let built = project.set("HIPBUILD_WAVE_SIZE", "gfx1100=64").build(&[]);
        assert_eq!(
            built
                .says(0, &["wave size 64 on gfx1100,"])
                .stderr
                .matches("will report 32")
                .count(),
            1
        );
        for ((_, image), lanes) in entries(&project.output("k/a.hipfb")).iter().zip([64, 32]) {
            assert_eq!(
                CodeObject::parse(image)
                    .unwrap()
                    .wave_size()
                    .unwrap()
                    .lanes(),
                lanes
            );
            assert!(
                need!(instructions(&project, image))
                    .iter()
                    .any(|it| it.contains(&format!("{:#x}", 0x1001 * lanes)))
            );
        }
    }
}

#[test]
fn old_headers_refuse_wave64_for_rdna_up_front() {
    let project = Project::new(&need!(toolchains::clang22_hip64()));
    project.modules("gfx1100", "").write("k/a.hip", kernel("a"));
    project
        .build(&["--wave-size", "64"])
        .says(2, &["HIP 6.4", "refuse wave size 64 on gfx1100", "builtin"]);
}

#[test]
fn the_old_macro_works_with_one_warning() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.write(
        "k/a.hip",
        "\nstatic_assert(__AMDGCN_WAVEFRONT_SIZE == HIPBUILD_WAVE_SIZE);",
    );
    let built = project.modules("gfx90a gfx1100", "").build(&[]);
    assert_eq!(
        built
            .says(0, &["k/a.hip:2"])
            .stderr
            .matches("use HIPBUILD_WAVE_SIZE")
            .count(),
        1
    );
}

#[test]
fn a_ballot_that_loses_lanes_is_warned_of() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.write(
        "k/a.hip",
        "__global__ void a(unsigned* p) {\n unsigned votes = __ballot(*p);\n *p = votes; }",
    );
    project
        .modules("gfx90a", "")
        .build(&[])
        .says(0, &["k/a.hip:2", "loses integer precision"]);
    assert_eq!(
        project.build(&["--targets", "gfx1100"]).json()["warnings"],
        serde_json::json!([])
    );
}
