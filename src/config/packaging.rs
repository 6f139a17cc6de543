//! Which inputs of a build `cargo package` would leave out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::manifest::Manifest;
use super::sources::GLOB_OPTIONS;
use super::value::{Item, Value};
use crate::sys::{Command, Env, Runner, fs};

/// One warning for each reason why some of `inputs` would be missing from the published crate.
pub(crate) fn packaging_warnings<'a>(
    manifest: &Manifest,
    inputs: impl Iterator<Item = &'a PathBuf>,
    env: &Env,
    runner: &Runner,
) -> Vec<String> {
    let publish = manifest.package_key("publish").map(|item| item.value);
    let is_private = matches!(&publish, Some(Value::Bool(false)))
        || matches!(&publish, Some(Value::List(to)) if to.is_empty());
    let Some(root) = manifest.path().parent().filter(|_| !is_private) else {
        return Vec::new();
    };
    // A file that was reached by an absolute path, as a dependency's headers are, is not the
    // package's to ship.
    let files: Vec<_> = inputs
        .filter_map(|path| path.strip_prefix(root).ok())
        .map(fs::normalized)
        .collect();
    // Nor is one that a build has made.
    let is_made = |file: &PathBuf| {
        file.ancestors()
            .any(|directory| root.join(directory).join("CACHEDIR.TAG").exists())
    };
    let files: Vec<_> = files.into_iter().filter(|file| !is_made(file)).collect();
    let (include, exclude) = (
        manifest.package_key("include"),
        manifest.package_key("exclude"),
    );
    let ignored = if include.is_none() {
        ignored_by_git(&files, root, env, runner)
    } else {
        None
    };

    let reason = |file: &PathBuf| {
        let directories = || {
            file.ancestors()
                .skip(1)
                .filter(|directory| !directory.as_os_str().is_empty())
        };
        if file.starts_with("..") {
            Some("outside the package; move it in, or add a symlink to it")
        } else if directories().any(|directory| root.join(directory).join("Cargo.toml").exists()) {
            Some("inside another package; move it out")
        } else if let Some(include) = &include {
            (!is_matched(include, file)).then_some("not in `package.include`; add it there")
        } else if exclude
            .as_ref()
            .is_some_and(|exclude| is_matched(exclude, file))
        {
            Some("matched by `package.exclude`; take it out there")
        } else if let Some(ignored) = &ignored {
            let is_ignored = file.ancestors().any(|path| ignored.contains(path));
            is_ignored.then_some("ignored by git; track it, or name it in `package.include`")
        } else {
            let is_hidden = file
                .iter()
                .any(|part| part.as_encoded_bytes().starts_with(b"."));
            is_hidden.then_some(
                "hidden, and the package is not in git; rename it, or name it in `package.include`",
            )
        }
    };
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        if let Some(reason) = reason(file) {
            by_reason.entry(reason).or_default().push(file);
        }
    }
    let warning = |(reason, files): (_, Vec<&PathBuf>)| {
        let more = if files.len() > 1 {
            format!(" (and {} more)", files.len() - 1)
        } else {
            String::new()
        };
        format!(
            "`cargo package` would leave out {}{more}: it is {reason}, or set `publish = false`",
            files[0].display()
        )
    };
    by_reason.into_iter().map(warning).collect()
}

/// Applies gitignore patterns: the last one that matches the file decides, or else its nearest
/// directory's.
fn is_matched(patterns: &Item, file: &Path) -> bool {
    let decision = |path: &Path| {
        patterns
            .items()
            .iter()
            .rev()
            .filter_map(Item::as_text)
            .find_map(|text| {
                let (is_positive, text) = text
                    .strip_prefix('!')
                    .map_or((true, text), |rest| (false, rest));
                let body = text.trim_end_matches('/');
                let glob = if body.contains('/') {
                    body.trim_start_matches('/').to_owned()
                } else {
                    format!("**/{body}")
                };
                let fits = (body == text || path != file)
                    && Pattern::new(&glob)
                        .ok()?
                        .matches_path_with(path, GLOB_OPTIONS);
                fits.then_some(is_positive)
            })
    };
    file.ancestors()
        .filter(|path| !path.as_os_str().is_empty())
        .find_map(decision)
        .unwrap_or(false)
}

/// What git ignores in the directories of `files`. `None` unless it tracks the manifest, since only
/// then Cargo asks it.
fn ignored_by_git(
    files: &[PathBuf],
    root: &Path,
    env: &Env,
    runner: &Runner,
) -> Option<BTreeSet<PathBuf>> {
    root.ancestors()
        .find(|directory| directory.join(".git").exists())?;
    let git = env.which("git")?;
    let list = |args: Vec<String>| {
        let start = ["--literal-pathspecs", "ls-files", "-z"].map(String::from);
        let command = Command {
            directory: Some(root.to_owned()),
            ..Command::new(&git, start.into_iter().chain(args))
        };
        let listed = runner.run(&command).ok()?.stdout;
        Some(
            listed
                .split('\0')
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
                .collect::<BTreeSet<_>>(),
        )
    };
    list(vec!["Cargo.toml".into()]).filter(|tracked| !tracked.is_empty())?;
    let tops: BTreeSet<_> = files
        .iter()
        .filter_map(|file| file.iter().next())
        .filter(|top| *top != "..")
        .collect();
    let flags = [
        "--others",
        "--ignored",
        "--exclude-standard",
        "--",
        "Cargo.toml",
    ]
    .map(String::from);
    list(
        flags
            .into_iter()
            .chain(
                tops.into_iter()
                    .map(|top| top.to_string_lossy().into_owned()),
            )
            .collect(),
    )
}
