//! Dividing a file into the stretches that may hold device code.

use std::ops::Range;

use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection, SectionKind};

use super::container::Place;
use super::cursor::{printable, span};
use super::entry::Record;
use super::{BundleError, code_object, compressed, plain, unlinked};

/// How to read a region.
#[derive(Debug)]
pub(super) enum Layout {
    /// Bundles with nothing but zeros between them.
    Bundles,
    /// Any data, with bundles perhaps among it.
    Data,
    /// The offload driver's containers of unlinked code.
    Containers,
    /// A whole object, with unlinked code in these sections.
    Sections(Vec<Record>),
}

#[derive(Debug)]
pub(super) struct Region<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) place: Place,
    pub(super) layout: Layout,
}

/// The regions of a file in order, with an error in the place of each part that cannot be divided.
pub(super) fn divide(file: &[u8]) -> Vec<Result<Region<'_>, BundleError>> {
    let mut regions = Vec::new();
    let divided = if matches!(FileKind::parse(file), Ok(FileKind::Archive)) {
        divide_archive(file, &mut regions)
    } else {
        divide_member(file, &Place::default(), &mut regions)
    };
    regions.extend(divided.err().map(Err));
    regions
}

fn divide_archive<'a>(
    file: &'a [u8],
    regions: &mut Vec<Result<Region<'a>, BundleError>>,
) -> Result<(), BundleError> {
    let damaged = |offset, error| {
        BundleError::at(
            offset,
            format!("the archive is truncated or damaged: {error}"),
        )
    };
    let archive = ArchiveFile::parse(file).map_err(|error| damaged(0, error))?;
    if archive.is_thin() {
        return Err(BundleError::at(
            0,
            "a thin archive holds only the paths of its members; name those files instead",
        ));
    }
    let mut end = 0;
    for member in archive.members() {
        let member = member.map_err(|error| damaged(end, error))?;
        let (start, size) = member.file_range();
        // An AIX archive links its members, so it could lead back to an earlier one.
        let range = span(file, start, size).filter(|range| range.start >= end.max(1));
        let name = printable(member.name());
        let range = range.ok_or_else(|| {
            BundleError::at(end, format!("member {name} is truncated or damaged"))
        })?;
        end = range.end;
        let place = Place {
            member: Some(name),
            section: None,
            offset: range.start,
        };
        if let Err(error) = divide_member(&file[range], &place, regions) {
            regions.push(Err(place.locate(error)));
        }
    }
    // An archive records no length, so only its index shows a cut that fell between members.
    for symbol in archive
        .symbols()
        .map_err(|error| damaged(0, error))?
        .into_iter()
        .flatten()
    {
        if symbol.map_err(|error| damaged(0, error))?.offset().0 >= file.len() as u64 {
            return Err(BundleError::at(
                file.len(),
                "the archive's index lists more members; it is truncated",
            ));
        }
    }
    Ok(())
}

fn divide_member<'a>(
    bytes: &'a [u8],
    place: &Place,
    regions: &mut Vec<Result<Region<'a>, BundleError>>,
) -> Result<(), BundleError> {
    let whole = |layout| {
        Ok(Region {
            bytes,
            place: place.clone(),
            layout,
        })
    };
    if bytes.starts_with(plain::MAGIC)
        || bytes.starts_with(compressed::MAGIC)
        || code_object::is_for_amdgpu(bytes)
    {
        regions.push(whole(Layout::Bundles));
        return Ok(());
    }
    if bytes.starts_with(unlinked::MAGIC) {
        regions.push(whole(Layout::Containers));
        return Ok(());
    }
    let sections = sections(bytes)?;
    if sections.is_empty() {
        regions.push(whole(Layout::Data));
    }
    let mut records = Vec::new();
    for Section { name, kind, range } in sections {
        if let Some(id) = name.as_bytes().strip_prefix(plain::MAGIC) {
            records.push(Record::new(printable(id), range));
        } else if let Some(layout) = layout(&name, kind) {
            let place = Place {
                member: place.member.clone(),
                section: Some(name),
                offset: place.offset + range.start,
            };
            regions.push(Ok(Region {
                bytes: &bytes[range],
                place,
                layout,
            }));
        }
    }
    if !records.is_empty() {
        regions.push(whole(Layout::Sections(records)));
    }
    Ok(())
}

fn layout(name: &str, kind: SectionKind) -> Option<Layout> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text};
    match (name, kind) {
        // A PE image cuts section names to eight characters.
        (".hip_fatbin" | ".hip_fat", _) => Some(Layout::Bundles),
        (".llvm.offloading", _) => Some(Layout::Containers),
        (_, Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | Text) => {
            Some(Layout::Data)
        }
        _ => None,
    }
}

struct Section {
    name: String,
    kind: SectionKind,
    range: Range<usize>,
}

/// The sections with contents in file order, none overlapping. A file of another format has none.
fn sections(bytes: &[u8]) -> Result<Vec<Section>, BundleError> {
    let file = match object::File::parse(bytes) {
        Ok(file) => file,
        Err(error)
            if bytes.starts_with(b"\x7fELF")
                || FileKind::parse(bytes).is_ok_and(is_windows_code) =>
        {
            return Err(BundleError::at(
                0,
                format!("the file is truncated or damaged: {error}"),
            ));
        }
        Err(_) => return Ok(Vec::new()),
    };
    let mut sections = Vec::new();
    for section in file.sections() {
        let Some((start, size)) = section.file_range().filter(|&(_, size)| size > 0) else {
            continue;
        };
        let name = section.name_bytes().unwrap_or_default();
        let name = printable(&name[..name.len().min(256)]);
        let Some(range) = span(bytes, start, size) else {
            let cause = format!(
                "section {name} claims {size} bytes from byte {start}; the file is truncated or \
                 damaged"
            );
            return Err(BundleError::at(bytes.len(), cause));
        };
        sections.push(Section {
            name,
            kind: section.kind(),
            range,
        });
    }
    sections.sort_by_key(|section| section.range.start);
    // Reading each byte once keeps the time linear whatever the headers claim.
    sections.dedup_by(|next, kept| next.range.start < kept.range.end);
    Ok(sections)
}

pub(crate) fn is_windows_code(kind: FileKind) -> bool {
    matches!(
        kind,
        FileKind::Coff | FileKind::CoffBig | FileKind::Pe32 | FileKind::Pe64
    )
}
