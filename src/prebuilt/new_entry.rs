//! From the account of a group that has just been compiled to its entry, or to the reason why it
//! cannot have one.

use std::path::Path;

use super::entry::{Entry, StoredCode};
use super::files::{FileHash, RecordedFiles, hash_of_text};
use super::record_text::image_words;
use super::wanted::Wanted;
use crate::account::{Account, GroupInputs, Place};
use crate::compile::{InputTracker, Untracked};
use crate::config::Anchors;
use crate::cxx::embed::EmbeddedFiles;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
use crate::plan::Image;
use crate::sys::{Digest, fs};
use crate::toolchain::OpenMpRuntime;

/// Why a group cannot be stored, as the end of a sentence, and the way out.
struct Refusal(String, &'static str);

/// The entry for an account, without its outputs. Without `has_code`, it is for the bindings alone.
pub(super) fn entry_of(
    account: &Account,
    wanted: &Wanted<'_>,
    tracker: &InputTracker,
    has_code: bool,
) -> Result<Entry> {
    let anchors = &wanted.config.anchors;
    let refused = |Refusal(cause, help)| {
        let name = &wanted.group.name;
        let message = format!("the group `{name}` cannot be prebuilt, since {cause}");
        Error::new(ErrorKind::Check, Problem::new(message).with_help(help))
    };
    // A stub takes the last bindings whatever has changed, so those need no more than is known.
    if has_code {
        check_inputs_are_known(&account.inputs).map_err(refused)?;
        check_paths_are_portable(account, anchors).map_err(refused)?;
        check_users_can_link(account, wanted).map_err(refused)?;
    }
    let mut entry = Entry {
        group: wanted.group.name.clone(),
        tables: wanted.tables(),
        spec: account.spec.clone(),
        files: files_of(&account.inputs, anchors, tracker).map_err(refused)?,
        code: has_code.then(|| code_of(account)),
        ..Entry::default()
    };
    entry.directory = directory_name(&entry);
    Ok(entry)
}

/// Refuses what the cache would not keep either: we could not tell when it is stale.
fn check_inputs_are_known(inputs: &GroupInputs) -> Result<(), Refusal> {
    let Some((source, reason)) = inputs.unknowable.first() else {
        return Ok(());
    };
    let help = match reason {
        Untracked::AssemblyReadsFile => {
            "use `#embed` or `#include` in place of `.incbin` or `.include`"
        }
        Untracked::AsksForAnyFile(_) | Untracked::Other(_) => {
            "do without that, or put it into a group of a package that users compile; \
             --bindings-only stores what docs.rs needs"
        }
    };
    let cause = format!("not all that decides the code of {source} can be known: {reason}");
    Err(Refusal(cause, help))
}

/// Refuses an input that would not be the same file in a user's copy of the package.
fn check_paths_are_portable(account: &Account, anchors: &Anchors) -> Result<(), Refusal> {
    for input in &account.inputs.read {
        let path = input.file.path.native();
        match input.place {
            Place::Package | Place::HipBuild(_) | Place::Installed => {}
            Place::OfVariable => {
                return Err(Refusal(
                    format!("it depends on {path}, in a directory of CPATH or CPLUS_INCLUDE_PATH"),
                    "unset that variable, and name a directory of the package in `include`",
                ));
            }
            Place::Outside => {
                return Err(Refusal(
                    format!("it depends on {path}, which is outside the package"),
                    "copy the file into the package or add a symlink to it, and name it by a \
                     relative path; a build script may also take it from OUT_DIR, or from a \
                     directory that a DEP_ variable names",
                ));
            }
        }
    }
    let words = account.spec.code.iter().flat_map(|(_, words)| words);
    let words: Vec<_> = words.collect();
    let mut directories = anchors.directories().map(|directory| fs::text(directory));
    let spelled = directories.rfind(|it| words.iter().any(|word| word.contains(it)));
    if let Some(directory) = spelled.or(account.inputs.spelled_directory.clone()) {
        return Err(Refusal(
            format!("a setting or a file has the absolute path {directory}"),
            "write that path from the package's directory, or from one that is in `include`",
        ));
    }
    Ok(())
}

/// Refuses a library that a user could link only with the toolchain.
fn check_users_can_link(account: &Account, wanted: &Wanted<'_>) -> Result<(), Refusal> {
    let has_openmp = !OpenMpRuntime::flags_among(wanted.group.all_flags()).is_empty();
    if wanted.group.is_static_library() && (has_openmp || account.needs_compiler_rt) {
        return Err(Refusal(
            "it is linked with a library of the compiler's, for OpenMP or for bfloat16".into(),
            "set `kind = \"shared\"`, or use --bindings-only",
        ));
    }
    Ok(())
}

/// The files of the package with the hashes of what the jobs read, and not of what is there now.
fn files_of(
    inputs: &GroupInputs,
    anchors: &Anchors,
    tracker: &InputTracker,
) -> Result<RecordedFiles, Refusal> {
    let edited = |path: &Path| {
        let cause = format!("{} changed while it was built", anchors.recorded(path));
        Refusal(cause, "run `prebuild` again")
    };
    let mut embedded = EmbeddedFiles::default();
    for input in &inputs.read {
        if input.place == Place::Package && !input.is_linked {
            embedded.add_those_of(input.file.text.bytes());
        }
    }

    let mut files = RecordedFiles::default();
    for input in &inputs.read {
        let (path, content) = (&input.file.path, input.file.text.original());
        match &input.place {
            Place::Package if !tracker.is_unchanged(&input.file) => return Err(edited(path)),
            Place::Package => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let hash = if input.is_linked || embedded.may_have(&name) {
                    FileHash::OfBytes(Digest::of(content).to_string())
                } else {
                    FileHash::OfText(hash_of_text(content))
                };
                files.inputs.insert(anchors.recorded(path), hash);
            }
            Place::HipBuild(name) => {
                files
                    .own_headers
                    .insert(name.clone(), hash_of_text(content));
            }
            Place::Installed | Place::OfVariable | Place::Outside => {}
        }
    }

    let search = &inputs.search;
    let directories = search.directories.iter();
    files.directories = directories.map(|path| anchors.recorded(path)).collect();
    files.names.clone_from(&search.names);
    files.tested_names.clone_from(&search.tested_names);
    for path in search.existing_files() {
        if !tracker.predates_build(&path) {
            return Err(edited(&path));
        }
        let path = anchors.recorded(&path);
        if !files.inputs.contains_key(&path) {
            files.unread.insert(path);
        }
    }
    Ok(files)
}

fn code_of(account: &Account) -> StoredCode {
    let plan = &account.plan;
    let mut code = StoredCode {
        hip_major: account.hip_major,
        lacked: plan.lacked().cloned().collect(),
        bundles: account.bundles.clone(),
        ..StoredCode::new(plan.min_hip())
    };
    if plan.is_library() {
        code.images = plan.images_of_library();
        return code;
    }
    code.images = plan.images().to_vec();
    let words = |images: &[Image]| -> Vec<_> {
        images.iter().map(|image| image_words("", image)).collect()
    };
    let of_group = words(plan.images());
    for source in plan.sources() {
        if words(source.images()) != of_group {
            let (name, images) = (source.name().to_owned(), source.images().to_vec());
            code.images_of_sources.insert(name, images);
        }
    }
    code
}

/// The name of a group, with all that tells this build of it from others that may be stored too.
fn directory_name(entry: &Entry) -> String {
    let mut parts = vec![entry.group.clone(), entry.spec.host(), entry.tables.clone()];
    parts.extend(entry.hip_major().map(|major| format!("hip{major}")));
    parts.retain(|part| !part.is_empty());
    parts.join(".").replace(['/', '\\'], "_")
}
