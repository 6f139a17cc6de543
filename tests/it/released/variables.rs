//! The environment variables. `library` has those that only a library reads.

use std::path::Path;

use super::fixture::{group, images, plan};
use crate::support::project::{Project, kernel};
use crate::support::{shell, toolchains};

fn with_one_kernel(project: Project, settings: &str) -> Project {
    project.modules("gfx1100", settings).write("k/a.hip", kernel("a"));
    project
}

#[test]
fn variables_outrank_the_manifest() {
    let mut project = with_one_kernel(Project::bare(), "collapse = 'none'\nmin-hip = '6.4'\nwave-size = 32");
    project.set("HIPBUILD_TARGETS", "gfx1030;gfx1101").set("HIPBUILD_COLLAPSE", "all");
    project.set("HIPBUILD_MIN_HIP", "7.1").set("HIPBUILD_WAVE_SIZE", "64");
    let report = plan(&project, "");
    assert_eq!(images(group(&report, "k")), ["gfx10-3-generic/64", "gfx11-generic/64"]);
    assert_eq!(group(&report, "k")["min_hip"], "7.1");

    project.set("HIPBUILD_WAVE_SIZE", "gfx1101=64").set("HIPBUILD_COLLAPSE", "");
    assert_eq!(images(group(&plan(&project, ""), "k")), ["gfx1030/32", "gfx1101/64"], "an empty one counts as unset");
}

#[test]
fn the_target_lists_of_other_tools_come_last() {
    let mut project = Project::bare();
    project.manifest("modules.k.sources = 'k'").write("k/a.hip", "");
    // Each variable outranks those that were set before it.
    for (name, chip) in [("PYTORCH_ROCM_ARCH", "gfx906"), ("AMDGPU_TARGETS", "gfx908"), ("GPU_TARGETS", "gfx90a")] {
        project.set(name, chip);
        assert_eq!(images(group(&plan(&project, ""), "k")), [format!("{chip}/64")]);
    }
    project.modules("gfx1100", "");
    assert_eq!(images(group(&plan(&project, ""), "k")), ["gfx1100/32"]);
}

#[test]
fn two_variables_ask_for_stubs() {
    for (stub, docs_rs, is_stub) in [("", "", false), ("1", "", true), ("", "1", true), ("0", "1", false)] {
        let mut project = with_one_kernel(Project::bare(), "");
        project.set("HIPBUILD_STUB", stub).set("DOCS_RS", docs_rs);
        let report = plan(&project, "");
        assert_eq!(group(&report, "k")["stub"].is_string(), is_stub, "HIPBUILD_STUB={stub} DOCS_RS={docs_rs}");
    }
}

#[test]
fn a_wrong_value_of_a_machine_setting_is_refused() {
    for name in ["HIPBUILD_JOBS", "HIPBUILD_CACHE_LIMIT", "HIPBUILD_PCH", "HIPBUILD_STUB", "HIPBUILD_LAUNCHER"] {
        let mut project = with_one_kernel(Project::bare(), "");
        project.set(name, "no-such-value").run(&["plan", "--unchecked"]).says(2, &[name]);
    }
}

#[test]
fn a_toolchain_variable_that_leads_nowhere_fails_the_build() {
    let toolchain = need!(toolchains::clang22_hip7());
    let cases = [
        ("HIPBUILD_COMPILER", "HIPBUILD_COMPILER"),
        ("HIPCC", "HIPBUILD_COMPILER"),
        ("HIP_CLANG_PATH", "HIPBUILD_COMPILER"),
        ("ROCM_PATH", "ROCM_PATH"),
        ("HIP_PATH", "ROCM_PATH"),
        ("HIP_DEVICE_LIB_PATH", "HIP_DEVICE_LIB_PATH"),
        ("HIP_PLATFORM", "HIP_PLATFORM"),
    ];
    for (name, outranked_by) in cases {
        let mut project = with_one_kernel(Project::new(&toolchain), "");
        let nowhere = project.beside("nowhere");
        project.unset(outranked_by).set(name, nowhere).build(&[]).says(1, &[name]);
    }
}

#[test]
fn flags_come_last_and_two_output_folders_share_a_cache() {
    let mut project = with_one_kernel(Project::new(&need!(toolchains::clang22_builtin())), "flags = '-DLAST=1'");
    let cache = project.beside("cache");
    project.set("HIPBUILD_FLAGS", "-ULAST -DLAST=2").set("HIPBUILD_CACHE_DIR", &cache);
    project.write("k/a.hip", "static_assert(LAST == 2);");
    assert_eq!(project.build(&[]).compiled(), ["k/a.hip gfx1100"]);

    let elsewhere = project.run(&["build", "--json", "--out-dir", "../elsewhere"]);
    assert_eq!(elsewhere.compiled(), [""; 0]);
    assert_eq!(elsewhere.json()["cached"], 1);
}

fn size_of_folder(folder: &Path) -> u64 {
    let mut size = 0;
    for file in walkdir::WalkDir::new(folder) {
        let metadata = file.unwrap().metadata().unwrap();
        if metadata.is_file() {
            size += metadata.len();
        }
    }
    size
}

/// A kernel whose code object holds the whole of `noise.bin`.
const NOISY_KERNEL: &str = "__device__ unsigned char noise[] = {\n#embed \"../noise.bin\"\n};\n__global__ void a() {}";

#[test]
fn the_cache_limit_is_in_mebibytes() {
    const MEBIBYTE: u64 = 1 << 20;
    let mut project = with_one_kernel(Project::new(&need!(toolchains::clang22_builtin())), "");
    let cache = project.beside("cache");
    project.set("HIPBUILD_CACHE_DIR", &cache);

    // These 1.5 MiB are random, so that they would keep their size in a cache that compresses.
    let mut noise = vec![0; 1536 * 1024];
    blake3::Hasher::new().finalize_xof().fill(&mut noise);
    // They must not spell a macro such as `__DATE__`, which keeps a result out of the cache.
    noise.retain(|byte| *byte != b'_');
    project.write("noise.bin", noise).write("k/a.hip", NOISY_KERNEL);
    project.set("HIPBUILD_CACHE_LIMIT", "4").build(&[]).json();
    assert!(size_of_folder(&cache) > MEBIBYTE);

    project.write("k/a.hip", format!("{NOISY_KERNEL} __global__ void b() {{}}"));
    project.set("HIPBUILD_CACHE_LIMIT", "1").build(&[]).json();
    assert!(size_of_folder(&cache) <= MEBIBYTE);
}

/// A launcher that notes each command, and notes when two run at once.
const LAUNCHER: &str = r#"here=$(dirname "$0")
echo "$*" >> "$here/commands"
mkdir "$here/busy" || touch "$here/overlap"
"$@"
status=$?
rmdir "$here/busy"
exit $status"#;

#[test]
fn a_launcher_gets_one_plain_compile_at_a_time() {
    // Two sources with HIP's headers would share a precompiled header. The built-in ones are never precompiled.
    let mut project = with_one_kernel(Project::new(&need!(toolchains::clang22_hip7())), "");
    project.write("k/b.hip", kernel("b"));
    let launcher = shell::script(&project.beside("launcher/ccache"), LAUNCHER);
    project.set("HIPBUILD_LAUNCHER", launcher).set("HIPBUILD_JOBS", "1").set("HIPBUILD_PCH", "0");
    project.build(&[]).json();

    let commands = std::fs::read_to_string(project.beside("launcher/commands")).expect("HIPBUILD_LAUNCHER is used");
    assert!(!commands.contains("-include-pch"), "HIPBUILD_PCH=0 is ignored: {commands}");
    assert!(!project.beside("launcher/overlap").exists(), "HIPBUILD_JOBS=1 is ignored");
}
