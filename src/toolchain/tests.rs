//! Discovery on directory trees that stand for whole machines. Their compilers are scripts around a
//! real clang.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::candidates::Requirements;
use super::chips::{self, ChipCapabilities};
use super::choose::choose;
use super::compiler::Compiler;
use super::definition::Toolchain;
use super::errors::unreadable_answer;
use super::native::resolve_native;
use super::places;
use super::probe::{Answer, FreshAnswer, Prober};
use super::shared_libraries::listed_by_loader;
use crate::config::Headers;
use crate::error::Result;
use crate::lists::comma_separated;
use crate::sys::{Digest, Env, JobSlots, Runner, Store, fs};
use crate::target::{Processor, TargetList};

/// A root directory, and the variables of a user on it. In texts, `@` stands for that directory.
struct FakeMachine {
    directory: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
}

/// A program of the real machine. A test that lacks it is skipped, except in CI.
fn installed_program(name: &str) -> Option<PathBuf> {
    let env = Env::of_process();
    let found = env.which(name);
    if found.is_none() {
        assert_ne!(
            env.get("CI").as_deref(),
            Some("true"),
            "{name} is missing: run `cargo xtask setup`"
        );
        // This goes to the stream itself, since the test harness hides what a passing test prints.
        if let Some(test) = std::thread::current().name() {
            let _ = writeln!(std::io::stderr(), "skipped {test}: no {name}");
        }
    }
    found
}

impl FakeMachine {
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

    /// The text with the root directory in place of each `@`.
    fn expand(&self, text: &str) -> String {
        text.replace('@', &fs::text(&self.root()))
    }

    fn set(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, self.expand(value)));
    }

    fn add_file(&self, path: &str, text: &str) {
        fs::write(&self.root().join(path), text.as_bytes()).unwrap();
    }

    /// Adds a shell script. A child process writes it, since a file that this process has had open
    /// for writing may be busy when it is run.
    fn add_script(&self, path: &str, body: &str) {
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

    /// Adds a script that runs the clang at `real`.
    fn add_clang(&self, path: &str, real: &Path) {
        self.add_script(path, &format!("exec '{}' \"$@\"", real.to_string_lossy()));
    }

    /// Adds a hipcc that prints a command: `arguments`, and then its own arguments.
    fn add_hipcc(&self, path: &str, arguments: &str) {
        self.add_script(
            path,
            &format!("echo \"hipcc-cmd: {} $*\"", self.expand(arguments)),
        );
    }

    /// Adds the headers of HIP 6.3 below `root`, and device libraries for gfx90a below `libraries`.
    fn add_hip(&self, root: &str, libraries: &str) {
        self.add_file(&format!("{root}/include/hip/hip_runtime.h"), "");
        let version = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n#define \
                       HIP_VERSION_PATCH 42131\n";
        self.add_file(&format!("{root}/include/hip/hip_version.h"), version);
        for name in ["ocml", "oclc_isa_version_90a"] {
            self.add_file(&format!("{libraries}/amdgcn/bitcode/{name}.bc"), "");
        }
    }

    fn with_prober<T>(&self, work: impl FnOnce(Prober<'_>) -> T) -> T {
        let env = Env::new(self.variables.clone());
        let state = self.root().join("state");
        let runner = Runner::new(JobSlots::new(Some(2), &env), &env, &state).unwrap();
        work(Prober {
            env: &env,
            runner: &runner,
            store: &Store::new(&state),
        })
    }

    fn choose(&self, headers: Headers, targets: &str) -> Result<Toolchain> {
        let list = TargetList::parse(targets).unwrap();
        let requirements = Requirements {
            headers,
            targets: list.targets(),
            system: Some(&self.root()),
        };
        self.with_prober(|prober| choose(requirements, prober))
    }

    /// The compiler that is chosen for the built-in headers.
    fn compiler_for_builtin_headers(&self, targets: &str) -> PathBuf {
        let toolchain = self.choose(Headers::Builtin, targets).unwrap();
        toolchain.compiler.path
    }

    /// The root of the installation that is chosen.
    fn found_root(&self, targets: &str) -> String {
        let [_compiler, root, _libraries] = self.found(targets);
        root
    }

    /// Asserts that no toolchain is found, and that the error has all of `parts`.
    fn assert_error_has(&self, headers: Headers, parts: &[&str]) {
        let error = self.choose(headers, "gfx90a").unwrap_err().to_string();
        for part in parts {
            assert!(error.contains(&self.expand(part)), "{error}");
        }
    }

    /// The compiler, the installation and the directory above `amdgcn/bitcode` that are chosen.
    fn found(&self, targets: &str) -> [String; 3] {
        let Toolchain { compiler, hip, .. } = self.choose(Headers::Hip, targets).unwrap();
        let hip = hip.unwrap();
        let libraries = hip.device_libraries.directory.ancestors().nth(2).unwrap();
        [&compiler.path, &hip.root, libraries].map(|path| fs::shown(path, &self.root()))
    }

    /// The targets to which `list` resolves on this machine.
    fn native(&self, list: &str) -> Result<String> {
        let list = TargetList::parse(list).unwrap();
        self.with_prober(|prober| {
            resolve_native(&list, Some(&self.root()), prober.env, prober.runner)
        })
        .map(comma_separated)
    }

    /// Adds the driver's topology, with a node for each version. The version of a CPU is 0.
    fn add_topology(&self, versions: &[u32]) {
        for (node, version) in versions.iter().enumerate() {
            let path = format!("sys/devices/virtual/kfd/kfd/topology/nodes/{node}/properties");
            self.add_file(
                &path,
                &format!("simd_count 416\ngfx_target_version {version}\nvendor_id 4098\n"),
            );
        }
    }
}

/// Where one kind of installation has its parts.
struct InstallationLayout {
    root: &'static str,
    /// The compiler, relative to the root.
    compiler: &'static str,
    /// The directory above `amdgcn/bitcode`, relative to the root.
    libraries: &'static str,
    /// The names and values of the variables that its users have set.
    variables: &'static [(&'static str, &'static str)],
}

const LAYOUTS: [InstallationLayout; 14] = [
    InstallationLayout {
        root: "opt/rocm",
        compiler: "lib/llvm/bin/amdclang++",
        libraries: ".",
        variables: &[],
    },
    InstallationLayout {
        root: "opt/rocm",
        compiler: "llvm/bin/clang",
        libraries: ".",
        variables: &[],
    },
    InstallationLayout {
        root: "opt/rocm",
        compiler: "lib/llvm/bin/clang++",
        libraries: "lib/llvm/lib/clang/20/lib",
        variables: &[],
    },
    InstallationLayout {
        root: "opt/rocm-6.3.3",
        compiler: "llvm/bin/clang++",
        libraries: ".",
        variables: &[],
    },
    InstallationLayout {
        root: "opt/rocm/core",
        compiler: "lib/llvm/bin/amdclang++",
        libraries: "lib/llvm",
        variables: &[],
    },
    InstallationLayout {
        root: "opt/rocm/core-7.10",
        compiler: "lib/llvm/bin/amdclang++",
        libraries: "lib/llvm",
        variables: &[],
    },
    InstallationLayout {
        root: "venv/lib/python3.12/site-packages/_rocm_sdk_core",
        compiler: "lib/llvm/bin/amdclang++",
        libraries: "lib/llvm",
        variables: &[("VIRTUAL_ENV", "@/venv")],
    },
    InstallationLayout {
        root: "usr",
        compiler: "lib/llvm-21/bin/clang",
        libraries: "lib/llvm-21/lib/clang/21",
        variables: &[],
    },
    InstallationLayout {
        root: "usr",
        compiler: "bin/clang-15",
        libraries: "lib/x86_64-linux-gnu",
        variables: &[],
    },
    InstallationLayout {
        root: "usr",
        compiler: "lib64/rocm/llvm/bin/clang++",
        libraries: "lib64/rocm/llvm/lib/clang/19",
        variables: &[],
    },
    InstallationLayout {
        root: "nix/clr",
        compiler: "../llvm/bin/clang++",
        libraries: "../libs",
        variables: &[
            ("HIP_PATH", "@/nix/clr"),
            ("HIP_CLANG_PATH", "@/nix/llvm/bin"),
            ("HIP_PLATFORM", "amd"),
            ("HIP_DEVICE_LIB_PATH", "@/nix/libs/amdgcn/bitcode"),
        ],
    },
    InstallationLayout {
        root: "conda",
        compiler: "bin/clang++",
        libraries: "lib",
        variables: &[("CONDA_PREFIX", "@/conda")],
    },
    InstallationLayout {
        root: "Program Files/AMD/ROCm/6.4",
        compiler: "bin/clang.exe",
        libraries: ".",
        variables: &[("ProgramFiles", "@/Program Files")],
    },
    InstallationLayout {
        root: "home/rocm",
        compiler: "bin/amdclang++",
        libraries: ".",
        variables: &[("PATH", "@/home/rocm/bin")],
    },
];

#[test]
fn every_layout_is_found_as_one_set() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    for layout in LAYOUTS {
        let root = Path::new(layout.root);
        let compiler = fs::text(&fs::normalized(&root.join(layout.compiler)));
        let libraries = fs::text(&fs::normalized(&root.join(layout.libraries)));
        let mut machine = FakeMachine::new();
        machine.add_hip(layout.root, &libraries);
        machine.add_clang(&compiler, &clang);
        for (name, value) in layout.variables {
            machine.set(name, value);
        }
        assert_eq!(
            machine.found("gfx90a"),
            [compiler, layout.root.to_owned(), libraries]
        );
    }
}

#[test]
fn the_tools_of_an_installation_say_where_it_is() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let wheel = FakeMachine::new();
    wheel.add_hip("devel", "devel/lib/llvm");
    wheel.add_clang("devel/lib/llvm/bin/amdclang++", &clang);
    wheel.add_script(
        "usr/bin/rocm-sdk",
        &wheel.expand("[ \"$*\" = 'path --root' ] && echo @/devel"),
    );
    assert_eq!(
        wheel.found("gfx90a"),
        ["devel/lib/llvm/bin/amdclang++", "devel", "devel/lib/llvm"]
    );

    let debian = FakeMachine::new();
    debian.add_hip("usr", "usr/lib/llvm-21/lib/clang/21");
    debian.add_clang("usr/bin/clang", &clang);
    debian.add_clang("usr/bin/clang++-21", &clang);
    debian.add_hipcc("usr/bin/hipcc", "@/usr/bin/clang++-21 --rocm-path=@/usr");
    assert_eq!(
        debian.found("gfx90a"),
        ["usr/bin/clang++-21", "usr", "usr/lib/llvm-21/lib/clang/21"]
    );

    let wrapped = FakeMachine::new();
    wrapped.add_hip("site/hip", "site/libs");
    wrapped.add_clang("site/cc/clang", &clang);
    let flags = "--hip-path=@/site/hip --hip-device-lib-path=@/site/libs/amdgcn/bitcode";
    wrapped.add_hipcc("usr/bin/hipcc", &format!("@/site/cc/clang {flags}"));
    assert_eq!(
        wrapped.found("gfx90a"),
        ["site/cc/clang", "site/hip", "site/libs"]
    );
}

#[test]
fn the_newest_installation_that_builds_all_targets_wins_unless_one_is_named() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let mut machine = FakeMachine::new();
    for root in ["opt/rocm-6.2.0", "opt/rocm-6.9.0", "opt/rocm-6.10.0"] {
        machine.add_hip(root, root);
        machine.add_clang(&format!("{root}/llvm/bin/clang"), &clang);
    }
    machine.add_file("opt/rocm-6.9.0/amdgcn/bitcode/oclc_isa_version_1100.bc", "");
    assert_eq!(machine.found_root("gfx90a"), "opt/rocm-6.10.0");
    assert_eq!(machine.found_root("gfx90a gfx1100"), "opt/rocm-6.9.0");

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
        machine.expand("the device libraries in @/opt/rocm-6.2.0/amdgcn/bitcode lack gfx1100")
    );
}

#[test]
fn a_standalone_clang_is_passed_over_if_it_is_broken_or_lacks_a_chip() {
    let Some((old, new)) = installed_program("clang-19").zip(installed_program("clang-22")) else {
        return;
    };
    let machine = FakeMachine::new();
    machine.add_clang("usr/bin/clang", &old);
    machine.add_script("usr/bin/clang-99", "exit 1");
    machine.add_clang("usr/bin/clang-22", &new);
    assert_eq!(
        machine.compiler_for_builtin_headers("gfx1100"),
        machine.root().join("usr/bin/clang")
    );
    assert_eq!(
        machine.compiler_for_builtin_headers("gfx1100 gfx1153"),
        machine.root().join("usr/bin/clang-22")
    );
}

#[test]
fn what_is_missing_comes_with_the_places_tried() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    machine.assert_error_has(
        Headers::Builtin,
        &["no clang or hipcc was found", "HIPBUILD_COMPILER"],
    );
    machine.assert_error_has(
        Headers::Hip,
        &[
            "no HIP installation",
            "@/opt/rocm,",
            "@/usr",
            "headers = \"builtin\"",
        ],
    );
    machine.add_hip("opt/rocm", "elsewhere");
    machine.add_clang("opt/rocm/llvm/bin/clang", &clang);
    machine.assert_error_has(
        Headers::Hip,
        &[
            "@/opt/rocm/amdgcn/bitcode",
            "@/opt/rocm/lib/amdgcn/bitcode",
            "rocm-device-libs",
        ],
    );
}

#[test]
fn on_windows_no_unix_directory_is_searched() {
    let machine = FakeMachine::new();
    assert_eq!(places::system_root_of(false), Some(Path::new("/")));
    let system = places::system_root_of(true);
    let roots = machine.with_prober(|prober| places::usual_roots(system, prober));
    assert_eq!(roots, [] as [PathBuf; 0]);
    let clangs = machine.with_prober(|prober| places::standalone_clangs(system, prober.env));
    assert_eq!(clangs, [] as [PathBuf; 0]);
}

#[test]
fn native_asks_the_topology_and_then_amdgpu_arch() {
    let machine = FakeMachine::new();
    machine.add_topology(&[0]);
    assert!(
        machine
            .native("native")
            .unwrap_err()
            .to_string()
            .contains("there is no GPU")
    );
    machine.add_script("usr/lib/llvm-22/bin/amdgpu-arch", "echo gfx906; exit 1");
    assert!(machine.native("native gfx90a").is_err());

    machine.add_script(
        "usr/bin/amdgpu-arch",
        &machine.expand(": > @/asked; echo gfx1201; echo gfx1201"),
    );
    assert_eq!(machine.native("gfx90a").unwrap(), "gfx90a");
    assert!(!machine.root().join("asked").exists());
    assert_eq!(machine.native("native").unwrap(), "gfx1201");

    machine.add_topology(&[0, 90_010, 110_501, 90_010]);
    assert_eq!(machine.native("native").unwrap(), "gfx90a, gfx1151");
    assert_eq!(
        machine.native("native gfx90a:xnack- gfx942").unwrap(),
        "gfx90a:xnack-, gfx942, gfx1151"
    );
}

#[test]
fn native_finds_amdgpu_arch_in_fedoras_layout() {
    let mut machine = FakeMachine::new();
    machine.add_script("usr/lib64/rocm/llvm/bin/amdgpu-arch", "echo gfx1100");
    machine.set("ROCM_PATH", "@/usr");
    assert_eq!(machine.native("native").unwrap(), "gfx1100");
}

#[test]
fn native_knows_the_strict_form_of_a_first_revision() {
    let mut machine = FakeMachine::new();
    for (node, version, revision) in [(0, 120_500, 0), (1, 120_500, 1), (2, 120_001, 0)] {
        let capability = 0x0020_a280 | (revision << 22);
        machine.add_file(
            &format!("sys/devices/virtual/kfd/kfd/topology/nodes/{node}/properties"),
            &format!("gfx_target_version {version}\ncapability {capability}\ncapability2 1\n"),
        );
    }
    assert_eq!(machine.native("native").unwrap(), "gfx1201, gfx1250");
    machine.set("HSA_DISABLE_GFX12_STRICT", "0");
    assert_eq!(
        machine.native("native").unwrap(),
        "gfx1201, gfx1250, gfx1250-strict"
    );
}

#[test]
fn native_follows_the_runtimes_override() {
    let mut machine = FakeMachine::new();
    machine.add_topology(&[0, 100_301, 110_003]);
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
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    FakeMachine::new().with_prober(|prober| {
        let compiler = Compiler::probe(&clang, prober).unwrap();
        for name in ["gfx942", "gfx1201"] {
            let row = Processor::all()
                .iter()
                .find(|row| row.name() == name)
                .unwrap();
            let learned = chips::learn(name, &compiler, prober).unwrap();
            assert_eq!(learned, ChipCapabilities::from(row), "{name}");
            assert_eq!(
                ChipCapabilities::from_fields(&learned.to_fields()),
                Some(learned)
            );
        }
    });
}

#[test]
fn a_cached_answer_that_cannot_be_read_is_asked_for_again() {
    let machine = FakeMachine::new();
    machine.add_file("tool", "");
    let tool = machine.root().join("tool");
    machine.with_prober(|prober| {
        assert_eq!(answer::<String>(prober, &tool, "seven").unwrap(), "seven");
        assert_eq!(answer::<String>(prober, &tool, "unasked").unwrap(), "seven");
        let error = answer::<u32>(prober, &tool, "eight")
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&machine.expand("cannot read the answer of @/tool: no value")),
            "{error}"
        );
        assert_eq!(answer::<u32>(prober, &tool, "9").unwrap(), 9);
        assert_eq!(answer::<u32>(prober, &tool, "10").unwrap(), 9);
    });
}

/// An answer that is one piece of text.
struct TextAnswer {
    text: String,
}

impl Answer for TextAnswer {
    fn to_fields(&self) -> Vec<String> {
        vec![self.text.clone()]
    }

    fn from_fields(fields: &[String]) -> Option<Self> {
        let text = fields.first()?.clone();
        Some(Self { text })
    }
}

/// The answer to one fixed question, parsed as a `T`. If the tool is asked, it says `fresh_text`.
fn answer<T: std::str::FromStr>(prober: Prober<'_>, tool: &Path, fresh_text: &str) -> Result<T> {
    let fresh = FreshAnswer {
        answer: TextAnswer {
            text: fresh_text.to_owned(),
        },
        depends_on: vec![tool.to_owned()],
    };
    prober.ask_cached(
        tool,
        Digest::of(b"question"),
        || Ok(fresh),
        |TextAnswer { text }| {
            text.parse()
                .map_err(|_| unreadable_answer(tool, "no value"))
        },
    )
}

#[test]
fn a_trial_that_is_killed_does_not_count_as_a_missing_feature() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    let kill = "case \"$*\" in *PROBE_MFMA*) kill -9 $$;; esac";
    machine.add_script(
        "clang",
        &format!("{kill}\nexec '{}' \"$@\"", clang.to_string_lossy()),
    );
    machine.with_prober(|prober| {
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
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    for root in ["opt/rocm-6.2.0", "opt/rocm-6.3.0"] {
        machine.add_hip(root, root);
        machine.add_clang(&format!("{root}/llvm/bin/clang"), &clang);
    }
    machine.add_file("opt/rocm-6.3.0/amdgcn/bitcode/ocml.bc", "not bitcode");
    assert_eq!(machine.found_root("gfx90a"), "opt/rocm-6.2.0");
}

#[test]
fn a_part_that_is_missing_from_an_answer_is_named() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    machine.add_hip("opt/rocm", "opt/rocm");
    machine.add_clang("opt/rocm/llvm/bin/clang", &clang);
    machine.add_file(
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

    machine.add_script("usr/bin/amdgpu-arch", "echo Segmentation");
    let error = machine.native("native").unwrap_err().to_string();
    assert!(
        error.contains(&machine.expand("@/usr/bin/amdgpu-arch")) && error.contains("Segmentation"),
        "{error}"
    );
}

#[test]
fn the_configuration_files_are_those_that_clang_says_it_read() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    let configuration = machine.root().join("o'brien/site.cfg");
    machine.add_file("o'brien/site.cfg", "-DSITE\n");
    machine.add_script(
        "clang",
        &format!(
            "exec '{}' \"--config={}\" \"$@\"",
            clang.to_string_lossy(),
            configuration.to_string_lossy()
        ),
    );
    let compiler = machine
        .with_prober(|prober| Compiler::probe(&machine.root().join("clang"), prober))
        .unwrap();
    assert!(compiler.files.contains(&configuration));
    assert_eq!(compiler.configuration_files, [configuration]);
}

#[test]
fn the_libraries_of_llvm_are_files_of_the_compiler_and_their_search_path_is_not_watched() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let mut machine = FakeMachine::new();
    machine.set("LD_LIBRARY_PATH", "@/target/debug/deps");
    machine.with_prober(|prober| {
        let compiler = Compiler::probe(&clang, prober).unwrap();
        let files = comma_separated(compiler.files.iter().map(|file| file.to_string_lossy()));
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
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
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

fn fingerprint_of(machine: &FakeMachine, bytes: &[u8]) -> Digest {
    let file = machine.root().join(fs::unique_name());
    fs::write(&file, bytes).unwrap();
    super::fingerprint::of(&[file], 1).unwrap()
}

#[test]
fn a_link_on_path_that_led_to_the_installation_is_among_its_named_paths() {
    let Some(clang) = installed_program("clang-22") else {
        return;
    };
    let mut machine = FakeMachine::new();
    machine.add_hip("site/rocm-6.3", "site/rocm-6.3");
    machine.add_clang("site/rocm-6.3/bin/amdclang++", &clang);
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

#[test]
fn musls_loader_is_asked_for_the_libraries_that_glibcs_does_not_list() {
    let Some(real) = installed_program("clang-22") else {
        return;
    };
    let machine = FakeMachine::new();
    // Like a program of musl's, a static one lists nothing by itself.
    machine.add_file("bin/main.c", "int main(void) {}");
    let mut compile = std::process::Command::new(real);
    compile.args(["-static", "main.c", "-o", "clang"]);
    let compiled = compile.current_dir(machine.root().join("bin")).status();
    assert!(compiled.unwrap().success());
    let loader = format!("lib/ld-musl-{}.so.1", std::env::consts::ARCH);
    let list = r#"[ "$1" = --list ] && printf '\tlibLLVM.so => %s.so (0x7f00)\n' "$2""#;
    machine.add_script(&loader, list);
    let [clang, of_musl] = ["bin/clang", "lib"].map(|path| machine.root().join(path));
    let listed = machine.with_prober(|prober| listed_by_loader(&clang, &of_musl, prober.runner));
    assert_eq!(listed.unwrap(), [clang.with_extension("so")]);
}
