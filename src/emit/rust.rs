//! Generating `hip_build.rs` from the templates in `templates/rust/`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::advice;
use super::types_module::{self, TypesOrigin};
use crate::config::{rust_constant, rust_module};
use crate::lists::{comma_separated, distinct};
use crate::plan::{GroupPlan, Image, SourcePlan};
use crate::template::{fill, indented};

const MODULES: &str = include_str!("../../templates/rust/modules.rs.in");
const SOURCE: &str = include_str!("../../templates/rust/source.rs.in");
const LIBRARY: &str = include_str!("../../templates/rust/library.rs.in");
const SHARED_LIBRARY: &str = include_str!("../../templates/rust/shared_library.rs.in");

/// A written bundle, as the generated code describes it.
#[derive(Debug, Default)]
pub(crate) struct FatBinary {
    /// Its path relative to the output directory, with forward slashes.
    pub(crate) file: String,
    pub(crate) size: u64,
    /// The kernels that any image has, each with the most static shared memory that it has in one.
    pub(crate) kernels: BTreeMap<String, u64>,
    /// The names of the kernels in each image of the source's plan.
    pub(crate) kernels_of_images: Vec<BTreeSet<String>>,
    /// Where each image of the source's plan lies in it.
    pub(crate) ranges: Vec<Range<usize>>,
}

impl FatBinary {
    /// The different lists of kernels of those images that lack some.
    fn partial_lists(&self) -> Vec<&BTreeSet<String>> {
        let lists = self.kernels_of_images.iter();
        distinct(lists.filter(|list| list.len() < self.kernels.len()))
    }
}

/// The text of `hip_build.rs`: the common types, and then a Rust module for each group.
#[derive(Debug)]
pub(crate) struct RustFile {
    text: String,
    /// The bindings of each group that has any and has not been added yet, by the group's name.
    bindings: BTreeMap<String, String>,
}

impl RustFile {
    /// Starts a file whose groups have these `bindings`.
    pub(crate) fn new(types: TypesOrigin<'_>, bindings: BTreeMap<String, String>) -> Self {
        Self {
            text: types_module::text(types),
            bindings,
        }
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    /// Adds a group of modules. `binaries` has the fat binary of each source by its name, or none at
    /// all if the group is a stub. The names of the kernels are not written again if the group
    /// `has_symbols_in_bindings`.
    pub(crate) fn add_modules(
        &mut self,
        group: &GroupPlan,
        binaries: &BTreeMap<&str, FatBinary>,
        has_symbols_in_bindings: bool,
    ) {
        let empty_binary = FatBinary::default();
        let mut sources = String::new();
        let mut constants = Vec::new();
        for source in group.sources() {
            let binary = binaries.get(source.name()).unwrap_or(&empty_binary);
            let lists = lists_of_kernels(source, binary, has_symbols_in_bindings);
            sources += &source_constant(group, source, binary, lists);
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

    /// Adds a library. The generated code says which GPUs it covers, and has the bytes of a shared
    /// one, which is the file `file_name`.
    pub(crate) fn add_library(&mut self, group: &GroupPlan, file_name: &str) {
        let mut shared = String::new();
        if group.is_shared_library() {
            let bytes = match group.stub_reason() {
                Some(_) => "&[]".to_owned(),
                None => format!("::core::include_bytes!({file_name:?})"),
            };
            shared = fill(
                SHARED_LIBRARY,
                &[("file", file_name.into()), ("bytes", bytes)],
            );
        }
        let values = [
            ("name", group.name().to_owned()),
            ("module", rust_module(group.name())),
            (
                "coverage",
                coverage_literal(group, &group.images_of_library(), None),
            ),
            ("shared", shared),
            ("bindings", self.take_bindings(group)),
        ];
        self.text += &fill(LIBRARY, &values);
    }

    fn take_bindings(&mut self, group: &GroupPlan) -> String {
        self.bindings.remove(group.name()).unwrap_or_default()
    }
}

/// The definition of the constant for one source of a group of modules.
fn source_constant(
    group: &GroupPlan,
    source: &SourcePlan,
    binary: &FatBinary,
    lists: String,
) -> String {
    let bytes = if binary.size == 0 {
        "[]".to_owned()
    } else {
        format!("*::core::include_bytes!({:?})", binary.file)
    };
    let coverage = coverage_literal(group, source.images(), Some(binary));
    let values = [
        ("name", source.name().to_owned()),
        ("constant", rust_constant(source.name())),
        ("size", binary.size.to_string()),
        ("bytes", bytes),
        ("lists", lists),
        ("shared_bytes", comma_separated(binary.kernels.values())),
        ("coverage", coverage),
    ];
    fill(SOURCE, &values)
}

/// The static `KERNELS` with the names of a module's kernels, and `KERNELS_0` and so on with its
/// partial lists.
fn lists_of_kernels(source: &SourcePlan, binary: &FatBinary, are_in_bindings: bool) -> String {
    let all = if are_in_bindings && !binary.kernels.is_empty() {
        let (count, module) = (binary.kernels.len(), rust_module(source.name()));
        format!("types::names_of::<{count}>(self::{module}::symbols::ALL)")
    } else {
        format!("{:?}", binary.kernels.keys().collect::<Vec<_>>())
    };
    let mut lines = vec![format!("static KERNELS: &[&str] = &{all};")];
    for (number, list) in binary.partial_lists().into_iter().enumerate() {
        let mut positions = Vec::new();
        for (position, name) in binary.kernels.keys().enumerate() {
            if list.contains(name) {
                positions.push(position);
            }
        }
        lines.push(format!(
            "static KERNELS_{number}: &[&str] = &types::names_at(KERNELS, {positions:?});"
        ));
    }
    indented(&lines.join("\n"), 2)
}

/// A `types::Coverage` expression for `images`, which lie in `binary`. Those of a library have none.
fn coverage_literal(group: &GroupPlan, images: &[Image], binary: Option<&FatBinary>) -> String {
    let mut image_lines = String::new();
    for (index, image) in images.iter().enumerate() {
        let contents = match binary {
            Some(binary) => fields_for_contents(binary, index),
            None => "kernels: &[], bundle: &[], range: 0..0".to_owned(),
        };
        image_lines += "\n                ";
        image_lines += &image_literal(group, image, &contents);
        image_lines += ",";
    }
    image_lines += "\n            ";

    let advice = advice::for_missing_code(group, images);
    let is_for_docs = group.is_for_docs;
    format!(
        "types::Coverage {{ advice: {advice:?}, is_for_docs: {is_for_docs}, \
         images: &[{image_lines}] }}"
    )
}

/// The fields of a `types::Image` that say what the image at `index` holds. They use the statics of
/// `source.rs.in`.
fn fields_for_contents(binary: &FatBinary, index: usize) -> String {
    let range = binary.ranges.get(index).cloned().unwrap_or_default();
    let own = binary.kernels_of_images.get(index);
    let mut lists = binary.partial_lists().into_iter();
    let kernels = match lists.position(|list| Some(list) == own) {
        Some(number) => format!("KERNELS_{number}"),
        None => "KERNELS".to_owned(),
    };
    format!("kernels: {kernels}, bundle: &DATA.0, range: {range:?}")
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
