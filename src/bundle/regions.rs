//! Divides a file into the regions that may hold device code.

use std::ops::Range;

use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{FileKind, Object, ObjectSection, SectionKind};

use super::cursor::{checked_range, printable};
use super::entry::EntryRecord;
use super::error::BundleError;
use super::location::FileLocation;
use super::{code_object, compressed, plain, unlinked};

/// A longer name of a section or a member is cut to this many bytes.
const MAX_NAME_LENGTH: usize = 1024;

/// Names may share bytes, but only in a crafted file do they add up to this many times its size.
/// To find the end of each would then take quadratic time.
const MAX_NAME_OVERLAP: usize = 64;

/// The section that names a library's kpack archives, in ELF and in PE.
pub(super) const KPACK_SECTIONS: [&str; 2] = [".rocm_kpack_ref", ".kpackrf"];

/// The section of a file's own bundles. A PE image cuts section names to eight characters.
const BUNDLE_SECTIONS: [&str; 2] = [".hip_fatbin", ".hip_fat"];

/// What a region holds, which decides how it is read.
#[derive(Debug)]
pub(super) enum RegionKind {
    /// Bundles with nothing but zeros between them.
    Bundles,
    /// Any data, with bundles perhaps among it.
    Data,
    /// The offload driver's containers of unlinked code.
    Containers,
    /// A whole object, with unlinked code in these sections.
    Sections(Vec<EntryRecord>),
}

/// A part of a file that may hold device code.
#[derive(Debug)]
pub(super) struct Region<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) location: FileLocation,
    pub(super) kind: RegionKind,
}

impl<'a> Region<'a> {
    fn new(bytes: &'a [u8], location: &FileLocation, kind: RegionKind) -> Self {
        Self {
            bytes,
            location: location.clone(),
            kind,
        }
    }

    /// Drops the first `count` bytes of the region.
    pub(super) fn skip(&mut self, count: usize) {
        self.bytes = &self.bytes[count..];
        self.location.offset += count;
    }
}

/// The regions of a file in order, with an error in the place of each part that cannot be divided.
pub(super) fn divide(file: &[u8]) -> Vec<Result<Region<'_>, BundleError>> {
    let mut regions = Vec::new();
    if is_archive(file) {
        if let Err(error) = divide_archive(file, &mut regions) {
            regions.push(Err(error));
        }
    } else {
        match divide_object(file, &FileLocation::default()) {
            Ok(found) => regions.extend(found.into_iter().map(Ok)),
            Err(error) => regions.push(Err(error)),
        }
    }
    regions
}

/// Adds the regions of each member to `regions`. A damaged member adds an error there, and damage
/// to the archive itself ends the search with an error.
fn divide_archive<'a>(
    file: &'a [u8],
    regions: &mut Vec<Result<Region<'a>, BundleError>>,
) -> Result<(), BundleError> {
    let archive = ArchiveFile::parse(file).map_err(|error| damaged_archive(0, error))?;
    if archive.is_thin() {
        return Err(BundleError::at(
            0,
            "a thin archive holds only the paths of its members; name those files instead",
        ));
    }
    let mut names = NameReader::for_file(file);
    let mut previous_end = MAGIC.len();
    for member in archive.members() {
        let member = member.map_err(|error| damaged_archive(previous_end, error))?;
        let name = names.shown(Some(member.name()), previous_end)?;
        let (start, size) = member.file_range();
        let Some(range) = checked_range(file, start, size) else {
            let cause = format!("member {name} is truncated or damaged");
            return Err(BundleError::at(previous_end, cause));
        };
        previous_end = range.end.next_multiple_of(2);
        let location = FileLocation {
            member: Some(name),
            section: None,
            offset: range.start,
        };
        match divide_object(&file[range], &location) {
            Ok(found) => regions.extend(found.into_iter().map(Ok)),
            Err(error) => regions.push(Err(location.locate(error))),
        }
    }
    check_archive_index(&archive, file)
}

/// Checks that no symbol in the index points past the end of the file. An archive does not record
/// its length, so this is the only way to notice that it was cut between two members.
fn check_archive_index(archive: &ArchiveFile<'_>, file: &[u8]) -> Result<(), BundleError> {
    let file_size = file.len();
    let Some(symbols) = archive
        .symbols()
        .map_err(|error| damaged_archive(0, error))?
    else {
        return Ok(());
    };
    let mut names = NameReader::for_file(file);
    for symbol in symbols {
        let symbol = symbol.map_err(|error| damaged_archive(0, error))?;
        // In a BSD index, many symbols can have one long name, whose end is searched for each.
        names.count(symbol.name().len(), 0)?;
        let ArchiveOffset(member_offset) = symbol.offset();
        if member_offset >= file_size as u64 {
            return Err(BundleError::at(
                file_size,
                "the archive's index lists more members; it is truncated",
            ));
        }
    }
    Ok(())
}

fn damaged_archive(offset: usize, error: object::Error) -> BundleError {
    BundleError::at(
        offset,
        format!("the archive is truncated or damaged: {error}"),
    )
}

/// The regions of an archive's member, or of a file that is not an archive.
fn divide_object<'a>(
    bytes: &'a [u8],
    location: &FileLocation,
) -> Result<Vec<Region<'a>>, BundleError> {
    if let Some(kind) = kind_by_magic(bytes) {
        return Ok(vec![Region::new(bytes, location, kind)]);
    }
    let mut sections = sections(bytes)?;
    if sections.is_empty() {
        return Ok(vec![Region::new(bytes, location, RegionKind::Data)]);
    }
    // Only whole pages of a bundle are cleared when it moves into an archive, so parts may be left.
    if sections
        .iter()
        .any(|it| KPACK_SECTIONS.contains(&it.name.as_str()))
    {
        sections.retain(|it| !BUNDLE_SECTIONS.contains(&it.name.as_str()));
    }
    let mut regions = Vec::new();
    let mut unlinked_entries = Vec::new();
    for section in sections {
        // A section of unlinked code is named with the bundle's magic and then the entry's ID.
        if let Some(id) = section.name.as_bytes().strip_prefix(plain::MAGIC) {
            unlinked_entries.push(EntryRecord::new(printable(id), section.range));
        } else if let Some(kind) = kind_of_section(&section) {
            let location = FileLocation {
                member: location.member.clone(),
                section: Some(section.name),
                offset: location.offset + section.range.start,
            };
            regions.push(Region::new(&bytes[section.range], &location, kind));
        }
    }
    if !unlinked_entries.is_empty() {
        regions.push(Region::new(
            bytes,
            location,
            RegionKind::Sections(unlinked_entries),
        ));
    }
    Ok(regions)
}

/// The kind of a file that is device code as a whole, and not a host file with sections.
fn kind_by_magic(bytes: &[u8]) -> Option<RegionKind> {
    if bytes.starts_with(plain::MAGIC)
        || bytes.starts_with(compressed::MAGIC)
        || code_object::is_for_amdgpu(bytes)
    {
        Some(RegionKind::Bundles)
    } else if bytes.starts_with(unlinked::MAGIC) {
        Some(RegionKind::Containers)
    } else {
        None
    }
}

/// The kind of region that a section is. `None` if it cannot hold device code.
fn kind_of_section(section: &FileSection) -> Option<RegionKind> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text};
    match (section.name.as_str(), section.kind) {
        (name, _) if BUNDLE_SECTIONS.contains(&name) => Some(RegionKind::Bundles),
        (".llvm.offloading", _) => Some(RegionKind::Containers),
        (_, Data | ReadOnlyData | ReadOnlyDataWithRel | ReadOnlyString | Text) => {
            Some(RegionKind::Data)
        }
        _ => None,
    }
}

/// A section whose contents are known to lie within its file.
struct FileSection {
    name: String,
    kind: SectionKind,
    range: Range<usize>,
}

/// The sections that have contents, in file order and without those that overlap an earlier one. A
/// file that is not an object, a library or an executable has none.
fn sections(bytes: &[u8]) -> Result<Vec<FileSection>, BundleError> {
    let file = match object::File::parse(bytes) {
        Ok(file) => file,
        Err(error) if starts_as_elf_or_coff(bytes) => {
            let cause = format!("the file is truncated or damaged: {error}");
            return Err(BundleError::at(0, cause));
        }
        Err(_) => return Ok(Vec::new()),
    };
    let mut names = NameReader::for_file(bytes);
    let mut sections = Vec::new();
    for section in file.sections() {
        let Some((start, size)) = section.file_range() else {
            continue;
        };
        if size == 0 {
            continue;
        }
        let name = names.shown(section.name_bytes().ok(), 0)?;
        let Some(range) = checked_range(bytes, start, size) else {
            let cause = format!(
                "section {name} claims {size} bytes from byte {start}; the file is truncated or \
                 damaged"
            );
            return Err(BundleError::at(bytes.len(), cause));
        };
        sections.push(FileSection {
            name,
            kind: section.kind(),
            range,
        });
    }
    sections.sort_by_key(|section| section.range.start);
    // Without overlaps each byte is read once, so the time stays linear whatever the headers claim.
    sections.dedup_by(|next, kept| next.range.start < kept.range.end);
    Ok(sections)
}

/// Keeps the time and memory for the names in one file linear in its size.
struct NameReader {
    file_size: usize,
    bytes_left: usize,
}

impl NameReader {
    fn for_file(file: &[u8]) -> Self {
        Self {
            file_size: file.len(),
            bytes_left: file.len().saturating_mul(MAX_NAME_OVERLAP),
        }
    }

    /// A name as it is shown. One that could not be read is empty, and the search for its end may
    /// have gone through the whole file.
    fn shown(&mut self, name: Option<&[u8]>, offset: usize) -> Result<String, BundleError> {
        self.count(name.map_or(self.file_size, <[u8]>::len), offset)?;
        let name = name.unwrap_or_default();
        Ok(printable(&name[..name.len().min(MAX_NAME_LENGTH)]))
    }

    /// Takes the bytes that were searched for the end of a name out of the budget.
    fn count(&mut self, searched: usize, offset: usize) -> Result<(), BundleError> {
        let Some(bytes_left) = self.bytes_left.checked_sub(searched) else {
            let cause = "the names in the file overlap or are damaged";
            return Err(BundleError::at(offset, cause));
        };
        self.bytes_left = bytes_left;
        Ok(())
    }
}

/// Whether a file starts as an archive. One with no whole member is too short for [`FileKind`].
pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&THIN_MAGIC)
}

fn starts_as_elf_or_coff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") || FileKind::parse(bytes).is_ok_and(is_windows_code)
}

/// Whether this is a Windows object, library or executable.
pub(crate) fn is_windows_code(kind: FileKind) -> bool {
    matches!(
        kind,
        FileKind::Coff | FileKind::CoffBig | FileKind::Pe32 | FileKind::Pe64
    )
}
