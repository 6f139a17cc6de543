//! The crates in `examples/`, built by Cargo and run against the real HIP runtime with no GPU.
//! `simulated` runs them on pretend GPUs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::support::cargo::{Outcome, artifacts, cargo};
use crate::support::toolchains::{self, Toolchain};
use crate::support::{repository, run};

/// The built examples.
pub(crate) struct Examples {
    toolchain: Toolchain,
    runtime: PathBuf,
    /// Each build script's `OUT_DIR`.
    out_dirs: Vec<PathBuf>,
}

impl Examples {
    pub(crate) fn built() -> Option<&'static Self> {
        static BUILT: OnceLock<Examples> = OnceLock::new();
        let (toolchain, runtime) = (toolchains::clang22_hip64()?, toolchains::runtime()?);
        Some(BUILT.get_or_init(|| {
            let mut examples = Self {
                toolchain,
                runtime,
                out_dirs: Vec::new(),
            };
            let built = Outcome::ok(
                examples
                    .build()
                    .arg("--message-format=json-render-diagnostics"),
            );
            let messages = built
                .stdout
                .lines()
                .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
            examples.out_dirs = messages
                .filter_map(|message| message["out_dir"].as_str().map(PathBuf::from))
                .collect();
            examples
        }))
    }

    fn build(&self) -> Command {
        let mut command = cargo(&repository().join("examples"), Some(&self.toolchain));
        command
            .env("HIPBUILD_LIB_DIR", &self.runtime)
            .args(["build", "--workspace"]);
        command
    }

    /// A program that finds the real runtime, and no GPU even on a machine that has one.
    fn program(&self, path: impl AsRef<Path>) -> Command {
        let mut command = Command::new(artifacts().join(path));
        command
            .env("LD_LIBRARY_PATH", &self.runtime)
            .env("HIP_VISIBLE_DEVICES", "-1");
        command
    }

    /// A C program that loads the `plugin` example.
    fn plugin_host(&self, directory: &Path) -> Command {
        let mut command =
            self.program(self.compile_c("plugin_host.c", &directory.join("host"), "-ldl"));
        command.arg(artifacts().join("libplugin.so"));
        command
    }

    fn compile_c(&self, source: &str, output: &Path, flag: &str) -> PathBuf {
        let source = repository().join("tests/it/examples").join(source);
        run(Command::new(&self.toolchain.compiler)
            .arg(source)
            .args(["-fPIC", flag, "-o"])
            .arg(output));
        output.to_owned()
    }

    /// The bundles that the build kept for a library group.
    fn bundles(&self, group: &str) -> Vec<Vec<u8>> {
        let files = self
            .out_dirs
            .iter()
            .filter_map(|directory| fs::read_dir(directory.join(group)).ok())
            .flatten();
        let paths = files.map(|file| file.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|it| it == "hipfb"))
            .map(|it| fs::read(it).unwrap())
            .collect()
    }

    /// Runs `program` under the recorder. Gives each registered fat binary with the names
    /// registered in it.
    fn registrations(&self, program: &mut Command) -> Vec<(Vec<u8>, BTreeSet<String>)> {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        let recorder = self.compile_c("recorder.c", &directory.join("recorder.so"), "-shared");
        run(program.env("LD_PRELOAD", recorder).env("RECORD", directory));
        let mut names: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for line in fs::read_to_string(directory.join("names")).unwrap().lines() {
            let (number, name) = line.split_once(' ').unwrap();
            names.entry(number.into()).or_default().insert(name.into());
        }
        let bundles = (1..).map_while(|number| {
            Some((
                number,
                fs::read(directory.join(format!("{number}.hipfb"))).ok()?,
            ))
        });
        bundles
            .map(|(number, bytes)| (bytes, names.remove(&number.to_string()).unwrap_or_default()))
            .collect()
    }
}

#[test]
fn the_demo_has_five_images_for_seven_gpus() {
    let examples = need!(Examples::built());
    let output = run(&mut examples.program("demo"));
    let reduce = output
        .split("\n\n")
        .find(|module| module.starts_with("reduce: "))
        .expect(&output);
    let mut images: Vec<String> = reduce
        .lines()
        .skip(1)
        .map(|line| {
            line.split_whitespace()
                .take(3)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    images.sort();
    let expected = [
        "gfx10-3-generic wave 32",
        "gfx1100 wave 32",
        "gfx12-generic wave 32",
        "gfx90a wave 64",
        "gfx942 wave 64",
    ];
    assert_eq!(images, expected, "{output}");
    for line in [
        "with reduce_sum",
        "gfx90a:sramecc+:xnack- loads gfx90a\n",
        "gfx1036 loads gfx10-3-generic\n",
    ] {
        assert!(output.contains(line), "no {line:?} in:\n{output}");
    }
    let refusal = output
        .lines()
        .find(|line| line.starts_with("gfx906 loads nothing"))
        .expect(&output);
    assert!(
        refusal.contains("gfx942") && refusal.contains("targets"),
        "{refusal}"
    );
}

#[test]
fn a_second_build_does_nothing() {
    let again = Outcome::ok(need!(Examples::built()).build().arg("--verbose"));
    assert!(!again.did_work(), "{}", again.stderr);
}

#[test]
fn launch_says_when_there_is_no_gpu() {
    let output = run(&mut need!(Examples::built()).program("launch"));
    assert!(output.starts_with("No AMD GPU"), "{output}");
}

#[test]
fn shared_starts_without_the_runtime_and_says_so() {
    let mut program = need!(Examples::built()).program("shared");
    let output = run(program.env_remove("LD_LIBRARY_PATH"));
    // A machine that has this release of the runtime installed finds it, and then no GPU.
    let is_missing = output.contains("libamdhip64.so.6: cannot open shared object file");
    assert!(is_missing || output.contains("HIP error 100"), "{output}");
    assert!(output.ends_with("4950 on the CPU\n"), "{output}");
    let needed = run(Command::new("ldd").arg(artifacts().join("shared")));
    assert!(
        needed.contains("libc.so") && !needed.contains("amdhip64"),
        "{needed}"
    );
}

#[test]
fn libraries_reach_the_real_runtime_from_a_binary() {
    let examples = need!(Examples::built());
    assert_eq!(
        run(&mut examples.program("ops")),
        "gfx90a:sramecc+:xnack- runs waves of 64\ngfx1100 runs waves of 32\nNo AMD GPU: \
         hipErrorNoDevice\n"
    );
    assert_eq!(
        run(&mut examples.program("rdc")),
        "No AMD GPU: hipErrorNoDevice\n"
    );
}

#[test]
fn libraries_reach_the_real_runtime_down_a_chain_and_from_a_cdylib() {
    let examples = need!(Examples::built());
    let directory = tempfile::tempdir().unwrap();
    for mut program in [
        examples.program("app"),
        examples.plugin_host(directory.path()),
    ] {
        assert_eq!(
            run(&mut program),
            "ops: hipErrorNoDevice\nrdc: hipErrorNoDevice\n",
            "{program:?}"
        );
    }
}

#[test]
fn every_bundle_is_registered_with_its_kernels() {
    let examples = need!(Examples::built());
    let directory = tempfile::tempdir().unwrap();
    let activations: &[&str] = &["_Z18hyperbolic_tangentPfm", "_Z4reluPfm"];
    let powers: &[&str] = &["_Z5powerILi2EEvPfm", "_Z5powerILi3EEvPfm"];
    let census: &[&str] = &["_Z11reset_tallyv", "_Z12count_primesj", "tally"];
    for (mut program, groups, mut expected) in [
        (
            examples.program("ops"),
            vec!["ops"],
            vec![activations, powers],
        ),
        (examples.program("rdc"), vec!["census"], vec![census]),
        (
            examples.program("app"),
            vec!["ops", "census"],
            vec![activations, powers, census],
        ),
        (
            examples.plugin_host(directory.path()),
            vec!["ops", "census"],
            vec![activations, powers, census],
        ),
    ] {
        let registered = examples.registrations(&mut program);
        let mut names: Vec<Vec<&str>> = registered
            .iter()
            .map(|(_, names)| names.iter().map(String::as_str).collect())
            .collect();
        names.sort();
        expected.sort();
        assert_eq!(names, expected, "{program:?}");

        let planned: Vec<_> = groups
            .iter()
            .flat_map(|group| examples.bundles(group))
            .collect();
        assert_eq!(planned.len(), registered.len(), "{program:?}");
        for (bytes, names) in &registered {
            let is_it = |file: &Vec<u8>| {
                file.strip_prefix(&bytes[..])
                    .is_some_and(|rest| rest.iter().all(|&b| b == 0))
            };
            assert!(
                planned.iter().any(is_it),
                "{program:?} registers {names:?} in a bundle that was not planned"
            );
            let holds = |name: &String| {
                bytes
                    .windows(name.len())
                    .any(|window| window == name.as_bytes())
            };
            assert!(
                names.iter().all(holds),
                "{program:?} registers {names:?} in another file's bundle"
            );
        }
    }
}
