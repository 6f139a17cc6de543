//! What `inspect` and `verify` keep of a bundle once its bytes are dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use super::output::list;
use crate::bundle::{Bundle, BundleError, CodeObject, Entry, EntryKind, Format, Kernel, size_advice};
use crate::target::Target;

/// One entry with device code.
#[derive(Debug)]
pub(super) struct Image {
    pub(super) id: String,
    pub(super) kind: EntryKind,
    pub(super) size: u64,
    /// The target in the ID, by which the runtime chooses.
    pub(super) label: Option<Target>,
    pub(super) code: Option<CodeObject>,
}

impl Image {
    fn read(entry: &Entry<'_>) -> Result<Self, BundleError> {
        let kind = entry.kind();
        let code = (kind == EntryKind::CodeObject).then(|| entry.code_object()).transpose()?;
        Ok(Self {
            id: entry.id().to_owned(),
            kind,
            size: entry.bytes().len() as u64,
            label: entry.target().cloned(),
            code,
        })
    }

    /// The target in the ELF flags, where there are any.
    pub(super) fn target(&self) -> Option<&Target> {
        self.code.as_ref().map(CodeObject::target).or(self.label.as_ref())
    }

    /// The target, or the best name for an entry that has none.
    pub(super) fn name(&self) -> String {
        match (self.target(), self.kind) {
            (Some(target), _) => target.to_string(),
            (None, EntryKind::SpirV) => "amdgcnspirv".to_owned(),
            (None, _) => self.id.clone(),
        }
    }

    pub(super) fn kernels(&self) -> &[Kernel] {
        self.code.as_ref().map_or(&[], CodeObject::kernels)
    }

    /// Whether the ID names another target than the code is for.
    pub(super) fn is_mislabelled(&self) -> bool {
        self.code.as_ref().is_some_and(|code| match &self.label {
            // Version 3 has no way to leave a setting open, and its IDs state none.
            Some(label) if code.version() == 3 => label.processor() != code.target().processor(),
            label => label.as_ref() != Some(code.target()),
        })
    }
}

/// A bundle's place and images. It displays as its number and place.
#[derive(Debug)]
pub(super) struct Summary {
    pub(super) number: usize,
    pub(super) format: Format,
    pub(super) stored_size: u64,
    pub(super) images: Vec<Image>,
    offset: usize,
    member: Option<String>,
    section: Option<String>,
    has_false_hash: bool,
}

impl Summary {
    pub(super) fn read(number: usize, bundle: &Bundle<'_>) -> Result<Self, BundleError> {
        let entries = bundle.entries().filter(|entry| entry.kind() != EntryKind::Host);
        Ok(Self {
            number,
            format: bundle.format(),
            stored_size: bundle.stored_size() as u64,
            images: entries.map(|entry| Image::read(&entry)).collect::<Result<_, _>>()?,
            offset: bundle.offset(),
            member: bundle.member().map(str::to_owned),
            section: bundle.section().map(str::to_owned),
            has_false_hash: bundle.has_false_hash(),
        })
    }

    /// The distinct kernels of all images, as the runtime names them.
    pub(super) fn kernel_names(&self) -> BTreeSet<&str> {
        self.images.iter().flat_map(Image::kernels).map(Kernel::name).collect()
    }

    /// A few of its kernels, by which a person can tell which source it came from.
    pub(super) fn sample(&self) -> String {
        const SHOWN: usize = 3;
        let names = self.kernel_names();
        if names.is_empty() {
            return "no kernel names".to_owned();
        }
        let readable = |(index, name): (usize, &&str)| if index < SHOWN { demangle(name) } else { String::new() };
        format!("kernels {}", list(names.iter().enumerate().map(readable), SHOWN))
    }

    /// What is wrong with it whichever GPU loads it.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mislabelled = self.images.iter().filter(|image| image.is_mislabelled());
        let mut warnings: Vec<_> =
            mislabelled.map(|image| format!("entry `{}` holds code for {}", image.id, image.name())).collect();
        if self.has_false_hash {
            warnings.push("its hash is not that of its contents, so HIP 7's cache may load other code for it".into());
        }
        warnings
    }

    /// The fields that every JSON report gives for a bundle.
    pub(super) fn to_json(&self) -> Value {
        let (format, compression) = match self.format {
            Format::Bare => ("code-object", None),
            Format::Plain => ("plain", None),
            Format::Compressed { version, method } => {
                ("compressed", Some(json!({ "version": version, "method": method.to_string() })))
            }
            Format::Unlinked => ("unlinked", None),
        };
        json!({
            "number": self.number,
            "member": self.member,
            "section": self.section,
            "offset": self.offset,
            "size": self.stored_size,
            "format": format,
            "compression": compression,
            "warnings": self.warnings(),
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle {} at {:#x}", self.number, self.offset)?;
        self.section.iter().try_for_each(|section| write!(f, " in {section}"))?;
        self.member.iter().try_for_each(|member| write!(f, " of {member}"))
    }
}

/// What one target takes in a file.
#[derive(Debug, Default)]
pub(super) struct Total {
    target: Option<Target>,
    pub(super) images: usize,
    pub(super) size: u64,
    /// Its share of the bytes in the file, which is less than `size` in compressed bundles.
    pub(super) stored_size: u64,
}

/// The totals of a file, by the name of each target.
#[derive(Debug, Default)]
pub(super) struct Totals(pub(super) BTreeMap<String, Total>);

impl Totals {
    pub(super) fn add(&mut self, bundle: &Summary) {
        let unpacked: u64 = bundle.images.iter().map(|image| image.size).sum();
        for image in &bundle.images {
            let share = u128::from(image.size) * u128::from(bundle.stored_size) / u128::from(unpacked.max(1));
            let total = self.0.entry(image.name()).or_default();
            total.target = image.target().cloned();
            total.images += 1;
            total.size += image.size;
            total.stored_size += u64::try_from(share).unwrap_or(u64::MAX);
        }
    }

    /// What to do, if the file nears the size at which linking fails.
    pub(super) fn advice(&self) -> Option<String> {
        let sizes = self.0.values().filter_map(|total| Some((total.target.clone()?, total.stored_size)));
        size_advice(&sizes.collect::<Vec<_>>())
    }
}

/// The C++ spelling of a kernel's name, or the name itself if it is not mangled.
pub(super) fn demangle(name: &str) -> String {
    // The demangler would also read a plain name such as `f` as a type.
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.to_owned())
}

/// The word for a kind of entry in tables and JSON.
pub(super) fn kind_name(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Host => "host",
        EntryKind::CodeObject => "code-object",
        EntryKind::Unlinked => "unlinked",
        EntryKind::SpirV => "spirv",
        EntryKind::Other => "other",
    }
}
