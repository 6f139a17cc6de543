//! Static libraries, in the forms that GNU, BSD and Microsoft tools write.

use std::ops::Range;

use super::fields::{Fields, Name};
use crate::bundle::cursor::{checked_range, printable};
use crate::bundle::error::BundleError;

pub(super) const MAGIC: &[u8] = b"!<arch>\n";
pub(super) const THIN_MAGIC: &[u8] = b"!<thin>\n";

const HEADER_SIZE: usize = 60;

/// A longer name of a member is cut to this many bytes.
const MAX_NAME_LENGTH: usize = 1024;

/// What could be read of an archive.
#[derive(Default)]
pub(crate) struct Archive {
    /// The members in their order, without the archive's own tables.
    pub(crate) members: Vec<Member>,
    /// What is wrong after those members.
    pub(crate) damage: Option<BundleError>,
}

/// A file in an archive.
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) range: Range<usize>,
}

impl Archive {
    /// Reads a file that starts as an archive.
    pub(crate) fn read(file: &[u8]) -> Self {
        let mut members = Vec::new();
        let damage = add_members(file, &mut members).err();
        Self { members, damage }
    }
}

fn add_members(file: &[u8], members: &mut Vec<Member>) -> Result<(), BundleError> {
    if file.starts_with(THIN_MAGIC) {
        let cause = "a thin archive holds only the paths of its members; name those files instead";
        return Err(BundleError::at(0, cause));
    }
    let mut long_names: &[u8] = &[];
    let mut last_listed = 0;
    let mut offset = MAGIC.len();
    while offset < file.len() {
        let damaged =
            |what: &str| BundleError::at(offset, format!("{what} is truncated or damaged"));
        let (written_name, size) =
            read_header(&file[offset..]).ok_or_else(|| damaged("the archive"))?;
        let start = offset + HEADER_SIZE;
        let (name, name_size) = name_of(written_name, &file[start..], long_names)
            .ok_or_else(|| damaged("the name of a member"))?;
        let range = checked_range(file, start as u64, size)
            .filter(|range| range.len() >= name_size)
            .ok_or_else(|| damaged(&format!("member {name}")))?;

        let content = &file[range.clone()];
        match written_name {
            // Microsoft's tools write a second index of this name, in a form of their own.
            b"/" if offset == MAGIC.len() => last_listed = last_member_in_index(content, 4),
            b"/SYM64/" => last_listed = last_member_in_index(content, 8),
            b"//" => long_names = content,
            b"/" | b"/<ECSYMBOLS>/" => {}
            _ if name.starts_with("__.SYMDEF") => {}
            _ => members.push(Member {
                name,
                range: start + name_size..range.end,
            }),
        }
        offset = range.end.next_multiple_of(2);
    }
    // An archive does not record its length, so only its index shows a cut between two members.
    if last_listed >= file.len() as u64 {
        let cause = "the archive's index lists more members; it is truncated";
        return Err(BundleError::at(file.len(), cause));
    }
    Ok(())
}

/// The name as it is written and the size, in the header with which `bytes` start.
fn read_header(bytes: &[u8]) -> Option<(&[u8], u64)> {
    let header = bytes.get(..HEADER_SIZE)?.strip_suffix(b"`\n")?;
    Some((header[..16].trim_ascii_end(), decimal(&header[48..])?))
}

fn decimal(field: &[u8]) -> Option<u64> {
    Name(field.trim_ascii_end()).text().parse().ok()
}

/// A member's name, and how many bytes at the start of its content that name takes.
fn name_of(written: &[u8], content: &[u8], long_names: &[u8]) -> Option<(String, usize)> {
    if let Some(length) = written.strip_prefix(b"#1/") {
        let length = usize::try_from(decimal(length)?).ok()?;
        let name = Name(content.get(..length)?).at_most(MAX_NAME_LENGTH);
        return Some((printable(name), length));
    }
    let mut name = written;
    if let Some(offset) = written.strip_prefix(b"/").and_then(decimal) {
        let from_start = Name::in_table(long_names, offset)?.at_most(MAX_NAME_LENGTH);
        name = from_start.split(|byte| *byte == b'\n').next()?;
    }
    Some((printable(name.strip_suffix(b"/").unwrap_or(name)), 0))
}

/// The highest offset of a member in an index whose numbers have `width` bytes. The first number
/// counts the offsets.
fn last_member_in_index(bytes: &[u8], width: usize) -> u64 {
    let index = Fields {
        bytes,
        is_big_endian: true,
    };
    let count = index
        .part(0, width as u64)
        .map(|first| first.number(0, width));
    let offsets = count.and_then(|count| index.table(width as u64, count, width));
    let mut last = 0;
    for offset in offsets.unwrap_or_default() {
        last = last.max(offset.number(0, width));
    }
    last
}
