//! One GPU's image: an ELF file whose flags name the target and whose notes describe the kernels.

use object::read::elf::{ElfFile64, SectionHeader};
use object::{LittleEndian, Object, ObjectSymbol};
use rmpv::ValueRef;

use super::cursor::Cursor;
use super::{BundleError, Kernel, entry_id, kernel};
use crate::target::{Processor, Target, WaveSize};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

const OS_ABI_OFFSET: usize = 7;
const ABI_VERSION_OFFSET: usize = 8;
const MACHINE_OFFSET: usize = 18;
const FLAGS_OFFSET: usize = 48;
const OS_ABI_HSA: u8 = 64;
const MACHINE_AMDGPU: [u8; 2] = [224, 0];
const NOTE_METADATA: u32 = 32;
/// Real metadata nests five deep, and the decoder counts a level twice.
const MAX_METADATA_DEPTH: usize = 64;

/// Machine code for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeObject {
    target: Target,
    version: u32,
    kernels: Vec<Kernel>,
    symbols: Vec<String>,
}

impl CodeObject {
    /// Reads a code object of version 3 or later.
    ///
    /// # Errors
    ///
    /// If `bytes` is something else, is truncated or damaged, or names no target.
    pub fn parse(bytes: &[u8]) -> Result<Self, BundleError> {
        if !is_for_amdgpu(bytes) {
            return Err(BundleError::at(0, "this is not an ELF file for an AMD GPU"));
        }
        if bytes[OS_ABI_OFFSET] != OS_ABI_HSA {
            return Err(BundleError::at(
                OS_ABI_OFFSET,
                "this code object is for a graphics driver, not for HIP",
            ));
        }
        let version = u32::from(bytes[ABI_VERSION_OFFSET]) + 2;
        if version == 2 {
            let cause = "code object version 2 is obsolete and is not read; rebuild it as version \
                         4 or later";
            return Err(BundleError::at(ABI_VERSION_OFFSET, cause));
        }
        let flags = Cursor::new(bytes, FLAGS_OFFSET).number(4, "the ELF header")?;
        let elf = Elf::parse(bytes).map_err(damaged)?;
        let metadata = Metadata::read(&elf, bytes)?;
        let target = target_from_flags(flags, version)
            .or(metadata.target)
            .ok_or_else(|| {
                BundleError::at(
                    FLAGS_OFFSET,
                    format!("neither the ELF flags {flags:#x} nor the metadata name a target"),
                )
            })?;
        Ok(Self {
            target,
            version,
            kernels: metadata.kernels,
            symbols: defined_symbols(&elf, bytes.len())?,
        })
    }

    /// The target that the ELF flags name; for a chip newer than this crate, the one that the
    /// metadata names.
    #[must_use]
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The code object version, as in `-mcode-object-version`.
    #[must_use]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The wave size of the first kernel, which a compiler gives to all of them. `None` if there is
    /// no kernel.
    #[must_use]
    pub fn wave_size(&self) -> Option<WaveSize> {
        self.kernels.first().map(Kernel::wave_size)
    }

    /// The kernels, in the order of the metadata.
    #[must_use]
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The defined dynamic symbols, sorted: all that the runtime can look up.
    pub(crate) fn symbols(&self) -> &[String] {
        &self.symbols
    }
}

/// Whether `bytes` starts as an ELF file for an AMD GPU. If so, it has the header as far as the
/// machine.
pub(super) fn is_for_amdgpu(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
        && bytes.get(MACHINE_OFFSET..MACHINE_OFFSET + 2) == Some(&MACHINE_AMDGPU)
}

fn damaged(error: object::Error) -> BundleError {
    BundleError::at(
        0,
        format!("the code object is truncated or damaged: {error}"),
    )
}

fn target_from_flags(flags: u64, version: u32) -> Option<Target> {
    let processor = Processor::from_mach(u32::from(flags.to_le_bytes()[0]))?;
    let (sramecc, xnack) = if version == 3 {
        // One bit each, with no way to say "any".
        let setting = |supported: bool, bit: u64| supported.then_some(flags & bit != 0);
        (
            setting(processor.supports_sramecc(), 0x200),
            setting(processor.supports_xnack(), 0x100),
        )
    } else {
        // Two bits each: unsupported, any, off, on.
        let setting = |field: u64| (field & 2 != 0).then_some(field & 1 != 0);
        (setting(flags >> 10), setting(flags >> 8))
    };
    Some(Target::from(processor).with_settings(sramecc, xnack))
}

fn defined_symbols(elf: &Elf<'_>, file_size: usize) -> Result<Vec<String>, BundleError> {
    // Names may share bytes, but only a crafted file makes them add up to many times its own size.
    let mut budget = file_size.saturating_mul(8);
    let mut names = Vec::new();
    for symbol in elf
        .dynamic_symbols()
        .filter(|symbol| !symbol.is_undefined())
    {
        let name = symbol.name_bytes().map_err(damaged)?;
        budget = budget
            .checked_sub(name.len())
            .ok_or_else(|| BundleError::at(0, "the symbol names overlap"))?;
        names.push(String::from_utf8_lossy(name).into_owned());
    }
    names.sort_unstable();
    Ok(names)
}

#[derive(Default)]
struct Metadata {
    target: Option<Target>,
    kernels: Vec<Kernel>,
}

impl Metadata {
    /// Gathers all metadata notes. A device link that ran in parts leaves one for each part.
    fn read(elf: &Elf<'_>, bytes: &[u8]) -> Result<Self, BundleError> {
        let mut metadata = Self::default();
        let mut budget = bytes.len() as u64;
        for section in elf.elf_section_table().iter() {
            let Some(mut notes) = section.notes(LittleEndian, bytes).map_err(damaged)? else {
                continue;
            };
            let offset = usize::try_from(section.sh_offset(LittleEndian)).unwrap_or(0);
            let invalid = |cause: &str| {
                BundleError::at(offset, format!("the kernel metadata is damaged: {cause}"))
            };
            budget = budget
                .checked_sub(section.sh_size(LittleEndian))
                .ok_or_else(|| invalid("its sections overlap"))?;
            while let Some(note) = notes.next().map_err(|error| invalid(&error.to_string()))? {
                if note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == NOTE_METADATA {
                    metadata.add(note.desc()).map_err(|cause| invalid(&cause))?;
                }
            }
        }
        Ok(metadata)
    }

    fn add(&mut self, mut note: &[u8]) -> Result<(), String> {
        let root = rmpv::decode::read_value_ref_with_max_depth(&mut note, MAX_METADATA_DEPTH)
            .map_err(|error| error.to_string())?;
        if let Some(target) = kernel::text(&root, "amdhsa.target").and_then(entry_id::target_in) {
            self.target = Some(target);
        }
        if let Some(ValueRef::Array(items)) = kernel::field(&root, "amdhsa.kernels") {
            for item in items {
                self.kernels.push(Kernel::from_metadata(item)?);
            }
        }
        Ok(())
    }
}
