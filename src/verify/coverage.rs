//! Whether a HIP runtime finds and loads code for a GPU in one bundle.

use super::summary::{Image, Summary};
use crate::bundle::{Bundle, EntryKind, Format};
use crate::target::{HipVersion, Processor, Runtime, Target, release};

/// The runtime's rules applied to one bundle.
pub(crate) struct Coverage<'a> {
    runtime: Runtime,
    bundle: &'a Summary,
    is_compressed: bool,
    /// Why nothing at all is loaded from it.
    defect: Option<String>,
    /// The images that the runtime considers, and the targets in their IDs.
    images: Vec<&'a Image>,
    labels: Vec<Target>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(runtime: Runtime, bundle: &Bundle<'_>, summary: &'a Summary) -> Self {
        let is_compressed = matches!(summary.format, Format::Compressed { .. });
        let visible = summary
            .images
            .iter()
            .filter(|image| is_looked_up(image, is_compressed));
        let (images, labels) = visible
            .filter_map(|image| Some((image, image.label.clone()?)))
            .unzip();
        Self {
            runtime,
            bundle: summary,
            is_compressed,
            defect: defect(bundle, runtime.version()),
            images,
            labels,
        }
    }

    /// The images that serve `gpu`, or the reason for a device that it stands for and that gets
    /// none.
    pub(crate) fn serve(&self, gpu: &Target) -> Result<Vec<&'a Image>, String> {
        if let Some(defect) = &self.defect {
            return Err(defect.clone());
        }
        let mut images: Vec<&Image> = Vec::new();
        for device in self.devices(gpu) {
            let image = self.load(&device)?;
            if !images.iter().any(|seen| std::ptr::eq(*seen, image)) {
                images.push(image);
            }
        }
        Ok(images)
    }

    /// The devices that a listed target stands for: each member of a generic, under each setting
    /// that it leaves open.
    fn devices(&self, gpu: &Target) -> Vec<Target> {
        let members = gpu
            .info()
            .into_iter()
            .flat_map(|info| info.members().map(Target::from));
        let mut chips: Vec<_> = members
            .filter(|chip| self.runtime.generic_for(chip).is_some())
            .collect();
        if chips.is_empty() {
            chips.push(gpu.clone());
        }
        let mut devices = Vec::new();
        for chip in chips {
            for sramecc in self.values(gpu, &chip, Target::sramecc) {
                for xnack in self.values(gpu, &chip, Target::xnack) {
                    devices.push(chip.with_settings(sramecc, xnack));
                }
            }
        }
        devices
    }

    /// The values of a setting that are worth trying. One that no image for the chip states makes
    /// no difference.
    fn values(
        &self,
        gpu: &Target,
        chip: &Target,
        setting: fn(&Target) -> Option<bool>,
    ) -> Vec<Option<bool>> {
        let generic = self.runtime.generic_for(chip).map(Processor::name);
        let mut targets = self
            .labels
            .iter()
            .chain(self.images.iter().filter_map(|image| image.target()));
        let is_for_chip = |target: &Target| {
            target.processor() == chip.processor() || Some(target.processor()) == generic
        };
        if setting(gpu).is_none()
            && targets.any(|target| is_for_chip(target) && setting(target).is_some())
        {
            vec![Some(false), Some(true)]
        } else {
            vec![setting(gpu)]
        }
    }

    fn load(&self, device: &Target) -> Result<&'a Image, String> {
        let Some(index) = self
            .runtime
            .select(device, &self.labels, self.is_compressed)
        else {
            return self.spirv().ok_or_else(|| self.why_missing(device));
        };
        let image = self.images[index];
        match &image.code {
            Some(code)
                if self
                    .runtime
                    .select(device, std::slice::from_ref(code.target()), false)
                    .is_none() =>
            {
                Err(format!(
                    "entry `{}` holds code for {}",
                    image.id,
                    code.target()
                ))
            }
            Some(code)
                if code.version() >= 6
                    && self.runtime.version() < release::LOADS_CODE_OBJECT_V6 =>
            {
                Err(format!(
                    "code object version {} needs HIP {}",
                    code.version(),
                    release::LOADS_CODE_OBJECT_V6
                ))
            }
            Some(_) => Ok(image),
            None if self.bundle.format == Format::Unlinked => Ok(image),
            None => Err(format!("entry `{}` holds no linked code object", image.id)),
        }
    }

    /// The runtime's last resort. HIP 6.4 reaches it only in a plain bundle with no generic.
    fn spirv(&self) -> Option<&'a Image> {
        let version = self.runtime.version();
        let is_simple = !self.is_compressed && !self.labels.iter().any(Target::is_generic);
        let image = self
            .bundle
            .images
            .iter()
            .find(|image| image.id.ends_with("-amdgcnspirv"));
        image.filter(|_| {
            version >= release::SPIRV_IN_ANY_BUNDLE
                || (version >= release::SPIRV_IN_SIMPLE_BUNDLE && is_simple)
        })
    }

    fn why_missing(&self, device: &Target) -> String {
        let fits = |image: &&Image| {
            let label = image.label.as_slice();
            Runtime::new(release::NEWEST)
                .select(device, label, false)
                .is_some()
                || device
                    .info()
                    .and_then(Processor::generic)
                    .is_some_and(|generic| {
                        label.iter().any(|label| *label == Target::from(generic))
                    })
        };
        let version = self.runtime.version();
        match self.bundle.images.iter().find(fits) {
            Some(image) if !is_looked_up(image, self.is_compressed) => {
                format!("the runtime does not look for the ID `{}`", image.id)
            }
            Some(image)
                if self
                    .runtime
                    .select(device, image.label.as_slice(), false)
                    .is_some() =>
            {
                format!(
                    "{} in a compressed bundle needs HIP {}",
                    image.name(),
                    release::COMPRESSED_GENERICS
                )
            }
            Some(image)
                if self
                    .runtime
                    .on_windows(false)
                    .select(device, image.label.as_slice(), false)
                    .is_some() =>
            {
                format!(
                    "HIP {version} on Windows does not load {} for {device}",
                    image.name()
                )
            }
            Some(image) => format!("HIP {version} does not load {} for {device}", image.name()),
            None => format!("no image for {device}"),
        }
    }
}

/// Whether the runtime asks for an entry with this ID. Unlinked code gets its final ID from the
/// device link.
fn is_looked_up(image: &Image, is_compressed: bool) -> bool {
    let Some((kind, rest)) = image.id.split_once('-') else {
        return false;
    };
    let is_known_triple = rest.starts_with("amdgcn-amd-amdhsa--gfx")
        || (is_compressed && rest.starts_with("amdgcn-amd-amdhsa-unknown-gfx"));
    matches!(kind, "hip" | "hipv4" | "hcc")
        && (is_known_triple || image.kind == EntryKind::Unlinked)
}

/// What keeps HIP `oldest`, or a later one, from reading a bundle at all.
fn defect(bundle: &Bundle<'_>, oldest: HipVersion) -> Option<String> {
    let has_short_host = || {
        bundle
            .entries()
            .any(|entry| entry.kind() == EntryKind::Host && entry.id().matches('-').count() < 4)
    };
    Some(match bundle.format() {
        Format::Plain if bundle.has_oversized_table() => {
            "the entry table exceeds the 4096 bytes that HIP reads".into()
        }
        Format::Compressed { version: 1, .. } => {
            "HIP misreads the length of compression version 1".into()
        }
        Format::Compressed { version: 3, .. } if oldest < release::COMPRESSION_V3 => {
            format!(
                "compression version 3 needs HIP {}",
                release::COMPRESSION_V3
            )
        }
        Format::Compressed { .. } if oldest < release::COMPRESSION => {
            format!("compression needs HIP {}", release::COMPRESSION)
        }
        Format::Compressed { .. } if u32::try_from(bundle.stored_size()).is_err() => {
            "HIP reads at most 4 GiB of a compressed bundle".into()
        }
        Format::Compressed { .. } if has_short_host() => {
            "HIP 7 refuses a compressed bundle whose host triple has three parts".into()
        }
        _ => return None,
    })
}
