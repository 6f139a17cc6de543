//! Debian's clang 22 and HIP 7.2, laid out as AMD's packages are: with a launcher named
//! `amdclang++`, and configuration files that include `rocm.cfg`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::project::{Project, kernel};
use crate::support::report::{assert_took_shortcuts, assert_warns_once, warnings};
use crate::support::shell::script;
use crate::support::{repository, run, toolchains};

const ROCM_CFG: &str =
    "-Wl,--enable-new-dtags\n--rocm-path='<CFGDIR>/../../..'\n-frtlib-add-rpath\n";

/// A package of three kernels, with no variable but a `PATH` that leads to the installation.
struct AmdMachine {
    project: Project,
    /// The directory with the compiler's real files.
    bin: PathBuf,
}

impl AmdMachine {
    fn new() -> Option<Self> {
        let toolchain = toolchains::clang22_hip7()?;
        let mut project = Project::new(&toolchain);
        for name in ["a", "b", "c"] {
            project.write(&format!("k/{name}.hip"), kernel(name));
        }
        project.modules("gfx90a", "");

        let root = project.beside("rocm");
        let bin = root.join("lib/llvm/bin");
        install_compiler(&toolchain.compiler.canonicalize().unwrap(), &bin);
        fs::create_dir(root.join("bin")).unwrap();
        symlink("../lib/llvm/bin/amdclang++", root.join("bin/amdclang++")).unwrap();
        symlink(
            toolchain.root.as_ref()?.join("include"),
            root.join("include"),
        )
        .unwrap();
        symlink(toolchain.device_libraries()?.parent()?, root.join("amdgcn")).unwrap();

        project.unset("HIPBUILD_COMPILER").unset("ROCM_PATH");
        project.set("PATH", format!("{}:/usr/bin", root.join("bin").display()));
        Some(Self { project, bin })
    }

    fn configure(&self, more: &str) {
        fs::write(self.bin.join("rocm.cfg"), format!("{ROCM_CFG}{more}")).unwrap();
    }
}

fn install_compiler(clang: &Path, bin: &Path) {
    fs::create_dir_all(bin).unwrap();
    // Clang looks beside its own file, so a link would not do.
    run(Command::new("cp").arg(clang).arg(bin.join("clang")));
    symlink("clang", bin.join("clang++")).unwrap();
    symlink(clang.with_file_name("lld"), bin.join("lld")).unwrap();
    symlink(clang.with_file_name("../lib"), bin.with_file_name("lib")).unwrap();

    let launcher = repository().join("tests/it/discovery/amd_launcher.c");
    run(Command::new(clang)
        .arg(launcher)
        .arg("-o")
        .arg(bin.join("amdllvm")));
    symlink("amdllvm", bin.join("amdclang++")).unwrap();
    fs::write(bin.join("clang++.cfg"), "@rocm.cfg\n").unwrap();
    fs::write(bin.join("rocm.cfg"), ROCM_CFG).unwrap();
}

#[test]
fn the_direct_front_end_is_used_and_gives_the_launchers_bytes() {
    let mut machine = need!(AmdMachine::new());
    machine.configure("-DCONFIGURED=1");
    machine
        .project
        .write("k/a.hip", kernel("a") + "static_assert(CONFIGURED);");
    let build = machine.project.build(&[]);
    assert_took_shortcuts(&build, 3);
    assert_eq!(warnings(&build), [""; 0]);
    let direct = machine.project.outputs();

    // Behind a wrapper of another kind the launcher really runs.
    let body = format!("exec '{}/amdclang++' \"$@\"", machine.bin.display());
    machine.project.set(
        "HIPBUILD_COMPILER",
        script(&machine.bin.join("wrapper"), &body),
    );
    let report = machine.project.set("HIPBUILD_PCH", "0").build(&[]).json();
    assert_eq!(report["compiled"][0]["route"], "driver");
    assert!(machine.project.outputs() == direct);
}

#[test]
fn a_library_builds_with_and_without_relocatable_code() {
    let machine = need!(AmdMachine::new());
    for rdc in [false, true] {
        let library = format!("libraries.ops = {{ sources = ['k/a.hip'], rdc = {rdc} }}");
        machine
            .project
            .manifest(&format!("targets = 'gfx90a'\n{library}"));
        assert_eq!(warnings(&machine.project.build(&[])), [""; 0]);
        machine
            .project
            .run(&["verify", "../out/libops.a"])
            .says(0, &[]);
    }
}

#[test]
fn flags_for_a_hipcc_that_does_not_run_are_not_dropped_in_silence() {
    let mut machine = need!(AmdMachine::new());
    let build = machine
        .project
        .set("HIPCC_COMPILE_FLAGS_APPEND", "-DEXTRA=1")
        .build(&[]);
    assert_warns_once(
        &build,
        &["HIPCC_COMPILE_FLAGS_APPEND is not used", "`flags`"],
    );
}

#[test]
fn a_target_in_a_configuration_file_gives_way_to_the_listed_ones() {
    let machine = need!(AmdMachine::new());
    let project = &machine.project;
    project
        .modules("gfx90a gfx1100", "collapse = 'all'")
        .build(&[])
        .says(0, &[]);
    let expected = project.outputs();

    machine.configure("--offload-arch=gfx906");
    let build = project.build(&[]);
    assert_eq!(build.compiled().len(), 6);
    assert_warns_once(
        &build,
        &["`--offload-arch=gfx906`", "clang++.cfg", "`targets`"],
    );
    assert!(project.outputs() == expected);

    project.manifest("targets = 'gfx90a'\nlibraries.ops = { sources = ['k/a.hip'], rdc = true }");
    project.build(&[]).says(0, &[]);
}

#[test]
fn a_configuration_file_that_breaks_the_compiler_is_named_and_no_other_is_taken() {
    let machine = need!(AmdMachine::new());
    machine.configure("--no-such-flag");
    let parts = ["clang++.cfg", "--no-such-flag", "CLANG_NO_DEFAULT_CONFIG"];
    machine.project.build(&[]).says(2, &parts);
}

#[test]
fn a_later_clang_with_such_a_file_is_named_only_if_the_first_lacks_a_target() {
    let machine = need!(AmdMachine::new());
    machine.configure("--no-such-flag");
    fs::write(machine.bin.join("clang.cfg"), "@rocm.cfg\n").unwrap();
    let first = need!(toolchains::clang19_builtin());
    let mut project = Project::new(&first);
    let bin = project.beside("bin");
    fs::create_dir(&bin).unwrap();
    symlink(&first.compiler, bin.join("clang")).unwrap();
    symlink(machine.bin.join("clang"), bin.join("clang-22")).unwrap();
    project.unset("HIPBUILD_COMPILER").set("PATH", bin);
    project.write("k/a.hip", kernel("a"));

    project.modules("gfx90a", "").run(&["plan"]).says(0, &[]);
    let plan = project.modules("gfx950", "").run(&["plan"]);
    plan.says(2, &[".cfg", "--no-such-flag"]);
}
