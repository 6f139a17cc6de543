//! Which inputs of a build `cargo package` would leave out.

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
    let is_private =
        matches!(&publish, Some(Value::Bool(false))) || matches!(&publish, Some(Value::List(to)) if to.is_empty());
    let Some(root) = manifest.path().parent().filter(|_| !is_private) else { return Vec::new() };
    // A file that was reached by an absolute path, as a dependency's headers are, is not the package's to ship.
    let files: Vec<_> = inputs.filter_map(|path| path.strip_prefix(root).ok()).map(fs::normalized).collect();
    let (include, exclude) = (manifest.package_key("include"), manifest.package_key("exclude"));
    let ignored = if include.is_none() { ignored_by_git(&files, root, env, runner) } else { Vec::new() };

    let reason = |file: &PathBuf| {
        let folders = || file.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        if file.starts_with("..") {
            Some("outside the package; move it in, or add a symlink to it")
        } else if folders().any(|folder| root.join(folder).join("Cargo.toml").exists()) {
            Some("inside another package; move it out")
        } else if let Some(include) = &include {
            (!is_matched(include, file)).then_some("not in `package.include`; add it there")
        } else if exclude.as_ref().is_some_and(|exclude| is_matched(exclude, file)) {
            Some("matched by `package.exclude`; take it out there")
        } else {
            ignored.contains(file).then_some("ignored by git; track it, or name it in `package.include`")
        }
    };
    let mut by_reason = std::collections::BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        if let Some(reason) = reason(file) {
            by_reason.entry(reason).or_default().push(file);
        }
    }
    let warning = |(reason, files): (_, Vec<&PathBuf>)| {
        let more = if files.len() > 1 { format!(" (and {} more)", files.len() - 1) } else { String::new() };
        format!(
            "`cargo package` would leave out {}{more}: it is {reason}, or set `publish = false`",
            files[0].display()
        )
    };
    by_reason.into_iter().map(warning).collect()
}

/// Applies gitignore patterns: the last one that matches the file decides, or else its nearest folder's.
fn is_matched(patterns: &Item, file: &Path) -> bool {
    let decision = |path: &Path| {
        patterns.items().iter().rev().filter_map(Item::as_text).find_map(|text| {
            let (is_positive, text) = text.strip_prefix('!').map_or((true, text), |rest| (false, rest));
            let body = text.trim_end_matches('/');
            let glob = if body.contains('/') { body.trim_start_matches('/').to_owned() } else { format!("**/{body}") };
            let fits =
                (body == text || path != file) && Pattern::new(&glob).ok()?.matches_path_with(path, GLOB_OPTIONS);
            fits.then_some(is_positive)
        })
    };
    file.ancestors().filter(|path| !path.as_os_str().is_empty()).find_map(decision).unwrap_or(false)
}

fn ignored_by_git(files: &[PathBuf], root: &Path, env: &Env, runner: &Runner) -> Vec<PathBuf> {
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let Some(git) = is_in_repository.then(|| env.which("git")).flatten() else { return Vec::new() };
    let inside = files.iter().filter(|file| !file.starts_with("..")).map(|file| fs::text(file));
    let args =
        ["-c", "core.quotePath=false", "check-ignore", "--", "Cargo.toml"].map(String::from).into_iter().chain(inside);
    let listed = runner.run(&Command { folder: Some(root.to_owned()), ..Command::new(&git, args) });
    let ignored: Vec<_> = listed.iter().flat_map(|run| run.stdout.lines()).map(PathBuf::from).collect();
    // Cargo does not consult a repository that ignores the package itself.
    if ignored.iter().any(|path| path == Path::new("Cargo.toml")) { Vec::new() } else { ignored }
}
