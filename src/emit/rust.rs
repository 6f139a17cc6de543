//! Generating `hip_build.rs` from the templates in `templates/rust/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::ops::Range;

use crate::config::{rust_constant, rust_module};
use crate::lists::comma_separated;
use crate::plan::{GroupPlan, Image, SourcePlan, Verdict};
use crate::template::fill;

const TYPES: &str = include_str!("../../templates/rust/types.rs.in");
const MODULES: &str = include_str!("../../templates/rust/modules.rs.in");
const SOURCE: &str = include_str!("../../templates/rust/source.rs.in");
const LIBRARY: &str = include_str!("../../templates/rust/library.rs.in");

/// A written bundle, as the generated code describes it.
#[derive(Debug, Default)]
pub(crate) struct FatBinary {
    /// Its path relative to the output directory, with forward slashes.
    pub(crate) file: String,
    pub(crate) size: usize,
    /// The names of the kernels in each image of the source's plan.
    pub(crate) kernels: Vec<BTreeSet<String>>,
    /// Where each image of the source's plan lies in it.
    pub(crate) ranges: Vec<Range<usize>>,
}

impl FatBinary {
    /// The names of the kernels that any image has.
    fn all_kernels(&self) -> BTreeSet<&String> {
        self.kernels.iter().flatten().collect()
    }
}

/// The text of `hip_build.rs`: the shared types, and then a Rust module for each group.
#[derive(Debug)]
pub(crate) struct RustFile {
    text: String,
    /// The bindings of each group that has any and has not been added yet, by the group's name.
    bindings: BTreeMap<String, String>,
}

impl RustFile {
    /// Starts a file whose groups have these `bindings`, which need these further `shared_types`.
    pub(crate) fn new(shared_types: &str, bindings: BTreeMap<String, String>) -> Self {
        Self {
            text: fill(TYPES, &[("bindings", shared_types.to_owned())]),
            bindings,
        }
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// Adds a group of modules. `binaries` has a fat binary for each source, or none at all if the
    /// group is a stub.
    pub(crate) fn add_modules(&mut self, group: &GroupPlan, binaries: &[&FatBinary]) {
        let empty_binary = FatBinary::default();
        let mut sources = String::new();
        let mut constants = Vec::new();
        for (index, source) in group.sources().iter().enumerate() {
            let binary = binaries.get(index).copied().unwrap_or(&empty_binary);
            sources += &source_constant(group, source, binary);
            constants.push(format!("&{}", rust_constant(source.name())));
        }
        let values = [
            ("name", group.name().to_owned()),
            ("module", rust_module(group.name())),
            ("constants", comma_separated(constants)),
            ("sources", sources),
            ("bindings", self.take_bindings(group)),
        ];
        self.text += &fill(MODULES, &values);
    }

    /// Adds a library. Its device code is linked into the program, so the generated code only says
    /// which GPUs it covers.
    pub(crate) fn add_library(&mut self, group: &GroupPlan) {
        let images = group.images_given(|image| verdict_for_library(group, image));
        let values = [
            ("name", group.name().to_owned()),
            ("module", rust_module(group.name())),
            ("coverage", coverage_literal(group, &images, None)),
            ("bindings", self.take_bindings(group)),
        ];
        self.text += &fill(LIBRARY, &values);
    }

    fn take_bindings(&mut self, group: &GroupPlan) -> String {
        self.bindings.remove(group.name()).unwrap_or_default()
    }
}

/// The definition of the constant for one source of a group of modules.
fn source_constant(group: &GroupPlan, source: &SourcePlan, binary: &FatBinary) -> String {
    let bytes = if binary.size == 0 {
        "[]".to_owned()
    } else {
        format!("*::core::include_bytes!({:?})", binary.file)
    };
    let kernels = slice_of_names(&binary.all_kernels());
    let coverage = coverage_literal(group, source.images(), Some(binary));
    let values = [
        ("name", source.name().to_owned()),
        ("constant", rust_constant(source.name())),
        ("size", binary.size.to_string()),
        ("bytes", bytes),
        ("kernels", kernels),
        ("coverage", coverage),
    ];
    fill(SOURCE, &values)
}

/// The verdict on an image for a library as a whole, which serves a chip through a generic only if
/// every one of its sources does. `None` leaves the image as it is.
fn verdict_for_library(group: &GroupPlan, image: &Image) -> Option<Verdict> {
    for source in group.sources() {
        let has_image = source
            .images()
            .iter()
            .any(|own| own.target() == image.target());
        if !has_image {
            return Some(Verdict::Differs(String::new()));
        }
    }
    None
}

/// An expression for a slice of these names.
fn slice_of_names(names: &BTreeSet<impl Debug>) -> String {
    let literals = names.iter().map(|name| format!("{name:?}"));
    format!("&[{}]", comma_separated(literals))
}

/// A `types::Coverage` expression for `images`, which lie in `binary`. Those of a library have none.
fn coverage_literal(group: &GroupPlan, images: &[Image], binary: Option<&FatBinary>) -> String {
    let mut image_lines = String::new();
    for (index, image) in images.iter().enumerate() {
        let contents = match binary {
            Some(binary) => fields_for_contents(binary, index),
            None => "kernels: &[], bundle: &[], start: 0, end: 0".to_owned(),
        };
        image_lines += "\n                ";
        image_lines += &image_literal(group, image, &contents);
        image_lines += ",";
    }
    image_lines += "\n            ";

    let advice = advice_for_unserved_gpu(group, images);
    let is_stub = group.stub_reason().is_some();
    format!(
        "types::Coverage {{ advice: {advice:?}, is_stub: {is_stub}, images: &[{image_lines}] }}"
    )
}

/// The fields of a `types::Image` that say what the image at `index` holds. They use the statics of
/// `source.rs.in`.
fn fields_for_contents(binary: &FatBinary, index: usize) -> String {
    let Range { start, end } = binary.ranges.get(index).cloned().unwrap_or_default();
    let kernels = match binary.kernels.get(index) {
        Some(own) if own.len() < binary.all_kernels().len() => slice_of_names(own),
        _ => "KERNELS".to_owned(),
    };
    format!("kernels: {kernels}, bundle: &DATA.0, start: {start}, end: {end}")
}

/// A `types::Image` expression, whose last fields are `contents`.
fn image_literal(group: &GroupPlan, image: &Image, contents: &str) -> String {
    let target = image.target();
    let wave_size = image.wave_size();
    let mut chips = vec![target.processor().to_owned()];
    for member in image.members_loaded_by(group.runtime) {
        chips.push(member.to_string());
    }
    format!(
        "types::Image {{ target: \"{target}\", wave_size: {wave_size}, chips: &{chips:?}, \
         {contents} }}"
    )
}

/// What the generated `select` says when there is no image for a GPU.
fn advice_for_unserved_gpu(group: &GroupPlan, images: &[Image]) -> String {
    let name = group.name();
    if let Some(reason) = group.stub_reason() {
        return format!("the kernels of `{name}` were not compiled, since {reason}");
    }

    let mut chips = BTreeSet::new();
    for image in images {
        let targets = image.serves().iter().chain(image.covers());
        chips.extend(targets.filter(|target| !target.is_generic()));
    }
    let covered = if chips.is_empty() {
        "no GPU".to_owned()
    } else {
        comma_separated(chips)
    };
    let mut advice = format!(
        "`{name}` was built for {covered}; add this GPU to `targets` in \
         [package.metadata.hip-build], or to HIPBUILD_TARGETS, and build again"
    );

    let left_out = comma_separated(group.left_out().map(|(target, _reason)| target));
    if !left_out.is_empty() {
        advice += "; the group's `only` or `requires` leaves out ";
        advice += &left_out;
    }
    advice
}
