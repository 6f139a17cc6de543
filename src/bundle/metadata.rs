//! The ELF notes in which a code object describes its target and its kernels.

use super::entry_id;
use super::error::BundleError;
use super::kernel::Kernel;
use super::message_pack::Value;
use super::object::Elf;
use crate::target::Target;

const METADATA_NOTE: u64 = 32;

/// What all metadata notes of a code object say together.
#[derive(Default)]
pub(super) struct CodeObjectMetadata {
    pub(super) target: Option<Target>,
    pub(super) kernels: Vec<Kernel>,
}

impl CodeObjectMetadata {
    /// Gathers all metadata notes. A device link that ran in parts leaves one for each part.
    pub(super) fn read(elf: &Elf<'_>) -> Result<Self, BundleError> {
        let mut metadata = Self::default();
        for (offset, note) in elf.notes().map_err(damaged_elf)? {
            if note.owner == b"AMDGPU"
                && note.kind == METADATA_NOTE
                && let Err(cause) = metadata.add_note(note.content)
            {
                let offset = usize::try_from(offset).unwrap_or(0);
                let cause = format!("the kernel metadata is damaged: {cause}");
                return Err(BundleError::at(offset, cause));
            }
        }
        Ok(metadata)
    }

    fn add_note(&mut self, note: &[u8]) -> Result<(), String> {
        let root = Value::read(note).ok_or("it is cut off, or nested too deep")?;
        if let Some(id) = root.text("amdhsa.target")
            && let Some(target) = entry_id::target_in(id)
        {
            self.target = Some(target);
        }
        for item in root.items("amdhsa.kernels") {
            self.kernels.push(Kernel::from_metadata(item)?);
        }
        Ok(())
    }
}

/// The error for a code object whose ELF structure cannot be read.
pub(super) fn damaged_elf(cause: &str) -> BundleError {
    BundleError::at(
        0,
        format!("the code object is truncated or damaged: {cause}"),
    )
}
