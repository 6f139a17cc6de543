//! Which inputs of a build `cargo package` would leave out. Cargo itself is asked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::manifest::Manifest;
use crate::config::given::paths::is_build_output;
use crate::config::given::value::Value;
use crate::path_text::PathText;
use crate::sys::{Command, Env, Runner, TRUNCATION_WARNING, fs};

// Why a file is left out, and how to fix that. Each text follows the words "it is".
const OUTSIDE: &str = "outside the package; move it in, or add a symlink to it";
const IN_OTHER_PACKAGE: &str = "inside another package; move it out";
const NOT_INCLUDED: &str = "not in `package.include`; add it there";
const EXCLUDED: &str = "ignored by git, hidden, or matched by `package.exclude`; change that, \
    or name it in `package.include`";

/// One warning for each reason why some of `inputs` would be missing from the published crate.
pub(crate) fn packaging_warnings<'a>(
    manifest: &Manifest,
    inputs: impl Iterator<Item = &'a PathBuf>,
    env: &Env,
    runner: &Runner,
) -> Vec<String> {
    let Some(root) = manifest.path().parent() else {
        return Vec::new();
    };
    if is_packed(root) || !can_be_published(manifest) {
        return Vec::new();
    }
    let files = files_to_ship(inputs, root);
    if files.is_empty() {
        return Vec::new();
    }
    let packaged = packaged_files(manifest, root, env, runner);

    let mut files_by_reason = BTreeMap::<&str, Vec<&Path>>::new();
    for file in &files {
        let is_left_out = match &packaged {
            Some(packaged) => !packaged.contains(file),
            None => file.starts_with(".."),
        };
        if is_left_out && root.join(file).is_file() {
            let reason = reason_to_leave_out(file, manifest, root);
            files_by_reason.entry(reason).or_default().push(file);
        }
    }
    files_by_reason
        .iter()
        .map(|(reason, files)| warning(reason, files))
        .collect()
}

/// Whether `package.publish` allows any registry.
pub(crate) fn can_be_published(manifest: &Manifest) -> bool {
    match manifest.package_key("publish").map(|item| item.value) {
        Some(Value::Bool(publish)) => publish,
        Some(Value::List(registries)) => !registries.is_empty(),
        _ => true,
    }
}

/// The inputs that the published crate must contain, as paths from `root`.
fn files_to_ship<'a>(inputs: impl Iterator<Item = &'a PathBuf>, root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for input in inputs {
        // A file that was reached by an absolute path, as a dependency's headers are, is not the
        // package's to ship.
        let Ok(relative) = input.strip_prefix(root) else {
            continue;
        };
        let file = fs::normalized(relative);
        let is_generated = file
            .ancestors()
            .any(|directory| is_build_output(&root.join(directory)));
        if !is_generated {
            files.push(file);
        }
    }
    files
}

/// The warning about `files`, which are all left out for one reason. It names the first.
fn warning(reason: &str, files: &[&Path]) -> String {
    let more = match files.len() {
        1 => String::new(),
        count => format!(" (and {} more)", count - 1),
    };
    format!(
        "`cargo package` would leave out {}{more}: it is {reason}, or set `publish = false`",
        files[0].native()
    )
}

/// The files that Cargo would pack, as paths from `root`. `None` if it gives no whole list, as for
/// a package that it cannot pack at all.
fn packaged_files(
    manifest: &Manifest,
    root: &Path,
    env: &Env,
    runner: &Runner,
) -> Option<BTreeSet<PathBuf>> {
    let cargo = env.which(env.unwatched("CARGO").unwrap_or("cargo".into()))?;
    let name = manifest.package_key("name")?;
    // The Cargo that runs a build script holds locks. With no lock file to make and a target
    // directory of its own, this one resolves nothing, waits for nothing and leaves nothing behind.
    let target_directory = runner.temporary("target");
    let arguments = [
        "package",
        "--list",
        "--allow-dirty",
        "--offline",
        "--exclude-lockfile",
        "--target-dir",
        &fs::text(target_directory.path()),
        "--package",
        name.as_text()?,
    ];
    let command = Command {
        directory: Some(root.to_owned()),
        ..Command::new(&cargo, arguments)
    };
    let output = runner.run(&command).ok()?;
    if !output.status.success() || output.stdout.contains(TRUNCATION_WARNING) {
        return None;
    }
    Some(output.stdout.lines().map(PathBuf::from).collect())
}

/// Why Cargo has left out `file`, a path from `root`. Cargo does not say.
fn reason_to_leave_out(file: &Path, manifest: &Manifest, root: &Path) -> &'static str {
    let is_other_package = |directory: &Path| {
        !directory.as_os_str().is_empty() && root.join(directory).join("Cargo.toml").exists()
    };
    if file.starts_with("..") {
        OUTSIDE
    } else if file.ancestors().any(is_other_package) {
        IN_OTHER_PACKAGE
    } else if manifest.package_key("include").is_some() {
        NOT_INCLUDED
    } else {
        EXCLUDED
    }
}

/// Whether the package in `root` is a copy that `cargo package` has made, as one from a registry is.
pub(super) fn is_packed(root: &Path) -> bool {
    root.join("Cargo.toml.orig").exists()
}
