//! Libraries: host code that must agree with every image, and relocatable device code.

use hip_build::bundle::{CodeObject, scan};

use crate::support::images::{dump, entries, images_of, targets_of};
use crate::support::project::Project;
use crate::support::toolchains::{self, Toolchain};

const MIXED: &str = "gfx90a gfx1100";

/// Enough of HIP to launch a kernel. It compiles in half the time of `<hip/hip_runtime.h>`.
const PRELUDE: &str = "#include <hip/hip_runtime_api.h>\n";

fn library(toolchain: &Toolchain, targets: &str, settings: &str, sources: &[&str]) -> Project {
    let project = Project::new(toolchain);
    set(&project, targets, settings);
    for (name, source) in ["a", "b"].iter().zip(sources) {
        project.write(&format!("k/{name}.cu"), format!("{PRELUDE}{source}"));
    }
    project
}

fn set(project: &Project, targets: &str, settings: &str) {
    project.manifest(&format!(
        "targets = \"{targets}\"\nlibraries.ops.sources = [\"k\"]\n{settings}"
    ));
}

#[test]
fn host_code_may_use_the_wave_size_only_if_all_images_agree() {
    let source = "__global__ void zero(int* p) { *p = 0; }
        extern \"C\" void innocent(int* p) { zero<<<1, 256>>>(p); }
        namespace ops { int one_wave(int* p) { zero<<<1, HIPBUILD_WAVE_SIZE>>>(p); return 0x1001 * \
                  HIPBUILD_WAVE_SIZE; } }";
    let project = library(&need!(toolchains::clang22_hip7()), MIXED, "", &[source]);
    let parts = [
        "k/a.cu",
        "`ops::one_wave` depends on the wave size",
        "gfx90a and gfx1100",
        "ops::wave_size(device)",
    ];
    project.build(&[]).says(1, &parts);
    assert!(project.outputs().is_empty());
    project.build(&["--targets", "gfx1100"]).json();
    let code = need!(dump(
        &project,
        "llvm-objdump-22",
        &["-d"],
        &project.output("libops.a")
    ));
    assert!(code.contains("0x20020"), "the host is told 32:\n{code}");
}

#[test]
fn host_dependence_is_found_wherever_the_value_sits() {
    let (a, b) = (
        "#include <hip_build.h>\n",
        "extern \"C\" void say(const char*);\n",
    );
    let project = library(&need!(toolchains::clang22_hip7()), MIXED, "", &[]);
    let sources = [
        (
            "scaled",
            format!(
                "{a}float halved(float x) {{ return x * 0.3f; }}\nfloat scaled(float x) {{ return \
                 x * hipbuild::wave_size; }}"
            ),
        ),
        (
            "tiled",
            "template <int> __global__ void tile() {}\nvoid tiled() { \
             tile<HIPBUILD_WAVE_SIZE><<<1, 1>>>(); }"
                .into(),
        ),
        ("lanes", "__device__ int lanes[HIPBUILD_WAVE_SIZE];".into()),
        (
            "which",
            format!(
                "{b}void both() {{ say(\"yes\"); say(\"no\"); }}\nvoid which() {{ \
                 say(HIPBUILD_HAS_MFMA ? \"yes\" : \"no\"); }}"
            ),
        ),
    ];
    for (name, source) in &sources {
        project.write(&format!("k/{name}.cu"), format!("{PRELUDE}{source}"));
    }
    let refused = project.build(&[]);
    for (name, _) in sources {
        let value = if name == "which" {
            "HIPBUILD_HAS_MFMA"
        } else {
            "the wave size"
        };
        refused.says(
            1,
            &[&format!(
                "k/{name}.cu: the host code of `{name}` depends on {value}"
            )],
        );
    }
}

#[test]
fn warp_size_is_a_constant_of_the_host_up_to_hip_6_4() {
    let source = "#include <hip/hip_runtime.h>\nint block() { return 4 * warpSize; }";
    let project = library(&need!(toolchains::clang22_hip64()), MIXED, "", &[source]);
    project
        .build(&[])
        .says(1, &["`block` depends on the wave size"]);
}

#[test]
fn device_code_may_use_the_wave_size_in_any_mix() {
    let source = "#include <hip_build.h>
        __global__ __attribute__((amdgpu_flat_work_group_size(1, 2 * HIPBUILD_WAVE_SIZE))) void \
                  turn(int* p) {
          __shared__ int row[hipbuild::wave_size];
          row[p[0]] = HIPBUILD_HAS_MFMA;
          p[1] = row[p[2]];
        }
        int launch(int* p) { int size; (void)hipbuild::device_wave_size(&size); turn<<<1, \
                  size>>>(p); return size; }";
    let project = library(
        &need!(toolchains::clang22_hip7()),
        MIXED,
        "debug = true",
        &[source],
    );
    project.build(&[]).json();
    let archive = project.output("libops.a");
    let sizes: Vec<_> = scan(&archive)
        .map(|bundle| bundle.unwrap().stored_size())
        .collect();
    assert_eq!(sizes, [project.output("ops/a.hipfb").len()]);
}

#[test]
fn what_the_host_registers_must_be_in_every_image() {
    let sources = [
        "#ifndef __gfx1100__\n__global__ void sometimes() {}\n#endif",
        "#ifndef __gfx90a__\nnamespace ops { __device__ int counter; }\n#endif",
    ];
    library(&need!(toolchains::clang22_hip7()), MIXED, "", &sources)
        .build(&[])
        .says(
            1,
            &[
                "k/a.cu: the host code registers `sometimes` (_Z9sometimesv), which is missing \
                 from the image for gfx1100",
                "k/b.cu: the host code registers `ops::counter` (_ZN3ops7counterE), which is \
                 missing from the image for gfx90a",
            ],
        );
}

#[test]
fn cxxflags_and_the_cargo_target_reach_the_host_pass() {
    let source = "#ifndef FROM_CXXFLAGS\n#error a pass lacks the macro\n#endif
        __global__ void zero(int* p) { *p = 0; }";
    let mut project = library(&need!(toolchains::clang22_hip7()), "gfx1100", "", &[source]);
    project
        .set("CXXFLAGS", "-DFROM_CXXFLAGS -flto")
        .build(&[])
        .json();

    project.set("OUT_DIR", project.beside("out"));
    project
        .set("HOST", "x86_64-unknown-linux-gnu")
        .set("TARGET", "aarch64-unknown-linux-gnu");
    let error = project.builder().try_compile().unwrap_err().to_string();
    assert!(
        error.contains("not for aarch64-unknown-linux-gnu") && error.contains("HIPBUILD_LIB_DIR"),
        "{error}"
    );
    project.set("TARGET", "i686-unknown-linux-gnu");
    assert!(
        project
            .builder()
            .try_compile()
            .unwrap_err()
            .to_string()
            .contains("64-bit host")
    );

    project.set("TARGET", "riscv64gc-unknown-linux-gnu");
    assert!(
        project
            .builder()
            .try_compile()
            .unwrap_err()
            .to_string()
            .contains("cannot be built for riscv64gc")
    );

    // This machine may have no C++ headers for the target, so the source declares what its kernel's
    // stub needs.
    project
        .set("TARGET", "aarch64-unknown-linux-gnu")
        .set("HIPBUILD_LIB_DIR", need!(toolchains::runtime()));
    project
        .set("HIPBUILD_FLAGS", "-nogpuinc")
        .set("AR", need!(toolchains::program("llvm-ar-22")));
    project
        .manifest("targets = 'gfx1100'\nlibraries.ops.sources = 'bare.hip'")
        .write(
            "bare.hip",
            "struct dim3 { unsigned x, y, z; };
         extern \"C\" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
         __attribute__((global)) void zero(int* p) { *p = 0; }",
        );
    project.builder().try_compile().unwrap();
    let header = need!(dump(
        &project,
        "llvm-readelf-22",
        &["-h"],
        &project.output("libops.a")
    ));
    assert!(header.contains("AArch64"), "{header}");
}

/// Each file has a `static` variable and a `static` kernel of the same name, and the host uses the
/// variable last.
const LINKED: [&str; 2] = [
    "static __device__ int calls;
     __device__ int total;
     __device__ int lanes() { return HIPBUILD_WAVE_SIZE; }
     static __global__ void step() { total += ++calls; }
     int first(int* p) { step<<<1, 1>>>(); return hipMemcpyFromSymbol(p, calls, 4); }",
    "static __device__ int calls = 7;
     extern __device__ int total;
     __device__ int lanes();
     static __global__ void step() { total -= ++calls; }
     template <int N> __global__ void scale(int* p) { *p = N * lanes() + total; }
     #ifdef __gfx1031__
     __device__ int keeps_the_whole_library_exact;
     #endif
     int second(int* p) { step<<<1, 1>>>(); scale<3><<<1, 1>>>(p); return hipMemcpyFromSymbol(p, \
     calls, 4); }",
];

fn check_linked(project: &Project) {
    let report = project.build(&[]).json();
    assert_eq!(
        [targets_of(&report, "a"), targets_of(&report, "b")],
        ["gfx90a gfx1030"; 2]
    );
    assert_eq!(scan(&project.output("libops.a")).count(), 1);
    let images = entries(&project.output("ops/linked.hipfb"));
    for ((_, image), lanes) in images.iter().zip([64, 32]) {
        let object = CodeObject::parse(image).unwrap();
        assert_eq!(
            object
                .kernels()
                .iter()
                .map(|it| it.wave_size().lanes())
                .collect::<Vec<_>>(),
            [lanes; 3]
        );
        let symbols = need!(dump(project, "llvm-readelf-22", &["--dyn-syms"], image));
        assert_eq!(symbols.matches("calls.static.").count(), 2, "{symbols}");
        let code = need!(dump(project, "llvm-objdump-22", &["-d"], image));
        assert!(code.contains(&format!("{:#x}", 3 * lanes)), "{code}");
    }
}

#[test]
fn relocatable_code_is_linked_for_each_image_and_is_the_same_in_any_directory() {
    let toolchain = need!(toolchains::clang22_hip7());
    let [one, other] = ["gfx90a gfx1030", "gfx1030 gfx90a"]
        .map(|it| library(&toolchain, it, "libraries.ops.rdc = true", &LINKED));
    check_linked(&one);
    other.build(&[]).json();
    assert!(one.outputs() == other.outputs());
}

#[test]
fn a_listed_generic_keeps_each_linked_sources_macro() {
    let sources = [
        "#if __gfx1201__\nint one;\n#endif",
        "#if __gfx1200__ || __gfx1201__\nint both;\n#endif",
    ];
    let project = library(
        &need!(toolchains::clang22_hip7()),
        "gfx12-generic",
        "libraries.ops.rdc = true",
        &sources,
    );
    let plan = project.run(&["plan", "--json"]).json();
    assert!(plan["warnings"][0].as_str().unwrap().contains("k/a.cu:2"));
    assert!(
        images_of(&plan, "b")[0]["reason"]
            .as_str()
            .unwrap()
            .contains("__gfx1200__ defined")
    );
}

#[test]
fn a_device_function_that_no_source_defines_is_named() {
    let source = "__device__ int absent();\n__global__ void a(int* p) { *p = absent(); }";
    let project = library(
        &need!(toolchains::clang22_hip7()),
        "gfx90a",
        "libraries.ops.rdc = true",
        &[source],
    );
    project.build(&[]).says(
        1,
        &[
            "could not link the library `ops` for gfx90a",
            "absent()",
            "own sources",
        ],
    );
}

#[test]
fn an_old_hipcc_builds_plain_and_relocatable_libraries() {
    let project = library(
        &need!(toolchains::hipcc52()),
        "gfx90a gfx1030",
        "libraries.ops.rdc = true",
        &LINKED,
    );
    check_linked(&project);
    std::fs::remove_file(project.path("k/b.cu")).unwrap();
    set(&project, "gfx90a", "");
    project.build(&[]).json();
    assert_eq!(scan(&project.output("libops.a")).count(), 1);
}

#[test]
fn a_device_link_may_be_too_long_for_a_command_line() {
    let project = library(
        &need!(toolchains::clang22_hip7()),
        "gfx90a",
        "",
        &["__global__ void a() {}"],
    );
    // Each of these becomes an argument of lld, and together they pass 30,000 characters.
    let flags: Vec<_> = (0..400)
        .map(|number| format!("'-Xoffload-linker', '--defsym=symbol_{number:0>70}=0'"))
        .collect();
    set(
        &project,
        "gfx90a",
        &format!("libraries.ops.rdc = true\nflags = [{}]", flags.join(", ")),
    );
    project.build(&[]).says(0, &[]);
    let last_symbol = format!("symbol_{:0>70}", 399);
    assert!(crate::support::samples::has_bytes(
        &project.output("libops.a"),
        last_symbol
    ));
}
