//! How a build script tells the command what it would build.
//!
//! The command has Cargo run the script with a variable that names a file. The builder then writes its
//! calls and its environment there, and ends the script before anything is compiled. The file is one
//! value of `MessagePack`, in which each struct is an array.

use std::path::{Path, PathBuf};

use rmpv::Value as Packed;

use crate::config::given::request::{GroupRequest, Request, ScriptDirectories};
use crate::config::given::scope::Scope;
use crate::config::given::value::{Given, Item, SettingEntry, Value};
use crate::error::{Error, Result};
use crate::sys::{Digest, Env, fs};

/// The first item of a report. It changes with the meaning of the others.
pub(super) const FORMAT: &str = "script report 1";

/// What one run of a build script asks for.
#[derive(Debug)]
pub(crate) struct ScriptReport<'a> {
    /// The calls, with the path of their manifest.
    pub(crate) request: &'a Request,
    pub(crate) directories: ScriptDirectories,
    /// The variables that its build would have.
    pub(crate) env: &'a Env,
}

impl ScriptReport<'_> {
    /// The variable with the `--target` that Cargo has, if it has one.
    pub(crate) const TRIPLE_VARIABLE: &'static str = "HIPBUILD_REPORT_TRIPLE";

    /// The variable that asks the script of the package in this directory. Each package has its own, so
    /// that Cargo runs no other script again.
    pub(crate) fn variable_for(package: &Path) -> String {
        let digest = Digest::of(fs::text(&fs::resolved(package)).as_bytes()).to_string();
        format!("HIPBUILD_REPORT_{}", digest[..16].to_ascii_uppercase())
    }

    /// Writes it into the file that the command has made.
    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let request = self.request;
        let mut variables = Vec::new();
        for (name, value) in self.env.all() {
            let pair = [name, value].map(|text| text.to_string_lossy().into());
            variables.push(Packed::Array(pair.to_vec()));
        }
        let report = Packed::Array(vec![
            FORMAT.into(),
            request.reads_metadata.into(),
            pack_path(request.manifest_path.as_ref()),
            pack_entries(&request.entries),
            request.groups.iter().map(pack_group).collect(),
            request.default_jobs.map_or(Packed::Nil, Packed::from),
            pack_path(request.cache_directory.as_ref()),
            pack_path(Some(&self.directories.out_dir)),
            pack_path(self.directories.of_all_scripts.as_ref()),
            Packed::Array(variables),
        ]);
        let mut bytes = Vec::new();
        // Writing to memory cannot fail.
        let _ = rmpv::encode::write_value(&mut bytes, &report);
        std::fs::write(path, bytes).map_err(|cause| Error::io("write", path, &cause))
    }
}

fn pack_path(path: Option<&PathBuf>) -> Packed {
    path.map_or(Packed::Nil, |path| fs::text(path).into())
}

/// A value with its place in words, since the lines of the script's code exist only in its process.
fn pack_given<T>(given: &Given<T>, value: Packed) -> Packed {
    Packed::Array(vec![value, given.origin.to_string().into()])
}

fn pack_text(text: &Given<String>) -> Packed {
    pack_given(text, text.value.as_str().into())
}

fn pack_item(item: &Item) -> Packed {
    let (kind, content) = match &item.value {
        Value::Text(text) => ("text", text.as_str().into()),
        Value::Number(number) => ("number", number.as_str().into()),
        Value::Bool(value) => ("bool", (*value).into()),
        Value::Date => ("date", Packed::Nil),
        Value::List(items) => ("list", items.iter().map(pack_item).collect()),
        Value::Table(entries) => ("table", pack_entries(entries)),
    };
    pack_given(item, Packed::Array(vec![kind.into(), content]))
}

fn pack_entries(entries: &[SettingEntry]) -> Packed {
    let pair = |it: &SettingEntry| Packed::Array(vec![pack_text(&it.key), pack_item(&it.item)]);
    entries.iter().map(pair).collect()
}

fn pack_group(group: &GroupRequest) -> Packed {
    let mut file_flags = Vec::new();
    for flag in &group.file_flags {
        let pair = vec![flag.source.as_str().into(), pack_item(&flag.arguments)];
        file_flags.push(Packed::Array(pair));
    }
    Packed::Array(vec![
        pack_text(&group.name),
        (group.scope == Scope::Library).into(),
        pack_entries(&group.entries),
        Packed::Array(file_flags),
    ])
}
