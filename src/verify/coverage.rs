//! Whether a HIP runtime finds and loads code for a GPU in one bundle.
//!
//! A *GPU* here is a target as the user lists it, which may be a generic and may leave `sramecc`
//! and `xnack` open. It stands for several *devices*, each a chip with particular settings. A GPU
//! is served if all its devices are.

use super::linked_runtime::LinkedRuntime;
use super::summary::{BundleSummary, ImageSummary};
use crate::bundle::{Bundle, EntryKind, Format};
use crate::target::{HipVersion, Note, Processor, Runtime, Target, release};

/// The runtime's rules applied to one bundle.
pub(crate) struct Coverage<'a> {
    runtime: Runtime,
    bundle: &'a BundleSummary,
    /// Why the runtime loads nothing at all from the bundle, if that is so.
    defect: Option<String>,
    /// The images among which the runtime chooses.
    candidates: Vec<&'a ImageSummary>,
    /// The target in the ID of each candidate, as the slice that [`Runtime::select`] takes.
    labels: Vec<Target>,
    /// Whether the runtime has the translator for SPIR-V, which not every build of it has.
    counts_spirv: bool,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(runtime: Runtime, bundle: &Bundle<'_>, summary: &'a BundleSummary) -> Self {
        let mut candidates = Vec::new();
        let mut labels = Vec::new();
        for image in &summary.images {
            if let Some(label) = &image.label
                && is_looked_up(image, summary)
                && !is_misread(image, summary, runtime.version())
            {
                candidates.push(image);
                labels.push(label.clone());
            }
        }
        Self {
            runtime,
            bundle: summary,
            defect: why_unreadable(bundle, runtime.version()),
            candidates,
            labels,
            counts_spirv: false,
        }
    }

    /// The same for a runtime that can compile SPIR-V, if `is_so`.
    pub(crate) fn counting_spirv(mut self, is_so: bool) -> Self {
        self.counts_spirv = is_so;
        self
    }

    /// The same for a bundle whose program or library may be `linked` with a runtime.
    pub(crate) fn in_file_linked_with(mut self, linked: Option<&LinkedRuntime>) -> Self {
        let version = self.runtime.version();
        if let Some(linked) = linked
            && !linked.is_part_of(version)
        {
            let (name, major) = (linked.name(), version.major());
            self.defect = Some(format!(
                "it is linked with {name}, which HIP {version} does not have; link with the \
                 runtime of HIP {major}, or change `min-hip`"
            ));
        }
        self
    }

    /// The distinct images that the devices of `gpu` get. The error says why one of them gets none.
    pub(crate) fn images_serving(&self, gpu: &Target) -> Result<Vec<&'a ImageSummary>, String> {
        if let Some(defect) = &self.defect {
            return Err(defect.clone());
        }
        let mut images: Vec<&ImageSummary> = Vec::new();
        for device in self.devices_of(gpu) {
            let image = self.image_loaded_for(&device)?;
            if !images.iter().any(|seen| std::ptr::eq(*seen, image)) {
                images.push(image);
            }
        }
        Ok(images)
    }

    /// The devices that `gpu` stands for: each of its chips, under each setting that it leaves
    /// open.
    fn devices_of(&self, gpu: &Target) -> Vec<Target> {
        let mut devices = Vec::new();
        for chip in self.chips_of(gpu) {
            for sramecc in self.values_to_try(gpu, &chip, Target::sramecc) {
                for xnack in self.values_to_try(gpu, &chip, Target::xnack) {
                    devices.push(chip.with_settings(sramecc, xnack));
                }
            }
        }
        devices
    }

    /// The members of a generic for which the runtime loads it. If there are none, as for a chip,
    /// `gpu` stands for itself.
    fn chips_of(&self, gpu: &Target) -> Vec<Target> {
        let mut chips = Vec::new();
        if let Some(info) = gpu.info() {
            chips.extend(info.members().map(Target::from));
        }
        chips.retain(|chip| self.runtime.generic_for(chip).is_some());
        if chips.is_empty() {
            chips.push(gpu.clone());
        }
        chips
    }

    /// The values of `setting` that are worth trying on `chip`. If `gpu` leaves it open, both are,
    /// unless no image for the chip states it, since then it makes no difference.
    fn values_to_try(
        &self,
        gpu: &Target,
        chip: &Target,
        setting: fn(&Target) -> Option<bool>,
    ) -> Vec<Option<bool>> {
        if setting(gpu).is_none() && self.any_image_states(setting, chip) {
            vec![Some(false), Some(true)]
        } else {
            vec![setting(gpu)]
        }
    }

    /// Whether an image for `chip` or for its generic states `setting`, in its ID or in its code.
    fn any_image_states(&self, setting: fn(&Target) -> Option<bool>, chip: &Target) -> bool {
        let generic = self.runtime.generic_for(chip).map(Processor::name);
        let targets_of_code = self.candidates.iter().filter_map(|image| image.target());
        for target in self.labels.iter().chain(targets_of_code) {
            let processor = target.processor();
            let is_for_chip = processor == chip.processor() || Some(processor) == generic;
            if is_for_chip && setting(target).is_some() {
                return true;
            }
        }
        false
    }

    /// The image that the runtime chooses for `device` and can load, or why there is none.
    fn image_loaded_for(&self, device: &Target) -> Result<&'a ImageSummary, String> {
        let is_compressed = self.bundle.is_compressed();
        if let Some(index) = self.runtime.select(device, &self.labels, is_compressed) {
            let image = self.candidates[index];
            self.check_contents(image, device)?;
            return Ok(image);
        }
        match self.spirv_fallback() {
            Some(image) if self.counts_spirv => Ok(image),
            Some(_) => Err(format!(
                "{}, only SPIR-V; give --spirv if your users' runtimes can compile that",
                self.why_none_is_chosen(device)
            )),
            None => Err(self.why_none_is_chosen(device)),
        }
    }

    /// Checks that an image, which was chosen by its ID alone, holds code that `device` can load.
    fn check_contents(&self, image: &ImageSummary, device: &Target) -> Result<(), String> {
        if self.bundle.format == Format::Unlinked && image.kind != EntryKind::CodeObject {
            return Ok(());
        }
        let (Some(code), EntryKind::CodeObject) = (&image.code, image.kind) else {
            return Err(format!("entry `{}` holds no linked code object", image.id));
        };
        let target = code.target();
        if !accepts_in_plain_bundle(self.runtime, device, target) {
            return Err(format!("entry `{}` holds code for {target}", image.id));
        }
        if code.version() >= 6 && self.runtime.version() < release::LOADS_CODE_OBJECT_V6 {
            return Err(format!(
                "code object version {} needs HIP {}",
                code.version(),
                release::LOADS_CODE_OBJECT_V6
            ));
        }
        Ok(())
    }

    /// The SPIR-V image, which is the runtime's last resort. HIP 6.4 reaches it only in a plain
    /// bundle with no generic.
    fn spirv_fallback(&self) -> Option<&'a ImageSummary> {
        let version = self.runtime.version();
        let is_simple = !self.bundle.is_compressed() && !self.labels.iter().any(Target::is_generic);
        let is_reached = version >= release::SPIRV_IN_ANY_BUNDLE
            || (version >= release::SPIRV_IN_SIMPLE_BUNDLE && is_simple);
        if !is_reached || self.bundle.format == Format::Kpack {
            return None;
        }
        self.bundle
            .images
            .iter()
            .find(|image| image.id.ends_with("-amdgcnspirv"))
    }

    /// Explains why the runtime chooses no image for `device`, by the first one that is meant for
    /// it.
    fn why_none_is_chosen(&self, device: &Target) -> String {
        for image in &self.bundle.images {
            if let Some(label) = &image.label
                && is_meant_for(label, device)
            {
                return self.why_passed_over(image, label, device);
            }
        }
        format!("no image for {device}")
    }

    /// Explains why the runtime does not choose an image whose `label` is meant for `device`.
    fn why_passed_over(&self, image: &ImageSummary, label: &Target, device: &Target) -> String {
        let name = image.name();
        let version = self.runtime.version();
        let on_linux = self.runtime.on_windows(false);
        if !is_looked_up(image, self.bundle) {
            format!("the runtime does not look for the ID `{}`", image.id)
        } else if is_misread(image, self.bundle, version) {
            format!(
                "HIP {} finds {name} beside a generic only if its ID starts with `hipv4-`",
                release::GENERICS
            )
        } else if accepts_in_plain_bundle(self.runtime, device, label) {
            let needed = release::COMPRESSED_GENERICS;
            format!("{name} in a compressed bundle needs HIP {needed}")
        } else if accepts_in_plain_bundle(on_linux, device, label) {
            format!("HIP {version} on Windows does not load {name} for {device}")
        } else {
            format!("HIP {version} does not load {name} for {device}")
        }
    }
}

/// Whether `runtime` would choose an entry for `target` if it were the only one of a plain bundle.
fn accepts_in_plain_bundle(runtime: Runtime, device: &Target, target: &Target) -> bool {
    let is_compressed = false;
    runtime
        .select(device, std::slice::from_ref(target), is_compressed)
        .is_some()
}

/// Whether the newest runtime would choose `label` for `device`, or it is the device's generic.
fn is_meant_for(label: &Target, device: &Target) -> bool {
    let generic = device.info().and_then(Processor::generic);
    accepts_in_plain_bundle(Runtime::new(release::NEWEST), device, label)
        || generic.is_some_and(|generic| *label == Target::from(generic))
}

/// Whether the runtime asks `bundle` for an entry with the ID of `image`. Unlinked code may have
/// any triple, since it gets its final ID from the device link.
fn is_looked_up(image: &ImageSummary, bundle: &BundleSummary) -> bool {
    let Some((offload_kind, rest)) = image.id.split_once('-') else {
        return false;
    };
    let is_known_triple = rest.starts_with("amdgcn-amd-amdhsa--gfx")
        || (bundle.is_compressed() && rest.starts_with("amdgcn-amd-amdhsa-unknown-gfx"));
    let is_known_kind = match offload_kind {
        "hip" | "hipv4" => true,
        "hcc" => !bundle.is_compressed(),
        _ => false,
    };
    is_known_kind && (is_known_triple || image.kind == EntryKind::Unlinked)
}

/// Whether HIP `oldest`, or a later release, fails to tell which chip `image` is for.
///
/// HIP 6.4 has a reader of its own for a plain bundle with a generic. Unless an entry's ID starts
/// with `hipv4-`, that reader takes the chip from the ELF header, by a table that lacks some.
fn is_misread(image: &ImageSummary, bundle: &BundleSummary, oldest: HipVersion) -> bool {
    let Some(label) = &image.label else {
        return false;
    };
    let mut labels = bundle
        .images
        .iter()
        .filter_map(|other| other.label.as_ref());
    oldest < release::NEW_LOADER
        && bundle.format == Format::Plain
        && image.kind != EntryKind::Unlinked
        && !image.id.starts_with("hipv4-")
        && Processor::all_with(Note::MisreadByOldLoader).any(|row| row.name() == label.processor())
        && labels.any(Target::is_generic)
}

/// What keeps HIP `oldest`, or a later release, from reading a bundle at all.
fn why_unreadable(bundle: &Bundle<'_>, oldest: HipVersion) -> Option<String> {
    let reason = match bundle.format() {
        Format::Plain if bundle.has_oversized_table() => {
            "the entry table exceeds the 4096 bytes that HIP reads".into()
        }
        Format::Compressed { version: 1, .. } => {
            "HIP misreads the length of compression version 1".into()
        }
        Format::Compressed { version: 3, .. } if oldest < release::COMPRESSION_V3 => {
            let needed = release::COMPRESSION_V3;
            format!("compression version 3 needs HIP {needed}")
        }
        Format::Compressed { .. } if oldest < release::COMPRESSION => {
            format!("compression needs HIP {}", release::COMPRESSION)
        }
        Format::Compressed { .. } if u32::try_from(bundle.stored_size()).is_err() => {
            "HIP reads at most 4 GiB of a compressed bundle".into()
        }
        Format::Compressed { .. } if has_short_host_triple(bundle) => {
            "HIP 7 refuses a compressed bundle whose host triple has three parts".into()
        }
        Format::Kpack if oldest < release::KPACK => {
            format!(
                "kpack archives are known to load only from HIP {} on",
                release::KPACK
            )
        }
        _ => return None,
    };
    Some(reason)
}

/// Whether the host's entry has a triple of fewer than four parts. With four parts, as in
/// `host-x86_64-unknown-linux-gnu`, the ID has at least four hyphens.
fn has_short_host_triple(bundle: &Bundle<'_>) -> bool {
    bundle
        .entries()
        .any(|entry| entry.kind() == EntryKind::Host && entry.id().matches('-').count() < 4)
}
