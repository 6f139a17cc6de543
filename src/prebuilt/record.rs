//! The file that says what a prebuilt directory holds, and what that was made from.

use std::path::Path;

use super::files::{PackageFiles, hash_of};
use super::settings::SettingWords;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::plan::{Image, ImageMacros, LeftOutTarget};
use crate::sorted::SortedMap;
use crate::sys::fs;
use crate::target::{Feature, HipVersion, Target, TargetList, WaveSize};
use crate::word_lines;

/// The name of the record in its directory.
pub(super) const RECORD: &str = "record.txt";

/// The name of the file with a group's bindings.
pub(super) const BINDINGS: &str = "bindings.rs";

/// The version of the format that this code writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// The first line of a record.
#[cfg(feature = "cli")]
pub(super) const HEADING: &str = "# Written by `cargo hip-build prebuild`. Do not edit it.";

/// The last line starts with this, and has the hash of all before it.
const CHECKSUM: &str = "checksum ";

/// One stored build of a group.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub(super) group: String,
    /// The subdirectory with its outputs.
    pub(super) directory: String,
    pub(super) settings: SettingWords,
    pub(super) files: PackageFiles,
    /// The hash of each of its outputs, by its name.
    pub(super) outputs: SortedMap<String, String>,
    /// This is absent if only the bindings are stored.
    pub(super) min_hip: Option<HipVersion>,
    /// The images of each source by its name, and those of the group under an empty name.
    pub(super) images: SortedMap<String, Vec<Image>>,
    pub(super) left_out: Vec<LeftOutTarget>,
    /// What `verify` knows its bundles by.
    pub(super) bundles: Vec<String>,
}

/// The entries of the record in a directory. There are none if it has no record.
pub(super) fn read(directory: &Path) -> Result<Vec<Entry>> {
    let path = directory.join(RECORD);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    if let Some(format) = newer_format(&text) {
        let message = format!(
            "{} has format {format}, and this hip-build reads formats up to {FORMAT}",
            path.display()
        );
        let help = "upgrade hip-build, or set HIPBUILD_PREBUILT=0 to compile the kernels";
        return Err(Error::new(
            ErrorKind::Config,
            Problem::new(message).with_help(help),
        ));
    }
    parse(&text).ok_or_else(|| damaged(&path, "is damaged"))
}

/// The format that a record states, if it is too new for us.
pub(super) fn newer_format(text: &str) -> Option<u32> {
    let number = text.lines().find_map(|line| line.strip_prefix("format "))?;
    number.parse().ok().filter(|format| *format > FORMAT)
}

/// The error for a file of the directory that is not as it was written. `fault` follows its path.
pub(super) fn damaged(path: &Path, fault: &str) -> Error {
    let problem = Problem::new(format!("the prebuilt file {} {fault}", path.display())).with_help(
        "restore it, run `cargo hip-build prebuild`, or set HIPBUILD_PREBUILT=0 to compile the kernels",
    );
    Error::new(ErrorKind::Config, problem)
}

fn parse(text: &str) -> Option<Vec<Entry>> {
    let (body, checksum) = text.rsplit_once(CHECKSUM)?;
    if checksum.trim_end() != hash_of(body.as_bytes()) {
        return None;
    }
    let mut entries = Vec::new();
    for (key, words) in word_lines::read(body)? {
        match (key.as_str(), &words[..]) {
            ("format", _) => {}
            ("group", [group, directory]) if is_plain_name(directory) => entries.push(Entry {
                group: group.clone(),
                directory: directory.clone(),
                ..Entry::default()
            }),
            _ => entries.last_mut()?.read_line(&key, &words)?,
        }
    }
    Some(entries)
}

/// Whether a name cannot lead out of the directory to which it is joined.
fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|own| own == name)
}

impl Entry {
    /// Whether it holds more than bindings.
    pub(super) fn has_code(&self) -> bool {
        self.min_hip.is_some()
    }

    fn read_line(&mut self, key: &str, words: &[String]) -> Option<()> {
        match (key, words) {
            ("setting", [name, values @ ..]) => {
                self.settings.0.insert(name.clone(), values.to_vec());
            }
            ("input", [path, hash]) => {
                self.files.read.insert(path.clone(), hash.clone());
            }
            ("absent", paths) => self.files.absent.extend(paths.to_vec()),
            ("output", [name, hash]) if is_plain_name(name) => {
                self.outputs.insert(name.clone(), hash.clone());
            }
            ("min-hip", [version]) => self.min_hip = Some(version.parse().ok()?),
            ("image", [source, fields @ ..]) => {
                let image = read_image(fields)?;
                self.images.entry(source.clone()).or_default().push(image);
            }
            ("left-out", [target, reason]) => {
                self.left_out
                    .push(LeftOutTarget::new(&target.parse().ok()?, reason.clone()));
            }
            ("bundle", [hash]) => self.bundles.push(hash.clone()),
            _ => return None,
        }
        Some(())
    }
}

fn read_image(fields: &[String]) -> Option<Image> {
    let [target, wave_size, serves, covers, features] = fields else {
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
        },
        serves: targets(serves)?,
        covers: targets(covers)?,
        reason: "prebuilt".into(),
        define: None,
        exact: Vec::new(),
        variant: None,
    })
}

/// The text of a record with these entries.
#[cfg(feature = "cli")]
pub(super) fn text_of(entries: &[Entry]) -> String {
    let mut text = format!("{HEADING}\nformat {FORMAT}\n");
    for entry in entries {
        text += "\n";
        text += &entry.lines();
    }
    text += "\n";
    format!("{text}{CHECKSUM}{}\n", hash_of(text.as_bytes()))
}

#[cfg(feature = "cli")]
impl Entry {
    fn lines(&self) -> String {
        let mut lines = word_lines::WordLines::default();
        lines.add("group", [&self.group, &self.directory]);
        for (name, values) in &self.settings.0 {
            lines.add("setting", [name].into_iter().chain(values));
        }
        for (path, hash) in &self.files.read {
            lines.add("input", [path, hash]);
        }
        for path in &self.files.absent {
            lines.add("absent", [path]);
        }
        for (name, hash) in &self.outputs {
            lines.add("output", [name, hash]);
        }
        if let Some(version) = self.min_hip {
            lines.add("min-hip", [version]);
        }
        for (source, images) in &self.images {
            for image in images {
                lines.add(
                    "image",
                    [source.clone()].into_iter().chain(image_fields(image)),
                );
            }
        }
        for LeftOutTarget { target, reason } in &self.left_out {
            lines.add("left-out", [&target.to_string(), reason]);
        }
        for hash in &self.bundles {
            lines.add("bundle", [hash]);
        }
        lines.into_text()
    }
}

/// The reverse of [`read_image`].
#[cfg(feature = "cli")]
fn image_fields(image: &Image) -> [String; 5] {
    let names = |targets: &[Target]| {
        targets
            .iter()
            .map(Target::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let features: Vec<_> = image
        .features()
        .iter()
        .map(|feature| feature.name())
        .collect();
    [
        image.target().to_string(),
        image.wave_size().to_string(),
        names(image.serves()),
        names(image.covers()),
        features.join(" "),
    ]
}
