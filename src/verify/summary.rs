//! What `inspect` and `verify` keep of a bundle once its bytes are dropped.

use std::collections::BTreeSet;
use std::fmt;

use crate::bundle::{Bundle, BundleError, CodeObject, Entry, EntryKind, Format, Kernel};
use crate::target::Target;

/// One entry with device code.
#[derive(Debug)]
pub(crate) struct ImageSummary {
    pub(crate) id: String,
    pub(crate) kind: EntryKind,
    pub(crate) size: u64,
    /// The target that the ID names, by which the runtime chooses an entry.
    pub(crate) label: Option<Target>,
    /// What the entry says about itself, if it is a code object, linked or not.
    pub(crate) code: Option<CodeObject>,
}

impl ImageSummary {
    fn read(entry: &Entry<'_>) -> Result<Self, BundleError> {
        let kind = entry.kind();
        let code = match kind {
            EntryKind::CodeObject => Some(entry.code_object()?),
            // This may be bitcode too, which says nothing.
            EntryKind::Unlinked => entry.code_object().ok(),
            _ => None,
        };
        Ok(Self {
            id: entry.id().to_owned(),
            kind,
            size: entry.bytes().len() as u64,
            label: entry.target().cloned(),
            code,
        })
    }

    /// The target in the ELF flags of a code object, and for any other entry the one in its ID.
    pub(crate) fn target(&self) -> Option<&Target> {
        match &self.code {
            Some(code) => Some(code.target()),
            None => self.label.as_ref(),
        }
    }

    /// The target, or the best name for an entry that has none.
    pub(crate) fn name(&self) -> String {
        match self.target() {
            Some(target) => target.to_string(),
            None if self.kind == EntryKind::SpirV => "amdgcnspirv".to_owned(),
            None => self.id.clone(),
        }
    }

    pub(crate) fn kernels(&self) -> &[Kernel] {
        self.code.as_ref().map_or(&[], CodeObject::kernels)
    }

    /// Whether the ID fails to name the target that the code is for.
    pub(crate) fn is_mislabelled(&self) -> bool {
        let Some(code) = &self.code else {
            return false;
        };
        let Some(label) = &self.label else {
            return true;
        };
        // Code object version 3 has no way to leave a setting open, and its IDs state none.
        if code.version() == 3 {
            return label.processor() != code.target().processor();
        }
        label != code.target()
    }
}

/// A bundle's place and images. It displays as its number and place.
#[derive(Debug)]
pub(crate) struct BundleSummary {
    /// Its position among the bundles of its file, counted from 1.
    pub(crate) number: usize,
    pub(crate) format: Format,
    /// The bytes that it takes in the file.
    pub(crate) stored_size: u64,
    pub(crate) images: Vec<ImageSummary>,
    /// Where it starts, from the start of the file.
    pub(crate) offset: usize,
    /// The archive member that holds it.
    pub(crate) member: Option<String>,
    /// The section that holds it.
    pub(crate) section: Option<String>,
    /// Whether it is compressed, and its header does not hold the hash of its contents.
    has_false_hash: bool,
}

impl BundleSummary {
    /// Reads all entries but the host's. It fails if a code object is damaged.
    pub(crate) fn read(number: usize, bundle: &Bundle<'_>) -> Result<Self, BundleError> {
        let mut images = Vec::new();
        for entry in bundle.entries() {
            if entry.kind() != EntryKind::Host {
                images.push(ImageSummary::read(&entry)?);
            }
        }
        Ok(Self {
            number,
            format: bundle.format(),
            stored_size: bundle.stored_size() as u64,
            images,
            offset: bundle.offset(),
            member: bundle.member().map(str::to_owned),
            section: bundle.section().map(str::to_owned),
            has_false_hash: bundle.has_false_hash(),
        })
    }

    pub(super) fn is_compressed(&self) -> bool {
        matches!(self.format, Format::Compressed { .. })
    }

    /// The distinct kernels of all images, as the runtime names them.
    pub(crate) fn kernel_names(&self) -> BTreeSet<&str> {
        self.images
            .iter()
            .flat_map(ImageSummary::kernels)
            .map(Kernel::name)
            .collect()
    }

    /// What is wrong with it, whichever GPU loads it.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for image in &self.images {
            if image.is_mislabelled() {
                let target = image.name();
                warnings.push(format!("entry `{}` holds code for {target}", image.id));
            }
        }
        if self.has_false_hash {
            warnings.push(
                "its hash is not that of its contents, so HIP 7's cache may load other code for it"
                    .into(),
            );
        }
        warnings
    }
}

impl fmt::Display for BundleSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle {}", self.number)?;
        // Its images lie apart, and mostly in several files.
        if self.format != Format::Kpack {
            write!(f, " at {:#x}", self.offset)?;
        }
        if let Some(section) = &self.section {
            write!(f, " in {section}")?;
        }
        if let Some(member) = &self.member {
            write!(f, " of {member}")?;
        }
        Ok(())
    }
}
