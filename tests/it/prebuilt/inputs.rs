//! All that a compile may read is either in the record, or refused with a way out.

use std::fs;

use super::{
    SETTINGS, SOURCE, build_without_compiler, prebuilt_package, replace_in, write_own_bitcode,
};
use crate::support::project::Project;
use crate::support::shell::wrap_compiler;
use crate::support::toolchains;

const KERNEL: &str = "__global__ void a(int* p) { *p = 1; }\n";

/// A package with one source, of which nothing is stored yet.
fn package(source: &str, settings: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project.write("k/a.hip", format!("{source}\n{KERNEL}"));
    project.modules("gfx90a", &format!("prebuilt = 'stored'\n{settings}"));
    Some(project)
}

#[track_caller]
fn assert_is_refused(project: &Project, parts: &[&str]) {
    let refused = project.run(&["prebuild"]);
    refused
        .says(1, &["the group `k` cannot be prebuilt", "help:"])
        .says(1, parts);
    assert!(!project.path("stored").exists());
}

#[track_caller]
fn assert_is_stale(project: &Project, change: &str) {
    project.run(&["prebuild", "--check"]).says(1, &[change]);
    build_without_compiler(project, &[]).says(1, &[change]);
}

#[test]
fn a_file_that_is_saved_during_the_build_is_not_stored_under_its_new_hash() {
    let toolchain = need!(toolchains::clang22_builtin());
    // The last of these is new, and would be included in place of the header that was read.
    for file in ["k/a.hip", "include/value.h", "k/value.h"] {
        let mut project = need!(package("#include \"value.h\"", "include = 'include'"));
        project.write("include/value.h", "");
        let save_after_compile = format!(
            r#"case "$*" in *k/a.hip*) "$real" "$@" || exit; echo "// Saved." >> "$top/package/{file}"; exit;; esac"#
        );
        wrap_compiler(&mut project, &toolchain, &save_after_compile);
        assert_is_refused(&project, &[&format!("{file} changed while it was built")]);
    }
}

#[test]
fn what_the_cache_cannot_know_is_not_stored() {
    let own_bitcode = "flags = '-Xclang -mlink-builtin-bitcode -Xclang own.bc'";
    for (source, settings, cause) in [
        (r#"asm(".incbin \"k/a.hip\"");"#, "", "#embed"),
        (
            "#define NAME <x.h>\n#if __has_include(NAME)\n#endif",
            "",
            "may ask for any file",
        ),
        (
            "__device__ char built[] = __TIME__;",
            "",
            "may read the clock",
        ),
        ("", "flags = '-march=native'", "`-march=native`"),
        ("", own_bitcode, "-mlink-builtin-bitcode"),
    ] {
        let project = need!(package(source, settings));
        need!(write_own_bitcode(&project, "."));
        assert_is_refused(&project, &["k/a.hip", cause]);
    }
}

#[test]
fn a_header_that_users_would_not_get_from_their_own_copy_is_refused() {
    let mut project = need!(package("#include <value.h>", ""));
    project
        .write("../outside/value.h", "")
        .write("include/value.h", "");
    let [outside, inside] = [project.beside("outside"), project.path("include")];
    for directory in [&outside, &inside] {
        project.set("CPATH", directory);
        assert_is_refused(&project, &["value.h, in a directory of CPATH", "`include`"]);
    }
    // An empty item stands for the package's directory, whose files are its own all the same.
    project.set("CPATH", "/nowhere:");

    let [outside, inside] = [outside.display(), inside.display()];
    let is_outside = "outside/value.h, which is outside the package";
    for (source, settings, cause) in [
        (
            "#include <value.h>".into(),
            format!("include = '{outside}'"),
            is_outside,
        ),
        (
            format!("#include \"{outside}/value.h\""),
            String::new(),
            is_outside,
        ),
        (
            "#if __has_include(<value.h>)\n#endif".into(),
            format!("flags = '-I{outside}'"),
            is_outside,
        ),
        (
            "#include <value.h>".into(),
            format!("flags = '-I{inside}'"),
            "the absolute path",
        ),
        (
            format!("#include \"{inside}/value.h\""),
            String::new(),
            "the absolute path",
        ),
    ] {
        project.write("k/a.hip", format!("{source}\n{KERNEL}"));
        project.modules("gfx90a", &format!("prebuilt = 'stored'\n{settings}"));
        assert_is_refused(&project, &[cause]);
    }

    // A workspace's own header, by a relative path, is tracked.
    project.write(
        "k/a.hip",
        format!("#include \"../../outside/value.h\"\n{KERNEL}"),
    );
    project.run(&["prebuild"]).says(0, &[]);
    project.write("../outside/value.h", "// An edit.");
    assert_is_stale(&project, "../outside/value.h changed");
}

#[test]
fn the_environment_of_a_compile_counts() {
    let mut project = need!(prebuilt_package());
    project
        .write("../outside/tuning.h", "")
        .write("../unrelated/shape.h", "");
    let [outside, unrelated] = [project.beside("outside"), project.beside("unrelated")];
    for (variable, value, change) in [
        ("HIPBUILD_FLAGS", "-DA", "`HIPBUILD_FLAGS` is `-DA`"),
        (
            "HIPCC_COMPILE_FLAGS_APPEND",
            "-DA",
            "`HIPCC_COMPILE_FLAGS_APPEND` is `-DA`",
        ),
        (
            "CPATH",
            outside.to_str().unwrap(),
            "outside/tuning.h is new",
        ),
    ] {
        build_without_compiler(project.set(variable, value), &[]).says(1, &[change]);
        project.unset(variable);
    }
    // The directories of `include` come before those of the variable.
    build_without_compiler(project.set("CPATH", unrelated), &[]).says(0, &[]);
}

#[test]
fn a_response_file_and_a_configuration_file_count() {
    let project = need!(package("", "flags = ['@flags.rsp', '--config=./own.cfg']"));
    project
        .write("flags.rsp", "-DA=1")
        .write("own.cfg", "-DB=1");
    project.run(&["prebuild"]).says(0, &[]);
    project.write("own.cfg", "-DB=2");
    assert_is_stale(&project, "own.cfg changed");
    project.write("flags.rsp", "-DA=2");
    assert_is_stale(&project, "`flags` is `-DA=2");
}

#[test]
fn the_line_ends_of_an_embedded_file_count_and_those_of_a_source_do_not() {
    let source = "__device__ char text[] = {\n#embed \"text.txt\"\n};";
    let project = need!(package(source, "flags = '-w'"));
    project
        .write("k/text.txt", "a\nb\n")
        .run(&["prebuild"])
        .says(0, &[]);
    replace_in(&project, "k/a.hip", "\n", "\r\n");
    build_without_compiler(&project, &[]).says(0, &[]);
    replace_in(&project, "k/text.txt", "\n", "\r\n");
    assert_is_stale(&project, "k/text.txt changed");
}

#[test]
fn a_new_header_in_place_of_one_of_the_toolchains_counts() {
    for toolchain in [
        need!(toolchains::clang22_builtin()),
        need!(toolchains::clang22_hip64()),
    ] {
        let project = Project::new(&toolchain);
        project.write("k/a.hip", format!("#include <hip/hip_runtime.h>\n{KERNEL}"));
        project.write("include/other.h", "");
        project.modules("gfx90a", "prebuilt = 'stored'\ninclude = 'include'");
        project.run(&["prebuild"]).says(0, &[]);
        // Only the toolchain's own headers include the second one.
        for header in ["include/hip/hip_runtime.h", "include/stddef.h"] {
            assert_is_stale(project.write(header, ""), &format!("{header} is new"));
            fs::remove_file(project.path(header)).unwrap();
        }
        project.write("include/unrelated.h", "");
        build_without_compiler(&project, &[]).says(0, &[]);
    }
}

#[test]
fn a_file_that_is_only_probed_for_counts_when_it_goes() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .write("k/a.hip", SOURCE)
        .write("include/shape.h", super::HEADER);
    project
        .write("include/tuning.h", "")
        .modules("gfx90a", SETTINGS);
    project.run(&["prebuild"]).says(0, &[]);
    fs::remove_file(project.path("include/tuning.h")).unwrap();
    assert_is_stale(&project, "include/tuning.h is gone");
}

#[test]
fn output_that_was_made_with_other_built_in_headers_is_stale() {
    let project = need!(prebuilt_package());
    let short_hash = |bytes: &[u8]| blake3::hash(bytes).to_hex()[..32].to_owned();
    let header = "builtin/hip/builtin/wave.h";
    let ours = fs::read(crate::support::repository().join("templates").join(header)).unwrap();

    // This is the record that a release with another header would have written.
    let record = fs::read_to_string(project.path("stored/record.txt")).unwrap();
    let entry = &record[record.find("group ").unwrap()..record.find("checksum ").unwrap()];
    let other = entry.replace(&short_hash(&ours), &short_hash(b"another header"));
    let checksum = short_hash(other.as_bytes());
    project.write(
        "stored/record.txt",
        format!("format 2\n{other}checksum {checksum}\n"),
    );
    assert_is_stale(&project, &format!("hip-build's own header {header}"));
}
