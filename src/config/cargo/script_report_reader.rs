//! Reading the report of a build script. Each function is the reverse of one that writes it.

use std::path::PathBuf;

use rmpv::Value as Packed;

use super::script_report::FORMAT;
use crate::config::given::request::{FileFlag, GroupRequest, Request, ScriptDirectories};
use crate::config::given::scope::Scope;
use crate::config::given::value::{Given, Item, Origin, SettingEntry, Value};
use crate::sys::Env;

/// The `request` of the command with the script's calls, and the script's variables. There are none
/// if the report is that of another release.
pub(crate) fn apply_report(mut bytes: &[u8], request: &Request) -> Option<(Request, Env)> {
    let report = rmpv::decode::read_value(&mut bytes).ok()?;
    let [
        format,
        reads_metadata,
        manifest,
        calls,
        groups,
        jobs,
        cache,
        out_dir,
        scripts,
        variables,
    ] = parts(&report)?;
    if format.as_str()? != FORMAT {
        return None;
    }
    let request = Request {
        reads_metadata: reads_metadata.as_bool()?,
        manifest_path: path(manifest),
        entries: each(calls, entry)?,
        groups: each(groups, group)?,
        default_jobs: jobs.as_u64().and_then(|count| count.try_into().ok()),
        cache_directory: path(cache),
        script: Some(ScriptDirectories {
            out_dir: path(out_dir)?,
            of_all_scripts: path(scripts),
        }),
        ..request.clone()
    };
    let variables = each(variables, |pair| {
        let [name, value] = parts(pair)?;
        Some((text(name)?, text(value)?))
    })?;
    Some((request, Env::new(variables)))
}

fn parts<const N: usize>(packed: &Packed) -> Option<&[Packed; N]> {
    packed.as_array()?.as_slice().try_into().ok()
}

fn each<T>(packed: &Packed, read: impl Fn(&Packed) -> Option<T>) -> Option<Vec<T>> {
    packed.as_array()?.iter().map(read).collect()
}

fn text(packed: &Packed) -> Option<String> {
    packed.as_str().map(str::to_owned)
}

fn path(packed: &Packed) -> Option<PathBuf> {
    packed.as_str().map(PathBuf::from)
}

fn given<T>(packed: &Packed, read: impl Fn(&Packed) -> Option<T>) -> Option<Given<T>> {
    let [value, place] = parts(packed)?;
    Some(Given {
        value: read(value)?,
        origin: Origin::Place(text(place)?),
    })
}

fn item(packed: &Packed) -> Option<Item> {
    given(packed, |value| {
        let [kind, content] = parts(value)?;
        Some(match kind.as_str()? {
            "text" => Value::Text(text(content)?),
            "number" => Value::Number(text(content)?),
            "bool" => Value::Bool(content.as_bool()?),
            "date" => Value::Date,
            "list" => Value::List(each(content, item)?),
            "table" => Value::Table(each(content, entry)?),
            _ => return None,
        })
    })
}

fn entry(packed: &Packed) -> Option<SettingEntry> {
    let [key, value] = parts(packed)?;
    Some(SettingEntry {
        key: given(key, text)?,
        item: item(value)?,
    })
}

fn group(packed: &Packed) -> Option<GroupRequest> {
    let [name, is_library, entries, file_flags] = parts(packed)?;
    Some(GroupRequest {
        name: given(name, text)?,
        scope: if is_library.as_bool()? {
            Scope::Library
        } else {
            Scope::Module
        },
        entries: each(entries, entry)?,
        file_flags: each(file_flags, |pair| {
            let [source, arguments] = parts(pair)?;
            Some(FileFlag {
                source: text(source)?,
                arguments: item(arguments)?,
            })
        })?,
    })
}
