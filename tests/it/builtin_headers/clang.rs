//! Compiles cases with one toolchain's headers and takes the output apart.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::toolchains::Toolchain;
use crate::support::{repository, run};

/// A kernel's instructions, or the values that it computed.
pub(super) type Kernel = Vec<String>;

/// One compiler, its headers and one GPU.
pub(crate) struct Clang {
    command: Command,
    directory: TempDir,
}

impl Clang {
    pub(crate) fn new(toolchain: &Toolchain, target: &str, wave: u32) -> Self {
        let templates = repository().join("templates");
        let directory = tempfile::tempdir().unwrap();
        let mut command = Command::new(&toolchain.compiler);
        command.current_dir(&directory).args([
            "-xhip",
            "-std=c++17",
            "-O3",
            "-DNDEBUG",
            "-cuid=case",
        ]);
        command.args([
            "--cuda-device-only",
            "--no-gpu-bundle-output",
            &format!("--offload-arch={target}"),
        ]);
        command.args(
            ["HIPBUILD_WAVE_SIZE", "__AMDGCN_WAVEFRONT_SIZE"]
                .map(|name| format!("-D{name}={wave}")),
        );
        command.arg(if wave == 64 {
            "-mwavefrontsize64"
        } else {
            "-mno-wavefrontsize64"
        });
        command
            .args(toolchain.clang_args())
            .arg("-I")
            .arg(templates.join("include"));
        if toolchain.root.is_none() {
            // Not `-isystem`, which would hide the headers' warnings.
            command.arg("-I").arg(templates.join("builtin"));
            command.args([
                "-DHIPBUILD_BUILTIN_HEADERS=1",
                "-nostdlibinc",
                "-ffreestanding",
                "-Werror=all",
            ]);
        }
        Self { command, directory }
    }

    pub(super) fn flags(mut self, flags: &[&str]) -> Self {
        self.command.args(flags);
        self
    }

    /// The instructions of a kernel for each case, whose operands come from memory.
    pub(super) fn kernels(mut self, cases: &[String]) -> Vec<Kernel> {
        let assembly = run(self.on(&kernels_source(cases)).args(["-S", "-o-"]));
        let lines = assembly
            .lines()
            .map(|line| line.split(';').next().unwrap().trim());
        let mut kernels = Vec::new();
        let mut current = None;
        for line in lines.filter(|line| !line.is_empty()) {
            if line.starts_with("case_") {
                current = Some(Kernel::new());
            } else if line.starts_with(".section") || line.starts_with(".Lfunc_end") {
                kernels.extend(current.take());
            } else if let Some(kernel) = &mut current {
                // A label has the number of its function, and HIP's headers may add functions.
                let label = line
                    .split_once(".LBB")
                    .map(|(before, label)| [before, label.split_once('_').unwrap().1]);
                kernel.push(label.map_or_else(|| line.to_owned(), |parts| parts.concat()));
            }
        }
        assert!(
            kernels
                .iter()
                .all(|kernel| kernel.iter().any(|line| line.contains("store"))),
            "{assembly}"
        );
        kernels
    }

    /// The values of each case in the pretended wave of `results.h`, as the optimiser works them
    /// out.
    pub(super) fn results(mut self, cases: &[String]) -> Vec<Kernel> {
        let mut source = [include_str!("results.h"), include_str!("digest.h")].concat();
        for (number, case) in cases.iter().enumerate() {
            writeln!(source, "CASE(case_{number}, {case})").unwrap();
        }
        let module = run(self.on(&source).args(["-S", "-emit-llvm", "-o-"]));
        let values = |function: &str| {
            let stores = function
                .lines()
                .take_while(|line| *line != "}")
                .filter_map(|line| line.split_once("store volatile i64 "));
            let values: Kernel = stores
                .map(|(_, rest)| rest.split(',').next().unwrap().to_owned())
                .collect();
            assert!(
                values.len() > 8 && values.iter().all(|value| value.parse::<i64>().is_ok()),
                "{function}"
            );
            values
        };
        module.split(" void @case_").skip(1).map(values).collect()
    }

    /// What a code object with these cases needs from elsewhere, as `nm` prints it.
    pub(super) fn undefined_symbols(mut self, cases: &[String], nm: &Path) -> String {
        run(self.on(&kernels_source(cases)).args(["-c", "-ocode"]));
        run(Command::new(nm)
            .arg("--undefined-only")
            .arg(self.directory.path().join("code")))
    }

    /// The names of the global functions that `<hip/hip_runtime.h>` defines.
    pub(crate) fn functions(mut self) -> BTreeSet<String> {
        let dump = run(self.on("#include <hip/hip_runtime.h>").args([
            "-fsyntax-only",
            "-Xclang",
            "-ast-dump=json",
        ]));
        let unit: Value = serde_json::from_str(&dump).unwrap();
        let is_definition = |node: &Value| {
            node["kind"] == "FunctionDecl"
                && children(node).any(|child| child["kind"] == "CompoundStmt")
        };
        let functions = children(&unit).filter(|node| {
            is_definition(node)
                || node["kind"] == "FunctionTemplateDecl" && children(node).any(is_definition)
        });
        functions
            .map(|node| node["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The compiler's error lines for `source`.
    pub(super) fn errors(mut self, source: &str) -> Vec<String> {
        let builtin = self
            .command
            .get_args()
            .any(|argument| argument == "-nogpuinc");
        let first = if builtin {
            "#include <hip/hip_runtime.h>\n"
        } else {
            ""
        };
        let output = self
            .on(&format!("{first}{source}"))
            .arg("-fsyntax-only")
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = text
            .lines()
            .filter(|line| line.contains("error: "))
            .map(String::from)
            .collect();
        assert_eq!(output.status.success(), errors.is_empty(), "{text}");
        errors
    }

    /// The host pass of `source`, unoptimised so that nothing that it defines is dropped.
    pub(super) fn host_assembly(mut self, source: &str) -> String {
        run(self
            .on(source)
            .args(["--cuda-host-only", "-O0", "-S", "-o-"]))
    }

    fn on(&mut self, source: &str) -> &mut Command {
        std::fs::write(self.directory.path().join("case.hip"), source).unwrap();
        self.command
            .args(["-Wno-unused-command-line-argument", "case.hip"])
    }
}

fn kernels_source(cases: &[String]) -> String {
    let mut source = [include_str!("kernels.h"), include_str!("digest.h")].concat();
    for (number, case) in cases.iter().enumerate() {
        // A case may start with attributes of its kernel, set off by `=>`.
        let (attributes, case) = case.split_once("=>").unwrap_or(("", case));
        writeln!(source, "CASE({attributes} case_{number}, {case})").unwrap();
    }
    source
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["inner"].as_array().into_iter().flatten()
}
