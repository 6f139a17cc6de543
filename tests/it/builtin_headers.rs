//! The built-in headers against HIP's own, and `<hip_build.h>` in both header modes.

mod cases;
pub(crate) mod clang;

use std::collections::BTreeSet;

use self::clang::{Clang, Kernel};
use crate::support::toolchains;

/// Fails with every case whose two kernels differ.
#[track_caller]
fn assert_same(cases: &[String], ours: &[Kernel], theirs: &[Kernel], setting: &str) {
    assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
    let differing = cases
        .iter()
        .zip(ours.iter().zip(theirs))
        .filter(|(_, (ours, theirs))| ours != theirs);
    let report: Vec<_> = differing
        .map(|(case, (ours, theirs))| {
            format!(
                "{case}\n  built-in: {}\n  HIP:      {}",
                ours.join("; "),
                theirs.join("; ")
            )
        })
        .collect();
    assert!(report.is_empty(), "{setting}:\n{}", report.join("\n"));
}

#[test]
fn functions_compile_to_the_instructions_of_hips() {
    let (ours, theirs) = (
        need!(toolchains::clang22_builtin()),
        need!(toolchains::clang22_hip7()),
    );
    let cases = cases::same_code();
    for (target, wave) in [("gfx90a", 64), ("gfx12-generic", 32)] {
        let [ours, theirs] =
            [&ours, &theirs].map(|toolchain| Clang::new(toolchain, target, wave).kernels(&cases));
        assert_same(&cases, &ours, &theirs, target);
    }
}

#[test]
fn functions_written_another_way_give_the_results_of_hips() {
    let hip = need!(toolchains::clang22_hip7());
    let builtin = [
        need!(toolchains::clang22_builtin()),
        need!(toolchains::clang19_builtin()),
    ];
    let cases = cases::same_results();
    for (builtin, (target, wave)) in builtin.iter().zip([("gfx90a", 64), ("gfx1100", 32)]) {
        let [ours, theirs] =
            [builtin, &hip].map(|toolchain| Clang::new(toolchain, target, wave).results(&cases));
        assert_same(
            &cases,
            &ours,
            &theirs,
            &format!("{}, {target}", builtin.name),
        );
    }
}

#[test]
fn every_function_is_compared() {
    let toolchain = need!(toolchains::clang22_builtin());
    let cases = [cases::same_code(), cases::same_results()]
        .concat()
        .join("\n");
    let used: BTreeSet<&str> = cases
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .collect();
    let defined = Clang::new(&toolchain, "gfx90a", 64).functions();
    assert!(
        defined.contains("atomicAdd") && defined.contains("__shfl_xor"),
        "{defined:?}"
    );
    let left_out: Vec<_> = defined
        .iter()
        .filter(|name| match name.strip_prefix("operator") {
            Some(sign) => !cases.contains(&format!("v {sign} ")),
            None => !used.contains(name.as_str()),
        })
        .collect();
    assert!(left_out.is_empty(), "no case calls {left_out:?}");
}

#[test]
fn an_older_clang_links_every_function_without_a_library() {
    let toolchain = need!(toolchains::clang19_builtin());
    let nm = need!(toolchains::program("llvm-nm-22"));
    let cases = [cases::same_code(), cases::same_results()].concat();
    for (target, wave, level) in [("gfx10-3-generic", 32, "-O0"), ("gfx1100", 64, "-O3")] {
        let clang = Clang::new(&toolchain, target, wave).flags(&[level, "-mcode-object-version=6"]);
        assert_eq!(clang.undefined_symbols(&cases, &nm), "", "{target}");
    }
}

#[test]
fn sizes_are_read_where_each_code_object_version_has_them() {
    let builtin = [
        need!(toolchains::clang22_builtin()),
        need!(toolchains::clang19_builtin()),
    ];
    // The HSA dispatch packet has block sizes from byte 4 and grid sizes from byte 12. From version
    // 5 on, the hidden arguments, which follow the case's 16 bytes, have block counts at their
    // start and block sizes from byte 12.
    let cases = ["blockDim.x", "blockDim.z", "gridDim.x", "gridDim.z"].map(String::from);
    let in_packet: [&[&[u32]]; 4] = [&[&[4]], &[&[8]], &[&[4, 12]], &[&[8, 20]]];
    let hidden: [&[&[u32]]; 4] = [&[&[28]], &[&[32]], &[&[16], &[12, 28]], &[&[24], &[20, 32]]];
    for toolchain in &builtin {
        for (version, expected) in [(4, in_packet), (5, hidden), (6, hidden)] {
            let flag = format!("-mcode-object-version={version}");
            let kernels = Clang::new(toolchain, "gfx90a", 64)
                .flags(&[&flag])
                .kernels(&cases);
            for ((case, kernel), expected) in cases.iter().zip(kernels).zip(expected) {
                let loads = kernel
                    .iter()
                    .filter(|line| line.starts_with("s_load_dword "));
                let offsets = loads.map(|line| {
                    u32::from_str_radix(line.rsplit_once("0x").unwrap().1, 16).unwrap()
                });
                let offsets: Vec<u32> = offsets.collect::<BTreeSet<_>>().into_iter().collect();
                assert!(
                    expected.contains(&&offsets[..]),
                    "{case}, {}, {flag}: {kernel:#?}",
                    toolchain.name
                );
            }
        }
    }
}

#[test]
fn a_name_outside_the_subset_is_an_error_that_names_the_setting() {
    let uses = [
        "sinf(1.f)",
        "powf(1.f, 2)",
        "exp(1.0)",
        "printf(\"%d\", 1)",
        "__syncthreads_or(1)",
        "(__half*)0",
    ];
    let source = uses
        .iter()
        .enumerate()
        .map(|(n, code)| format!("__global__ void k{n}() {{ (void){code}; }}\n"));
    let source: String = source.collect();
    for toolchain in [
        need!(toolchains::clang22_builtin()),
        need!(toolchains::clang19_builtin()),
    ] {
        let errors = Clang::new(&toolchain, "gfx90a", 64).errors(&source);
        assert_eq!(errors.len(), uses.len(), "{errors:#?}");
        let advice = "not in hip-build's built-in headers; set headers = \"hip\"";
        assert!(
            errors.iter().all(|error| error.ends_with(advice)),
            "{errors:#?}"
        );
    }
}

#[test]
fn a_kernel_may_bring_its_own_copy_of_a_missing_function() {
    let source = "__device__ float tanhf(float x) { return x; }\n__global__ void k(float* p) { *p \
                  = tanhf(*p); }";
    assert_eq!(
        Clang::new(&need!(toolchains::clang19_builtin()), "gfx90a", 64).errors(source),
        [""; 0]
    );
}

#[test]
fn a_32_bit_lane_mask_is_refused() {
    let source = "__global__ void k(int* p) { *p = __shfl_sync(0xffffffff, *p, 0); }";
    let errors = Clang::new(&need!(toolchains::clang19_builtin()), "gfx90a", 64).errors(source);
    assert!(
        errors.len() == 1 && errors[0].contains("hipbuild::full_mask"),
        "{errors:#?}"
    );
}

#[test]
fn the_full_mask_suits_the_sync_functions() {
    let all = [
        toolchains::clang19_builtin(),
        toolchains::clang22_hip64(),
        toolchains::clang22_hip7(),
    ];
    for toolchain in all.iter().flatten() {
        for (target, wave, mask) in [("gfx90a", 64, u64::MAX), ("gfx1100", 32, u32::MAX.into())] {
            let source = format!(
                "#define HIP_ENABLE_WARP_SYNC_BUILTINS
                #include <hip_build.h>
                #include <hip/hip_runtime.h>
                static_assert(hipbuild::wave_size == {wave} && hipbuild::full_mask == {mask}ull);
                __global__ void k(hipbuild::lane_mask_t* p) {{ *p = \
                 __ballot_sync(hipbuild::full_mask, *p > 1); }}"
            );
            assert_eq!(
                Clang::new(toolchain, target, wave).errors(&source),
                [""; 0],
                "{}",
                toolchain.name
            );
        }
    }
}

#[test]
fn host_code_asks_the_runtime_and_is_the_same_for_both_wave_sizes() {
    let toolchain = need!(toolchains::clang22_hip64());
    let source = "#include <hip_build.h>
        __global__ void k(int* p) { *p = hipbuild::wave_size; }
        int lanes() { int size = 0; return hipbuild::device_wave_size(&size) == hipSuccess ? size \
                  : -1; }";
    let [narrow, wide] =
        [32, 64].map(|wave| Clang::new(&toolchain, "gfx90a", wave).host_assembly(source));
    assert!(narrow.contains("hipDeviceGetAttribute"), "{narrow}");
    assert_eq!(narrow, wide);
}
