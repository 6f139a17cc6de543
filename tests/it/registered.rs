//! What a library's host code registers: which names may be missing from its images, and which may
//! not.

use crate::support::project::Project;
use crate::support::toolchains;

/// Empty tags and other constants that host code takes by reference, as rocThrust does with
/// `thrust::device`.
const CONSTANTS: &str = "struct OnGpu {};
    __device__ constexpr OnGpu on_gpu{};
    namespace policy { static const __device__ OnGpu device; inline __device__ constexpr OnGpu \
                         par{}; }
    template <class T> __device__ constexpr T one = 1;
    __constant__ const int table[] = {1, 2};
    __global__ void fill(int* p) { *p = one<int> + table[*p]; }
    void use(const void*);
    void go(int* p) {
      use(&on_gpu), use(&policy::device), use(&policy::par), use(&one<int>), use(table);
      fill<<<1, 32>>>(p);
    }";

/// A library for two GPUs with a source for each text.
fn library(settings: &str, sources: &[&str]) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_hip7()?);
    project.manifest(&format!(
        "targets = 'gfx90a gfx1100'\nlibraries.ops.sources = 'k'\n{settings}"
    ));
    for (index, source) in sources.iter().enumerate() {
        project.write(
            &format!("k/{index}.hip"),
            format!("#include <hip/hip_runtime_api.h>\n{source}"),
        );
    }
    Some(project)
}

#[test]
fn a_constant_that_no_image_exports_builds() {
    for settings in ["", "opt-level = 0", "libraries.ops.rdc = true"] {
        need!(library(settings, &[CONSTANTS]))
            .build(&[])
            .says(0, &[]);
    }
}

#[test]
fn any_other_missing_name_is_an_error_beside_such_constants() {
    let sources = [
        "#ifndef __HIP_DEVICE_COMPILE__\n__global__ void nowhere() {}\n#endif",
        "#ifndef __HIP_DEVICE_COMPILE__\n__device__ int counter;\n#endif",
        "#ifndef __gfx1100__\nextern __device__ const int limit;\n__device__ const int limit = \
         4;\n#endif",
    ]
    .map(|missing| format!("{CONSTANTS}\n{missing}"));
    need!(library("", &sources.each_ref().map(String::as_str)))
        .build(&[])
        .says(
            1,
            &[
                "`nowhere` (_Z7nowherev), which is missing from the image for gfx90a, gfx1100",
                "`counter`, which is missing from the image for gfx90a, gfx1100",
                "`limit`, which is missing from the image for gfx1100",
            ],
        );
}

#[test]
fn the_address_sanitizer_neither_fails_the_check_nor_turns_it_off() {
    let mut in_variable = need!(library("", &[CONSTANTS]));
    in_variable.set("CXXFLAGS", "-fsanitize=address");
    for project in [
        in_variable,
        need!(library("flags = ['-fsanitize=address']", &[CONSTANTS])),
    ] {
        project.build(&[]).says(0, &[]);
        assert!(
            project
                .output("libops.a")
                .windows(11)
                .any(|bytes| bytes == b"__asan_init")
        );
        let source = "#include <hip/hip_runtime_api.h>\n#ifndef __gfx1100__\n__global__ void \
                      sometimes() {}\n#endif";
        project
            .write("k/1.hip", source)
            .build(&[])
            .says(1, &["registers `sometimes`", "image for gfx1100"]);
    }
}
