//! Reading the file that says what a prebuilt directory holds, and what that was made from.

use std::path::Path;

use super::entry::{Entry, StoredCode};
use super::files::{FileHash, hash_of_text};
use super::format_1;
use crate::config::GpuTables;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::path_text::PathText;
use crate::plan::{Image, ImageMacros};
use crate::sys::fs;
use crate::target::{Feature, Target, TargetList, WaveSize};
use crate::word_lines;

/// The name of the record in its directory.
pub(super) const RECORD: &str = "record.txt";

/// The version of the format that this code writes, and the newest that it reads.
pub(super) const FORMAT: u32 = 2;

/// The first line of a record.
pub(super) const HEADING: &str = "# Written by `cargo hip-build prebuild`. Do not edit it.";

/// The last line of each entry starts with this, and has the hash of the entry's other lines. So
/// git can merge the work of two authors on different entries.
pub(super) const CHECKSUM: &str = "checksum ";

/// The last word of the line of a generic image that gives other code than its members get.
pub(super) const DIFFERS: &str = "differs";

const HOW_TO_COMPILE: &str = "HIPBUILD_PREBUILT=0 compiles the kernels";

/// The entries of the record in a directory. There are none if it has no record.
pub(super) fn read(directory: &Path) -> Result<Vec<Entry>> {
    let path = directory.join(RECORD);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = String::from_utf8_lossy(&fs::read(&path)?).replace("\r\n", "\n");
    let text = text.trim_start_matches('\u{feff}');
    let format = text.lines().find_map(|line| line.strip_prefix("format "));
    let entries = match format.and_then(|number| number.parse::<u32>().ok()) {
        Some(1) => format_1::as_lines_of_format_2(text).and_then(entries_of),
        Some(FORMAT) => checked_lines(text).and_then(entries_of),
        Some(newer) if newer > FORMAT => {
            let fault =
                format!("has format {newer}, and this hip-build reads formats up to {FORMAT}");
            return Err(unusable(&path, &fault, "upgrade hip-build"));
        }
        _ => None,
    };
    entries.ok_or_else(|| why_unreadable(&path, text))
}

/// The error for a record that cannot be parsed. It is never replaced, since it may be the only
/// trace of entries that another machine has made.
fn why_unreadable(path: &Path, text: &str) -> Error {
    if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        let fix = "keep each entry as one side has it, from its `group` line to its `checksum`, \
                   and run `cargo hip-build prebuild`";
        return unusable(path, "has a merge conflict", fix);
    }
    if text.is_empty() || text.contains(HEADING) {
        let fix = "restore it; or remove it, and run `cargo hip-build prebuild` for each host";
        return unusable(path, "is damaged", fix);
    }
    let fix = "move that file, or name another directory in `prebuilt`";
    unusable(path, "is not a record of `prebuild`", fix)
}

/// The error for a file of the directory that is not as it was written. `fault` follows its path.
pub(super) fn unusable(path: &Path, fault: &str, fix: &str) -> Error {
    let problem = Problem::new(format!("the prebuilt file {} {fault}", path.native()))
        .with_help(format!("{fix}; {HOW_TO_COMPILE}"));
    Error::new(ErrorKind::Config, problem)
}

/// The lines of all entries, if each has its checksum.
fn checked_lines(text: &str) -> Option<Vec<(String, Vec<String>)>> {
    let (_, entries) = text.split_once(&format!("format {FORMAT}\n"))?;
    let mut lines = Vec::new();
    let mut entry = String::new();
    for line in entries
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
    {
        let Some(checksum) = line.strip_prefix(CHECKSUM) else {
            entry.extend([line, "\n"]);
            continue;
        };
        if checksum != hash_of_text(entry.as_bytes()) {
            return None;
        }
        lines.extend(word_lines::read(&std::mem::take(&mut entry))?);
    }
    entry.is_empty().then_some(lines)
}

fn entries_of(lines: Vec<(String, Vec<String>)>) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    for (key, words) in lines {
        match (key.as_str(), &words[..]) {
            ("group", [group, directory, tables]) if is_plain_name(directory) => {
                entries.push(Entry {
                    group: group.clone(),
                    directory: directory.clone(),
                    tables: tables.clone(),
                    ..Entry::default()
                });
            }
            _ => read_line(entries.last_mut()?, &key, &words)?,
        }
    }
    Some(entries)
}

/// Whether a name cannot lead out of the directory to which it is joined.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|own| own == name)
}

fn read_line(entry: &mut Entry, key: &str, words: &[String]) -> Option<()> {
    let files = &mut entry.files;
    match (key, words) {
        ("migrated", []) => entry.is_migrated = true,
        ("setting", [name, values @ ..]) => entry.spec.code.set(name, values),
        ("coverage", [name, values @ ..]) => entry.spec.coverage.set(name, values),
        ("input", [path, hash]) => {
            let hash = FileHash::OfText(hash.clone());
            files.inputs.insert(path.clone(), hash);
        }
        ("data", [path, hash]) => {
            let hash = FileHash::OfBytes(hash.clone());
            files.inputs.insert(path.clone(), hash);
        }
        ("own-header", [name, hash]) => {
            files.own_headers.insert(name.clone(), hash.clone());
        }
        ("directories", paths) => files.directories.extend(paths.to_vec()),
        ("names", names) => files.names.extend(names.to_vec()),
        ("probed", names) => files.tested_names.extend(names.to_vec()),
        ("unread", paths) => files.unread.extend(paths.to_vec()),
        ("output", [name, hash]) if is_plain_name(name) => {
            entry.outputs.insert(name.clone(), hash.clone());
        }
        ("min-hip", [version]) => entry.code = Some(StoredCode::new(version.parse().ok()?)),
        _ => return read_line_about_code(entry.code.as_mut()?, key, words),
    }
    Some(())
}

fn read_line_about_code(code: &mut StoredCode, key: &str, words: &[String]) -> Option<()> {
    match (key, words) {
        ("hip-major", [major]) => code.hip_major = Some(major.parse().ok()?),
        ("image", [source, fields @ ..]) => {
            let images = if source.is_empty() {
                &mut code.images
            } else {
                code.images_of_sources.entry(source.clone()).or_default()
            };
            images.push(read_image(fields)?);
        }
        ("lacked", [target]) => code.lacked.push(target.parse().ok()?),
        ("bundle", [hash]) => code.bundles.push(hash.clone()),
        _ => return None,
    }
    Some(())
}

fn read_image(fields: &[String]) -> Option<Image> {
    let [target, wave_size, serves, covers, features, marks @ ..] = fields else {
        return None;
    };
    let target: Target = target.parse().ok()?;
    let wave_size = WaveSize::from_lanes(wave_size.parse().ok()?)?;
    let targets = |text: &str| Some(TargetList::parse(text).ok()?.targets().to_vec());
    let mut stored_features = Feature::all().to_vec();
    stored_features.retain(|feature| features.split(' ').any(|name| name == feature.name()));
    Some(Image {
        is_default_wave_size: target
            .info()
            .is_none_or(|info| info.default_wave_size() == wave_size),
        target,
        macros: ImageMacros {
            wave_size,
            features: stored_features,
            // Nothing is compiled for a stored image.
            gpu_tables: GpuTables::default(),
        },
        serves: targets(serves)?,
        covers: targets(covers)?,
        reason: "prebuilt".into(),
        define: None,
        exact: Vec::new(),
        differs_from_members: marks == [DIFFERS],
        variant: None,
    })
}
