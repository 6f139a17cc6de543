//! Asking Cargo about a workspace, so that none of its rules has to be guessed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::cli::error::CommandError;
use crate::config::Host;
use crate::sys::{Env, fs};

/// A package that Cargo knows.
#[derive(Clone, Debug)]
pub(crate) struct CargoPackage {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) manifest_path: PathBuf,
    pub(crate) is_member: bool,
    /// Whether Cargo takes it if no flag names a package.
    pub(crate) is_default: bool,
    /// Whether it has our settings, or builds with this crate.
    pub(crate) uses_hip_build: bool,
    /// The names of the packages that it links, whatever the features and the platform.
    dependencies: Vec<String>,
    /// The same for its build script.
    build_dependencies: Vec<String>,
}

/// What `cargo metadata` says.
#[derive(Debug)]
pub(crate) struct Workspace {
    pub(crate) packages: Vec<CargoPackage>,
    pub(crate) target_directory: PathBuf,
    /// Cargo names it from version 1.91 on.
    pub(crate) build_directory: Option<PathBuf>,
}

impl Workspace {
    /// The workspace of a manifest, with only its members.
    pub(crate) fn of_members(manifest: &Path) -> Result<Self, CommandError> {
        Self::read(manifest, &["--no-deps".to_owned()])
    }

    /// The workspace with all that its members may depend on. Cargo may have to download those.
    pub(crate) fn with_dependencies(manifest: &Path) -> Result<Self, CommandError> {
        let platform = format!("--filter-platform={}", Host::of_this_machine());
        Self::read(manifest, &["--all-features".to_owned(), platform])
    }

    /// Whether the build script of the package with this manifest links hip-build, through other crates
    /// or not.
    pub(super) fn script_links_hip_build(&self, manifest: &Path) -> bool {
        let manifest = fs::resolved(manifest);
        let mut packages = self.packages.iter();
        let own = packages.find(|it| fs::resolved(&it.manifest_path) == manifest);
        let mut pending: Vec<_> = own.iter().flat_map(|it| &it.build_dependencies).collect();
        let mut linked = HashSet::new();
        while let Some(name) = pending.pop() {
            if linked.insert(name.as_str()) {
                let namesakes = self.packages.iter().filter(|it| it.name == *name);
                pending.extend(namesakes.flat_map(|it| &it.dependencies));
            }
        }
        linked.contains("hip-build")
    }

    fn read(manifest: &Path, flags: &[String]) -> Result<Self, CommandError> {
        let printed = run_cargo(&["metadata", "--format-version=1"], manifest, flags)?;
        let metadata: Value = serde_json::from_str(&printed).map_err(|cause| {
            CommandError::failed(format!(
                "cannot read the answer of `cargo metadata`: {cause}"
            ))
        })?;
        let mut packages = Vec::new();
        for package in items(&metadata["packages"]) {
            let is_among = |key: &str| items(&metadata[key]).contains(&package["id"]);
            let build_dependencies = dependencies_of(package, &"build".into());
            packages.push(CargoPackage {
                name: text(&package["name"]),
                version: text(&package["version"]),
                manifest_path: text(&package["manifest_path"]).into(),
                is_member: is_among("workspace_members"),
                is_default: is_among("workspace_default_members"),
                uses_hip_build: !package["metadata"]["hip-build"].is_null()
                    || build_dependencies.iter().any(|name| name == "hip-build"),
                dependencies: dependencies_of(package, &Value::Null),
                build_dependencies,
            });
        }
        Ok(Self {
            packages,
            target_directory: text(&metadata["target_directory"]).into(),
            build_directory: metadata["build_directory"].as_str().map(PathBuf::from),
        })
    }
}

/// A package that a build compiles, and the features that Cargo turns on in it.
#[derive(Debug)]
pub(crate) struct BuiltPackage {
    name: String,
    version: String,
    pub(crate) features: Vec<String>,
}

impl BuiltPackage {
    pub(crate) fn is(&self, package: &CargoPackage) -> bool {
        self.name == package.name && self.version == package.version
    }
}

/// The packages in the program that `cargo build` would make with these flags.
///
/// `cargo metadata` has features too, but those of the whole workspace with its tests.
pub(crate) fn packages_in_build(
    manifest: &Path,
    flags: &[String],
) -> Result<Vec<BuiltPackage>, CommandError> {
    let linked_only = ["--edges=normal,no-proc-macro".to_owned()];
    read_tree(manifest, &[flags, &linked_only].concat())
}

/// The packages that the `-p` among these flags name, in any of Cargo's spellings.
pub(crate) fn packages_named(
    manifest: &Path,
    flags: &[String],
) -> Result<Vec<BuiltPackage>, CommandError> {
    let roots_only = ["--depth=0".to_owned()];
    read_tree(manifest, &[flags, &roots_only].concat())
}

/// Whether a build with these flags has the package in a build script or a macro.
pub(super) fn is_built_for_host(
    name: &str,
    manifest: &Path,
    flags: &[String],
) -> Result<bool, CommandError> {
    let inverted = ["tree", "--edges=normal,build", "--invert", name];
    let tree = run_cargo(&inverted, manifest, flags)?;
    let is_of_host =
        |line: &str| line.contains("[build-dependencies]") || line.contains("(proc-macro)");
    Ok(tree.lines().skip(1).any(is_of_host))
}

/// The manifest at the root of the workspace that a package belongs to. It may be the package's own.
pub(crate) fn workspace_manifest(manifest: &Path) -> Result<PathBuf, CommandError> {
    let command = ["locate-project", "--workspace", "--message-format=plain"];
    let printed = run_cargo(&command, manifest, &[])?;
    Ok(printed.trim_end_matches(['\r', '\n']).into())
}

fn read_tree(manifest: &Path, flags: &[String]) -> Result<Vec<BuiltPackage>, CommandError> {
    let tree = ["tree", "--prefix=none", "--format={p} [{f}]"];
    let mut packages = Vec::new();
    for line in run_cargo(&tree, manifest, flags)?.lines() {
        // Such a line is `ops v0.1.0 (PATH) [default,rocm]`, with `(*)` after a repeat.
        if let [name, version, ..] = line.split(' ').collect::<Vec<_>>()[..]
            && let Some((_, list)) = line.rsplit_once(" [")
            && let Some((features, _)) = list.split_once(']')
        {
            packages.push(BuiltPackage {
                name: name.to_owned(),
                version: version.trim_start_matches('v').to_owned(),
                features: features.split_terminator(',').map(str::to_owned).collect(),
            });
        }
    }
    Ok(packages)
}

/// A command of Cargo's. It runs in our directory, whose configuration it then reads.
pub(super) fn command(words: &[&str], manifest: &Path, flags: &[String]) -> Command {
    let program = Env::of_process().unwatched("CARGO");
    let mut command = Command::new(program.unwrap_or("cargo".into()));
    command.args(words).args(["--quiet", "--color=never"]);
    command.arg("--manifest-path").arg(manifest).args(flags);
    command
}

/// Runs such a command to its end.
pub(super) fn output_of(command: &mut Command) -> Result<Output, CommandError> {
    command.output().map_err(|cause| {
        let name = command.get_args().next().unwrap_or_default().display();
        CommandError::failed(format!("cannot run `cargo {name}`: {cause}"))
    })
}

/// What a command of Cargo's prints.
fn run_cargo(words: &[&str], manifest: &Path, flags: &[String]) -> Result<String, CommandError> {
    let output = output_of(&mut command(words, manifest, flags))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let message = stderr.trim().trim_start_matches("error: ");
        return Err(CommandError::bad_input(format!(
            "`cargo {}` failed: {message}",
            words[0]
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The names of a package's dependencies of one kind, which is null for the ordinary ones.
fn dependencies_of(package: &Value, kind: &Value) -> Vec<String> {
    let all = items(&package["dependencies"]).iter();
    let of_kind = all.filter(|dependency| dependency["kind"] == *kind);
    of_kind.map(|it| text(&it["name"])).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
