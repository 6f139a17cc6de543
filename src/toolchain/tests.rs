//! Discovery on directory trees that stand for whole machines. Their compilers are scripts around a
//! real clang.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::probe::{Answer, unreadable};
use super::{
    ChipCapabilities, Compiler, Prober, Requirements, Toolchain, chips, choose, resolve_native,
};
use crate::config::Headers;
use crate::error::Result;
use crate::lists::comma_separated;
use crate::sys::{Digest, Env, JobSlots, Runner, Store, fs};
use crate::target::{Processor, TargetList};

/// A root directory, and the variables of a user on it. In texts, `@` stands for that directory.
struct Machine {
    directory: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
}

/// A real program. A test that lacks it is skipped, except in CI.
fn real(name: &str) -> Option<PathBuf> {
    let env = Env::of_process();
    let found = env.which(name);
    if found.is_none() {
        assert_ne!(
            env.get("CI").as_deref(),
            Some("true"),
            "{name} is missing: run `cargo xtask setup`"
        );
        // Written to the stream itself, since the test harness hides what a passing test prints.
        writeln!(
            std::io::stderr(),
            "skipped {}: no {name}",
            std::thread::current().name()?
        )
        .ok()?;
    }
    found
}

impl Machine {
    fn new() -> Self {
        let mut machine = Self {
            directory: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        };
        machine.set("PATH", "@/usr/bin");
        machine
    }

    fn root(&self) -> PathBuf {
        fs::resolved(self.directory.path())
    }

    fn filled(&self, text: &str) -> String {
        text.replace('@', &fs::text(&self.root()))
    }

    fn set(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, self.filled(value)));
    }

    fn file(&self, path: &str, text: &str) {
        fs::write(&self.root().join(path), text.as_bytes()).unwrap();
    }

    /// A child writes the script: a file that this process has had open for writing may be busy
    /// when it is run.
    fn script(&self, path: &str, body: &str) {
        let path = self.root().join(path);
        fs::create_directory(path.parent().unwrap()).unwrap();
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .args([
                "-c",
                r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#,
            ])
            .arg(path)
            .arg(body);
        assert!(shell.status().unwrap().success());
    }

    fn clang(&self, path: &str, real: &Path) {
        self.script(path, &format!("exec '{}' \"$@\"", real.display()));
    }

    fn hipcc(&self, path: &str, arguments: &str) {
        self.script(
            path,
            &format!("echo \"hipcc-cmd: {} $*\"", self.filled(arguments)),
        );
    }

    fn hip(&self, root: &str, libraries: &str) {
        self.file(&format!("{root}/include/hip/hip_runtime.h"), "");
        let version = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n#define \
                       HIP_VERSION_PATCH 42131\n";
        self.file(&format!("{root}/include/hip/hip_version.h"), version);
        for name in ["ocml", "oclc_isa_version_90a"] {
            self.file(&format!("{libraries}/amdgcn/bitcode/{name}.bc"), "");
        }
    }

    fn with<T>(&self, work: impl FnOnce(Prober<'_>) -> T) -> T {
        let (env, state) = (Env::new(self.variables.clone()), self.root().join("state"));
        let runner = Runner::new(JobSlots::new(Some(2), &env), &env, &state).unwrap();
        work(Prober {
            env: &env,
            runner: &runner,
            store: &Store::new(&state),
        })
    }

    fn choose(&self, headers: Headers, targets: &str) -> Result<Toolchain> {
        let (list, system) = (TargetList::parse(targets).unwrap(), self.root());
        self.with(|prober| {
            choose(
                Requirements {
                    headers,
                    targets: list.targets(),
                    system: &system,
                },
                prober,
            )
        })
    }

    /// The compiler, the installation and the directory above `amdgcn/bitcode` that are chosen.
    fn found(&self, targets: &str) -> [String; 3] {
        let Toolchain { compiler, hip, .. } = self.choose(Headers::Hip, targets).unwrap();
        let hip = hip.unwrap();
        let libraries = hip.device_libraries.directory.ancestors().nth(2).unwrap();
        [&compiler.path, &hip.root, libraries].map(|path| fs::shown(path, &self.root()))
    }

    fn native(&self, list: &str) -> Result<String> {
        let list = TargetList::parse(list).unwrap();
        self.with(|prober| resolve_native(&list, &self.root(), prober.env, prober.runner))
            .map(comma_separated)
    }

    fn topology(&self, versions: &[u32]) {
        for (node, version) in versions.iter().enumerate() {
            let path = format!("sys/devices/virtual/kfd/kfd/topology/nodes/{node}/properties");
            self.file(
                &path,
                &format!("simd_count 416\ngfx_target_version {version}\nvendor_id 4098\n"),
            );
        }
    }
}

#[test]
fn every_layout_is_found_as_one_set() {
    const WHEEL: &str = "venv/lib/python3.12/site-packages/_rocm_sdk_core";
    const SDK: &str = "Program Files/AMD/ROCm/6.4";
    let Some(clang) = real("clang-22") else {
        return;
    };
    let nix = [
        ("HIP_PATH", "@/nix/clr"),
        ("HIP_CLANG_PATH", "@/nix/llvm/bin"),
        ("HIP_PLATFORM", "amd"),
    ];
    let nix = [
        &nix[..],
        &[("HIP_DEVICE_LIB_PATH", "@/nix/libs/amdgcn/bitcode")],
    ]
    .concat();
    // The root, the compiler and the device libraries from it, and the variables.
    let layouts: [(&str, &str, &str, &[_]); 14] = [
        ("opt/rocm", "lib/llvm/bin/amdclang++", ".", &[]),
        ("opt/rocm", "llvm/bin/clang", ".", &[]),
        (
            "opt/rocm",
            "lib/llvm/bin/clang++",
            "lib/llvm/lib/clang/20/lib",
            &[],
        ),
        ("opt/rocm-6.3.3", "llvm/bin/clang++", ".", &[]),
        ("opt/rocm/core", "lib/llvm/bin/amdclang++", "lib/llvm", &[]),
        (
            "opt/rocm/core-7.10",
            "lib/llvm/bin/amdclang++",
            "lib/llvm",
            &[],
        ),
        (
            WHEEL,
            "lib/llvm/bin/amdclang++",
            "lib/llvm",
            &[("VIRTUAL_ENV", "@/venv")],
        ),
        (
            "usr",
            "lib/llvm-21/bin/clang",
            "lib/llvm-21/lib/clang/21",
            &[],
        ),
        ("usr", "bin/clang-15", "lib/x86_64-linux-gnu", &[]),
        (
            "usr",
            "lib64/rocm/llvm/bin/clang++",
            "lib64/rocm/llvm/lib/clang/19",
            &[],
        ),
        ("nix/clr", "../llvm/bin/clang++", "../libs", &nix),
        (
            "conda",
            "bin/clang++",
            "lib",
            &[("CONDA_PREFIX", "@/conda")],
        ),
        (
            SDK,
            "bin/clang.exe",
            ".",
            &[("ProgramFiles", "@/Program Files")],
        ),
        (
            "home/rocm",
            "bin/amdclang++",
            ".",
            &[("PATH", "@/home/rocm/bin")],
        ),
    ];
    for (root, compiler, libraries, variables) in layouts {
        let below = |path| fs::text(&fs::normalized(&Path::new(root).join(path)));
        let mut machine = Machine::new();
        machine.hip(root, &below(libraries));
        machine.clang(&below(compiler), &clang);
        for (name, value) in variables {
            machine.set(name, value);
        }
        assert_eq!(
            machine.found("gfx90a"),
            [below(compiler), root.into(), below(libraries)]
        );
    }
}

#[test]
fn the_tools_of_an_installation_say_where_it_is() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let wheel = Machine::new();
    wheel.hip("devel", "devel/lib/llvm");
    wheel.clang("devel/lib/llvm/bin/amdclang++", &clang);
    wheel.script(
        "usr/bin/rocm-sdk",
        &wheel.filled("[ \"$*\" = 'path --root' ] && echo @/devel"),
    );
    assert_eq!(
        wheel.found("gfx90a"),
        ["devel/lib/llvm/bin/amdclang++", "devel", "devel/lib/llvm"]
    );

    let debian = Machine::new();
    debian.hip("usr", "usr/lib/llvm-21/lib/clang/21");
    debian.clang("usr/bin/clang", &clang);
    debian.clang("usr/bin/clang++-21", &clang);
    debian.hipcc("usr/bin/hipcc", "@/usr/bin/clang++-21 --rocm-path=@/usr");
    assert_eq!(
        debian.found("gfx90a"),
        ["usr/bin/clang++-21", "usr", "usr/lib/llvm-21/lib/clang/21"]
    );

    let wrapped = Machine::new();
    wrapped.hip("site/hip", "site/libs");
    wrapped.clang("site/cc/clang", &clang);
    let flags = "--hip-path=@/site/hip --hip-device-lib-path=@/site/libs/amdgcn/bitcode";
    wrapped.hipcc("usr/bin/hipcc", &format!("@/site/cc/clang {flags}"));
    assert_eq!(
        wrapped.found("gfx90a"),
        ["site/cc/clang", "site/hip", "site/libs"]
    );
}

#[test]
fn the_newest_installation_that_builds_all_targets_wins_unless_one_is_named() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let mut machine = Machine::new();
    for root in ["opt/rocm-6.2.0", "opt/rocm-6.9.0", "opt/rocm-6.10.0"] {
        machine.hip(root, root);
        machine.clang(&format!("{root}/llvm/bin/clang"), &clang);
    }
    machine.file("opt/rocm-6.9.0/amdgcn/bitcode/oclc_isa_version_1100.bc", "");
    assert_eq!(machine.found("gfx90a")[1], "opt/rocm-6.10.0");
    assert_eq!(machine.found("gfx90a gfx1100")[1], "opt/rocm-6.9.0");

    machine.set("HIPBUILD_COMPILER", "@/opt/rocm-6.10.0/llvm/bin/clang");
    assert_eq!(
        machine.found("gfx1100"),
        [
            "opt/rocm-6.10.0/llvm/bin/clang",
            "opt/rocm-6.10.0",
            "opt/rocm-6.10.0"
        ]
    );
    machine.set("HIPBUILD_COMPILER", "");
    machine.set("ROCM_PATH", "@/opt/rocm-6.2.0");
    assert_eq!(
        machine.found("gfx1100"),
        [
            "opt/rocm-6.2.0/llvm/bin/clang",
            "opt/rocm-6.2.0",
            "opt/rocm-6.2.0"
        ]
    );
    let lack = machine
        .choose(Headers::Hip, "gfx1100")
        .unwrap()
        .lacks("gfx1100")
        .unwrap();
    assert_eq!(
        lack,
        machine.filled("the device libraries in @/opt/rocm-6.2.0/amdgcn/bitcode lack gfx1100")
    );
}

#[test]
fn a_bare_clang_is_passed_over_if_it_is_broken_or_lacks_a_chip() {
    let Some((old, new)) = real("clang-19").zip(real("clang-22")) else {
        return;
    };
    let machine = Machine::new();
    machine.clang("usr/bin/clang", &old);
    machine.script("usr/bin/clang-99", "exit 1");
    machine.clang("usr/bin/clang-22", &new);
    let chosen = |targets| {
        machine
            .choose(Headers::Builtin, targets)
            .unwrap()
            .compiler
            .path
    };
    assert_eq!(chosen("gfx1100"), machine.root().join("usr/bin/clang"));
    assert_eq!(
        chosen("gfx1100 gfx1153"),
        machine.root().join("usr/bin/clang-22")
    );
}

#[test]
fn what_is_missing_comes_with_the_places_tried() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    let says = |headers, parts: &[&str]| {
        let error = machine.choose(headers, "gfx90a").unwrap_err().to_string();
        assert!(
            parts
                .iter()
                .all(|part| error.contains(&machine.filled(part))),
            "{error}"
        );
    };
    says(
        Headers::Builtin,
        &["no clang or hipcc was found", "HIPBUILD_COMPILER"],
    );
    says(
        Headers::Hip,
        &[
            "no HIP installation",
            "@/opt/rocm,",
            "@/usr",
            "headers = \"builtin\"",
        ],
    );
    machine.hip("opt/rocm", "elsewhere");
    machine.clang("opt/rocm/llvm/bin/clang", &clang);
    says(
        Headers::Hip,
        &[
            "@/opt/rocm/amdgcn/bitcode",
            "@/opt/rocm/lib/amdgcn/bitcode",
            "rocm-device-libs",
        ],
    );
}

#[test]
fn native_asks_the_topology_and_then_amdgpu_arch() {
    let machine = Machine::new();
    machine.topology(&[0]);
    assert!(
        machine
            .native("native")
            .unwrap_err()
            .to_string()
            .contains("there is no GPU")
    );
    machine.script("usr/lib/llvm-22/bin/amdgpu-arch", "echo gfx906; exit 1");
    assert!(machine.native("native gfx90a").is_err());

    machine.script(
        "usr/bin/amdgpu-arch",
        &machine.filled(": > @/asked; echo gfx1201; echo gfx1201"),
    );
    assert_eq!(machine.native("gfx90a").unwrap(), "gfx90a");
    assert!(!machine.root().join("asked").exists());
    assert_eq!(machine.native("native").unwrap(), "gfx1201");

    machine.topology(&[0, 90_010, 110_501, 90_010]);
    assert_eq!(machine.native("native").unwrap(), "gfx90a, gfx1151");
    assert_eq!(
        machine.native("native gfx90a:xnack- gfx942").unwrap(),
        "gfx90a:xnack-, gfx942, gfx1151"
    );
}

#[test]
fn native_follows_the_runtimes_override() {
    let mut machine = Machine::new();
    machine.topology(&[0, 100_301, 110_003]);
    machine.set("HSA_OVERRIDE_GFX_VERSION_2", "11.0.0");
    assert_eq!(machine.native("native").unwrap(), "gfx1031, gfx1100");
    machine.set("HSA_OVERRIDE_GFX_VERSION", "9.0.10");
    assert_eq!(machine.native("native").unwrap(), "gfx90a, gfx1100");
    machine.set("HSA_OVERRIDE_GFX_VERSION", "gfx1030");
    assert!(
        machine
            .native("native")
            .unwrap_err()
            .to_string()
            .contains("HSA_OVERRIDE_GFX_VERSION is set to `gfx1030`")
    );
}

#[test]
fn what_is_learned_of_a_known_chip_agrees_with_the_table() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    Machine::new().with(|prober| {
        let compiler = Compiler::probe(&clang, prober).unwrap();
        for name in ["gfx942", "gfx1201"] {
            let row = Processor::all()
                .iter()
                .find(|row| row.name() == name)
                .unwrap();
            assert_eq!(
                chips::learn(name, &compiler, prober).unwrap(),
                ChipCapabilities::from(row),
                "{name}"
            );
        }
    });
}

#[test]
fn a_kept_answer_that_cannot_be_read_is_asked_for_again() {
    let machine = Machine::new();
    machine.file("tool", "");
    let tool = machine.root().join("tool");
    machine.with(|prober| {
        assert_eq!(answer::<String>(prober, &tool, "seven").unwrap(), "seven");
        assert_eq!(answer::<String>(prober, &tool, "unasked").unwrap(), "seven");
        let error = answer::<u32>(prober, &tool, "eight")
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&machine.filled("cannot read the answer of @/tool: no value")),
            "{error}"
        );
        assert_eq!(answer::<u32>(prober, &tool, "9").unwrap(), 9);
        assert_eq!(answer::<u32>(prober, &tool, "10").unwrap(), 9);
    });
}

/// The answer to one fixed question, which is `new` if the tool is asked.
fn answer<T: std::str::FromStr>(prober: Prober<'_>, tool: &Path, new: &str) -> Result<T> {
    prober.remembered(
        tool,
        Digest::of(b"question"),
        || {
            Ok(Answer {
                fields: vec![new.to_owned()],
                rests_on: vec![tool.to_owned()],
            })
        },
        |fields| fields[0].parse().map_err(|_| unreadable(tool, "no value")),
    )
}

#[test]
fn a_trial_that_is_killed_does_not_count_as_a_missing_feature() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    let kill = "case \"$*\" in *PROBE_MFMA*) kill -9 $$;; esac";
    machine.script(
        "clang",
        &format!("{kill}\nexec '{}' \"$@\"", clang.display()),
    );
    machine.with(|prober| {
        let compiler = Compiler::probe(&machine.root().join("clang"), prober).unwrap();
        let error = chips::learn("gfx942", &compiler, prober)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("did not finish a trial compile for gfx942"),
            "{error}"
        );
    });
}

#[test]
fn an_installation_with_damaged_device_libraries_comes_last() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    for root in ["opt/rocm-6.2.0", "opt/rocm-6.3.0"] {
        machine.hip(root, root);
        machine.clang(&format!("{root}/llvm/bin/clang"), &clang);
    }
    machine.file("opt/rocm-6.3.0/amdgcn/bitcode/ocml.bc", "not bitcode");
    assert_eq!(machine.found("gfx90a")[1], "opt/rocm-6.2.0");
}

#[test]
fn a_part_that_is_missing_from_an_answer_is_named() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    machine.hip("opt/rocm", "opt/rocm");
    machine.clang("opt/rocm/llvm/bin/clang", &clang);
    machine.file(
        "opt/rocm/include/hip/hip_version.h",
        "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n",
    );
    let error = machine
        .choose(Headers::Hip, "gfx90a")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("hip_version.h gives no HIP version: it does not define HIP_VERSION_PATCH"),
        "{error}"
    );

    machine.script("usr/bin/amdgpu-arch", "echo Segmentation");
    let error = machine.native("native").unwrap_err().to_string();
    assert!(
        error.contains(&machine.filled("@/usr/bin/amdgpu-arch")) && error.contains("Segmentation"),
        "{error}"
    );
}

#[test]
fn the_configuration_files_are_those_that_clang_says_it_read() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    let configuration = machine.root().join("o'brien/site.cfg");
    machine.file("o'brien/site.cfg", "-DSITE\n");
    machine.script(
        "clang",
        &format!(
            "exec '{}' \"--config={}\" \"$@\"",
            clang.display(),
            configuration.display()
        ),
    );
    let compiler = machine
        .with(|prober| Compiler::probe(&machine.root().join("clang"), prober))
        .unwrap();
    assert!(compiler.files.contains(&configuration));
    assert_eq!(compiler.configuration_files, [configuration]);
}

#[test]
fn the_libraries_of_llvm_are_files_of_the_compiler_and_their_search_path_is_not_watched() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let mut machine = Machine::new();
    machine.set("LD_LIBRARY_PATH", "@/target/debug/deps");
    machine.with(|prober| {
        let files = comma_separated(
            Compiler::probe(&clang, prober)
                .unwrap()
                .files
                .iter()
                .map(|file| file.display()),
        );
        assert!(
            files.contains("/libLLVM.so") && files.contains("/libclang-cpp.so"),
            "{files}"
        );
        assert!(!files.contains("libc.so"), "{files}");
        assert!(!prober.env.asked().contains("LD_LIBRARY_PATH"));
    });
}

#[test]
fn only_a_build_id_stands_for_the_rest_of_a_file() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let machine = Machine::new();
    let mut with_id = fs::read(&clang).unwrap();
    with_id.resize(5 << 20, 0);
    // A note starts with the lengths of its name and its content, then its type, which is 3 for a
    // build ID.
    let note = with_id
        .windows(8)
        .position(|bytes| bytes == b"\x03\0\0\0GNU\0")
        .unwrap();
    let mut without_id = with_id.clone();
    without_id[note] = 99;
    let for_windows = [b"MZ", &with_id[2..]].concat();

    for (mut bytes, end_counts) in [(with_id, false), (without_id, true), (for_windows, true)] {
        let before = fingerprint_of(&machine, &bytes);
        *bytes.last_mut().unwrap() ^= 1;
        assert_eq!(fingerprint_of(&machine, &bytes) != before, end_counts);
        bytes[note + 8] ^= 1;
        assert_ne!(fingerprint_of(&machine, &bytes), before);
    }
}

fn fingerprint_of(machine: &Machine, bytes: &[u8]) -> Digest {
    let file = machine.root().join(fs::unique_name());
    fs::write(&file, bytes).unwrap();
    super::fingerprint::of(&[file], 1).unwrap()
}

#[test]
fn a_link_on_path_that_led_to_the_installation_is_among_its_named_paths() {
    let Some(clang) = real("clang-22") else {
        return;
    };
    let mut machine = Machine::new();
    machine.hip("site/rocm-6.3", "site/rocm-6.3");
    machine.clang("site/rocm-6.3/bin/amdclang++", &clang);
    std::os::unix::fs::symlink("rocm-6.3", machine.root().join("site/rocm")).unwrap();
    machine.set("PATH", "@/site/rocm/bin");
    for headers in [Headers::Hip, Headers::Builtin] {
        let paths = machine.choose(headers, "gfx90a").unwrap().named_paths();
        assert!(
            paths.contains(&machine.root().join("site/rocm/bin/amdclang++")),
            "{paths:?}"
        );
    }
}
