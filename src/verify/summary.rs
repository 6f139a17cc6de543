//! What `inspect` and `verify` keep of a bundle once its bytes are dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::bundle::{
    Bundle, BundleError, CodeObject, Entry, EntryKind, Format, Kernel, share_of_bundle, size_advice,
};
use crate::target::Target;

/// One entry with device code.
#[derive(Debug)]
pub(crate) struct Image {
    pub(crate) id: String,
    pub(crate) kind: EntryKind,
    pub(crate) size: u64,
    /// The target in the ID, by which the runtime chooses.
    pub(crate) label: Option<Target>,
    pub(crate) code: Option<CodeObject>,
}

impl Image {
    fn read(entry: &Entry<'_>) -> Result<Self, BundleError> {
        let kind = entry.kind();
        let code = (kind == EntryKind::CodeObject)
            .then(|| entry.code_object())
            .transpose()?;
        Ok(Self {
            id: entry.id().to_owned(),
            kind,
            size: entry.bytes().len() as u64,
            label: entry.target().cloned(),
            code,
        })
    }

    /// The target in the ELF flags, where there are any.
    pub(crate) fn target(&self) -> Option<&Target> {
        self.code
            .as_ref()
            .map(CodeObject::target)
            .or(self.label.as_ref())
    }

    /// The target, or the best name for an entry that has none.
    pub(crate) fn name(&self) -> String {
        match (self.target(), self.kind) {
            (Some(target), _) => target.to_string(),
            (None, EntryKind::SpirV) => "amdgcnspirv".to_owned(),
            (None, _) => self.id.clone(),
        }
    }

    pub(crate) fn kernels(&self) -> &[Kernel] {
        self.code.as_ref().map_or(&[], CodeObject::kernels)
    }

    /// Whether the ID names another target than the code is for.
    pub(crate) fn is_mislabelled(&self) -> bool {
        self.code.as_ref().is_some_and(|code| match &self.label {
            // Version 3 has no way to leave a setting open, and its IDs state none.
            Some(label) if code.version() == 3 => label.processor() != code.target().processor(),
            label => label.as_ref() != Some(code.target()),
        })
    }
}

/// A bundle's place and images. It displays as its number and place.
#[derive(Debug)]
pub(crate) struct Summary {
    pub(crate) number: usize,
    pub(crate) format: Format,
    pub(crate) stored_size: u64,
    pub(crate) images: Vec<Image>,
    pub(crate) offset: usize,
    pub(crate) member: Option<String>,
    pub(crate) section: Option<String>,
    has_false_hash: bool,
}

impl Summary {
    pub(crate) fn read(number: usize, bundle: &Bundle<'_>) -> Result<Self, BundleError> {
        let entries = bundle
            .entries()
            .filter(|entry| entry.kind() != EntryKind::Host);
        Ok(Self {
            number,
            format: bundle.format(),
            stored_size: bundle.stored_size() as u64,
            images: entries
                .map(|entry| Image::read(&entry))
                .collect::<Result<_, _>>()?,
            offset: bundle.offset(),
            member: bundle.member().map(str::to_owned),
            section: bundle.section().map(str::to_owned),
            has_false_hash: bundle.has_false_hash(),
        })
    }

    /// The distinct kernels of all images, as the runtime names them.
    pub(crate) fn kernel_names(&self) -> BTreeSet<&str> {
        self.images
            .iter()
            .flat_map(Image::kernels)
            .map(Kernel::name)
            .collect()
    }

    /// What is wrong with it whichever GPU loads it.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mislabelled = self.images.iter().filter(|image| image.is_mislabelled());
        let mut warnings: Vec<_> = mislabelled
            .map(|image| format!("entry `{}` holds code for {}", image.id, image.name()))
            .collect();
        if self.has_false_hash {
            warnings.push(
                "its hash is not that of its contents, so HIP 7's cache may load other code for it"
                    .into(),
            );
        }
        warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle {} at {:#x}", self.number, self.offset)?;
        self.section
            .iter()
            .try_for_each(|section| write!(f, " in {section}"))?;
        self.member
            .iter()
            .try_for_each(|member| write!(f, " of {member}"))
    }
}

/// What one target takes in a file.
#[derive(Debug, Default)]
pub(crate) struct Total {
    target: Option<Target>,
    pub(crate) images: usize,
    pub(crate) size: u64,
    /// Its share of the bytes in the file, which is less than `size` in compressed bundles.
    pub(crate) stored_size: u64,
}

/// The totals of a file, by the name of each target.
#[derive(Debug, Default)]
pub(crate) struct Totals(pub(crate) BTreeMap<String, Total>);

impl Totals {
    pub(crate) fn add(&mut self, bundle: &Summary) {
        let unpacked: u64 = bundle.images.iter().map(|image| image.size).sum();
        for image in &bundle.images {
            let total = self.0.entry(image.name()).or_default();
            total.target = image.target().cloned();
            total.images += 1;
            total.size += image.size;
            total.stored_size += share_of_bundle(image.size, unpacked, bundle.stored_size);
        }
    }

    /// What to do, if the file nears the size at which linking fails.
    pub(crate) fn advice(&self) -> Option<String> {
        let sizes = self
            .0
            .values()
            .filter_map(|total| Some((total.target.clone()?, total.stored_size)));
        size_advice(&sizes.collect::<Vec<_>>())
    }
}
