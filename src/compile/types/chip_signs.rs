//! The signs in a source's text that its types or kernels may depend on the chip.
//!
//! Each answer may be a wrong yes, which only costs a job.

use crate::compile::cache::{InputFile, Mention, SourceText};
use crate::compile::recipe::GroupSetup;
use crate::config::Source;
use crate::plan::Image;

/// Each macro of [`macros_of`] has one of these in it.
pub(super) const PARTS_OF_MACROS: [&str; 3] = ["HIPBUILD_HAS_", "__gfx", "__GFX"];

/// Some names of one kind: a part that each of them has, and those that we know in full.
type Names = (&'static str, &'static [&'static str]);

/// The macros that spell the target out.
const TARGET_MACROS: Names = (
    "__amdgcn_",
    &[
        "__amdgcn_processor__",
        "__amdgcn_target_id__",
        "__amdgcn_feature_xnack__",
        "__amdgcn_feature_sramecc__",
    ],
);

/// The names that tell which instructions a chip has.
const INSTRUCTION_QUERIES: [Names; 5] = [
    ("_CUMODE", &["__AMDGCN_CUMODE__"]),
    (
        "__HAS_",
        &["__HAS_FMAF__", "__HAS_LDEXPF__", "__HAS_FP64__"],
    ),
    (
        "_FAST_FMA",
        &[
            "FP_FAST_FMAF",
            "FP_FAST_FMA",
            "__FP_FAST_FMAF",
            "__FP_FAST_FMA",
        ],
    ),
    ("__has_builtin", &["__has_builtin"]),
    ("HAS_BUILTIN", &[]),
];

/// HIP's headers that test for a chip only within the bodies of functions. Its headers of 8-bit
/// floats, for one, choose types and macros by the chip.
const HEADERS_WITH_SAME_TYPES: [&str; 3] = [
    "amd_device_functions.h",
    "amd_hip_atomic.h",
    "amd_hip_unsafe_atomics.h",
];

/// The macro that the compiler defines for an image's chip or generic.
pub(super) fn macro_of_chip(image: &Image) -> String {
    format!("__{}__", image.target.processor().replace('-', "_"))
}

/// The macros that are true for an image, and name its chip, its generation or one of its features.
pub(super) fn macros_of(image: &Image) -> Vec<String> {
    let target = &image.target;
    let mut macros = vec![macro_of_chip(image)];
    macros.extend(
        target
            .major_version()
            .map(|major| format!("__GFX{major}__")),
    );
    macros.extend(image.features().iter().map(|feature| feature.macro_name()));
    macros
}

/// Whether the source's own text may ask for the wave size.
pub(super) fn may_ask_for_wave_size(text: &SourceText<'_>) -> bool {
    let parts = ["WAVE", "wave", "Wave", "WARP", "warp", "Warp", "full_mask"];
    parts.iter().any(|part| !text.in_own_text(part).is_empty())
        || text.piece_of("HIPBUILD_WAVE_SIZE").is_some()
}

/// The first thing by which a source could tell any chip from any other.
pub(super) fn sign_of_any_chip(
    setup: &GroupSetup<'_>,
    source: &Source,
    text: &SourceText<'_>,
) -> Option<String> {
    let of_gpus = setup.group.flags.of_gpus.iter();
    let of_gpus = of_gpus.flat_map(|table| &table.flags.flags);
    let mut flags = setup.group.flags_of(source).chain(of_gpus);
    if let Some(flag) = flags.find(|flag| flag.target().is_some()) {
        return Some(format!("the flag `{flag}`"));
    }
    let mention = text.unseen().or_else(|| own_use_of(TARGET_MACROS, text))?;
    Some(mention.to_string())
}

/// The first place at which the source's own text may ask for an instruction.
pub(super) fn instruction_query(text: &SourceText<'_>) -> Option<Mention> {
    INSTRUCTION_QUERIES
        .into_iter()
        .find_map(|names| own_use_of(names, text))
}

/// Each place at which a header of the toolchain may choose types or macros by the chip.
pub(super) fn tests_in_headers(setup: &GroupSetup<'_>, text: &SourceText<'_>) -> Vec<Mention> {
    let mut mentions = text.anywhere("__gfx");
    mentions.retain(|it| setup.is_toolchain_header(&it.file.path) && !has_same_types(&it.file));
    mentions
}

fn own_use_of((part, names): Names, text: &SourceText<'_>) -> Option<Mention> {
    let written = text.in_own_text(part).into_iter().next();
    written.or_else(|| names.iter().find_map(|name| text.piece_of(name)))
}

fn has_same_types(header: &InputFile) -> bool {
    let name = header.path.file_name().unwrap_or_default();
    HEADERS_WITH_SAME_TYPES.iter().any(|known| name == *known)
}
