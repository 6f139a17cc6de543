//! The signs in a source's text that its types or kernels may depend on the chip.
//!
//! Each answer may be a wrong yes, which only costs a job.

use crate::compile::cache::{InputFile, SourceText};
use crate::compile::recipe::GroupSetup;
use crate::config::Source;
use crate::plan::Image;

/// Each macro of [`macros_of`] has one of these in it.
pub(super) const PARTS_OF_MACROS: [&str; 3] = ["HIPBUILD_HAS_", "__gfx", "__GFX"];

/// The other names whose meaning depends on the chip. For each we have the part that it shares with its
/// kin, and the whole of those names.
const QUERIES: [(&str, &[&str]); 6] = [
    (
        "__amdgcn_",
        &[
            "__amdgcn_processor__",
            "__amdgcn_target_id__",
            "__amdgcn_feature_xnack__",
            "__amdgcn_feature_sramecc__",
        ],
    ),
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

/// The macros that are true for an image, and name its chip, its generation or one of its features.
pub(super) fn macros_of(image: &Image) -> Vec<String> {
    let target = &image.target;
    let mut macros = vec![format!("__{}__", target.processor().replace('-', "_"))];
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

/// The first way in which a source may learn of its chip, apart from the wave size and from the macros
/// of [`macros_of`] in its own text.
pub(super) fn other_sign(
    setup: &GroupSetup<'_>,
    source: &Source,
    text: &SourceText<'_>,
) -> Option<String> {
    let mut flags = setup.group.flags_of(source);
    if let Some(flag) = flags.find(|flag| flag.target().is_some()) {
        return Some(format!("the flag `{flag}`"));
    }
    if let Some(mention) = text.unseen() {
        return Some(mention.to_string());
    }
    for (part, names) in QUERIES {
        let written = text.in_own_text(part).into_iter().next();
        if let Some(mention) = written.or_else(|| names.iter().find_map(|name| text.piece_of(name)))
        {
            return Some(mention.to_string());
        }
    }
    let is_unknown_header =
        |file: &InputFile| setup.is_toolchain_header(&file.path) && !has_same_types(file);
    let mut mentions = text.anywhere("__gfx").into_iter();
    let mention = mentions.find(|mention| is_unknown_header(&mention.file))?;
    Some(mention.to_string())
}

fn has_same_types(header: &InputFile) -> bool {
    let name = header.path.file_name().unwrap_or_default();
    HEADERS_WITH_SAME_TYPES.iter().any(|known| name == *known)
}
