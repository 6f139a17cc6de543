//! The generated `hip_build.rs`.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::config::{rust_constant, rust_module};
use crate::lists::comma_separated;
use crate::plan::{GroupPlan, Image, Verdict};
use crate::template::fill;

const TYPES: &str = include_str!("../../templates/rust/types.rs.in");
const MODULES: &str = include_str!("../../templates/rust/modules.rs.in");
const SOURCE: &str = include_str!("../../templates/rust/source.rs.in");
const LIBRARY: &str = include_str!("../../templates/rust/library.rs.in");

/// A written bundle, as the generated code describes it.
#[derive(Debug, Default)]
pub(crate) struct FatBinary {
    /// From the output directory, with forward slashes.
    pub(crate) file: String,
    pub(crate) size: usize,
    pub(crate) kernels: BTreeSet<String>,
    /// Where each image of the source's plan lies in it.
    pub(crate) ranges: Vec<Range<usize>>,
}

/// The text of the file, group by group.
#[derive(Debug)]
pub(crate) struct RustFile(String);

impl RustFile {
    pub(crate) fn new() -> Self {
        Self(TYPES.to_owned())
    }

    pub(crate) fn into_text(self) -> String {
        self.0
    }

    /// Adds a group of modules, with a fat binary for each source. A stub has none.
    pub(crate) fn add_modules(&mut self, group: &GroupPlan, binaries: &[&FatBinary]) {
        let (mut sources, stub) = (String::new(), FatBinary::default());
        for (index, source) in group.sources().iter().enumerate() {
            let binary = binaries.get(index).copied().unwrap_or(&stub);
            let bytes = if binary.size == 0 {
                "[]".into()
            } else {
                format!("*::core::include_bytes!({:?})", binary.file)
            };
            let values = [
                ("name", source.name().to_owned()),
                ("constant", rust_constant(source.name())),
                ("size", binary.size.to_string()),
                ("bytes", bytes),
                (
                    "kernels",
                    comma_separated(binary.kernels.iter().map(|name| format!("{name:?}"))),
                ),
                (
                    "coverage",
                    coverage(group, source.images(), "&DATA.0", &binary.ranges),
                ),
            ];
            sources += &fill(SOURCE, &values);
        }
        let constants = comma_separated(
            group
                .sources()
                .iter()
                .map(|source| format!("&{}", rust_constant(source.name()))),
        );
        self.add_group(
            MODULES,
            group,
            [("constants", constants), ("sources", sources)],
        );
    }

    pub(crate) fn add_library(&mut self, group: &GroupPlan) {
        // The library serves a chip through a generic only if every one of its sources does.
        let lacks = |image: &Image| {
            group.sources().iter().any(|source| {
                source
                    .images()
                    .iter()
                    .all(|it| it.target() != image.target())
            })
        };
        let images =
            group.images_given(|image| lacks(image).then(|| Verdict::Differs(String::new())));
        self.add_group(
            LIBRARY,
            group,
            [("coverage", coverage(group, &images, "&[]", &[]))],
        );
    }

    fn add_group(
        &mut self,
        template: &str,
        group: &GroupPlan,
        more: impl IntoIterator<Item = (&'static str, String)>,
    ) {
        let names = [
            ("name", group.name().to_owned()),
            ("module", rust_module(group.name())),
        ];
        self.0 += &fill(template, &names.into_iter().chain(more).collect::<Vec<_>>());
    }
}

fn coverage(group: &GroupPlan, images: &[Image], bundle: &str, ranges: &[Range<usize>]) -> String {
    let literal = |(index, image): (usize, &Image)| {
        let members = image
            .members_loaded_by(group.runtime)
            .map(|chip| chip.to_string());
        let chips: Vec<_> = [image.target().processor().to_owned()]
            .into_iter()
            .chain(members)
            .collect();
        let Range { start, end } = ranges.get(index).cloned().unwrap_or_default();
        format!(
            "\n                types::Image {{ target: \"{}\", wave_size: {}, chips: &{chips:?}, \
             bundle: {bundle}, start: {start}, end: {end} }},",
            image.target(),
            image.wave_size()
        )
    };
    let literals: String = images.iter().enumerate().map(literal).collect();
    let (advice, is_stub) = (advice(group, images), group.stub_reason().is_some());
    format!(
        "types::Coverage {{ advice: {advice:?}, is_stub: {is_stub}, images: &[{literals}\n            ] }}"
    )
}

/// What `select` says when there is no image for a device.
fn advice(group: &GroupPlan, images: &[Image]) -> String {
    if let Some(reason) = group.stub_reason() {
        return format!(
            "the kernels of `{}` were not compiled, since {reason}",
            group.name()
        );
    }
    let chips = images
        .iter()
        .flat_map(|image| image.serves().iter().chain(image.covers()))
        .filter(|it| !it.is_generic());
    let covered = comma_separated(chips.collect::<BTreeSet<_>>());
    let left_out = comma_separated(group.left_out().map(|(target, _)| target));
    let covered = if covered.is_empty() {
        "no GPU"
    } else {
        &covered
    };
    let narrowed = if left_out.is_empty() {
        left_out
    } else {
        format!("; the group's `only` or `requires` leaves out {left_out}")
    };
    format!(
        "`{}` was built for {covered}; add this GPU to `targets` in [package.metadata.hip-build], \
         or to HIPBUILD_TARGETS, and build again{narrowed}",
        group.name()
    )
}
