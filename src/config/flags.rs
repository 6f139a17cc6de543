//! The `flags` setting, and the flags that would make an image differ from its plan.

use super::problems::Problems;
use super::value::{Item, Value};

const USE_WAVE_SIZE: &str = "use the `wave-size` setting, which keeps the macro and the image in agreement";
const USE_TARGETS: &str = "list the GPUs in `targets`, with their xnack and sramecc settings, as in \"gfx90a:xnack-\"";
const REMOVE: &str = "remove it: hip-build chooses what the compiler writes, and where";

/// The start of each refused flag, and what to do instead.
const REFUSED_PREFIXES: [(&str, &str); 16] = [
    ("-mwavefrontsize", USE_WAVE_SIZE),
    ("-mno-wavefrontsize", USE_WAVE_SIZE),
    ("+wavefrontsize", USE_WAVE_SIZE),
    ("-wavefrontsize", USE_WAVE_SIZE),
    ("--offload-arch", USE_TARGETS),
    ("--no-offload-arch", USE_TARGETS),
    ("--cuda-gpu-arch", USE_TARGETS),
    ("--amdgpu-target", USE_TARGETS),
    ("-mcpu=gfx", USE_TARGETS),
    ("-mxnack", USE_TARGETS),
    ("-mno-xnack", USE_TARGETS),
    ("-msram-ecc", USE_TARGETS),
    ("-mno-sram-ecc", USE_TARGETS),
    ("-fgpu-rdc", "set `rdc = true` on a library"),
    ("--offload-compress", "set `compress = true`"),
    ("-cuid=", "remove it: each source gets an ID of its own"),
];

/// Flags that choose the kind or the place of the output.
const REFUSED: [&str; 16] = [
    "-o",
    "-E",
    "-S",
    "-M",
    "-MM",
    "-MD",
    "-MMD",
    "-MF",
    "-emit-llvm",
    "-fsyntax-only",
    "--genco",
    "--gpu-bundle-output",
    "--cuda-device-only",
    "--cuda-host-only",
    "--offload-device-only",
    "--offload-host-only",
];

/// The flags of a list, one argument each, or of one string, split as a shell would.
pub(super) fn parse(item: &Item, problems: &mut Problems) -> Vec<String> {
    let flags = match &item.value {
        Value::Text(text) => {
            let words =
                shlex::split(text).or_else(|| problems.mismatch("flags", item, "words whose quotes are closed"));
            words.unwrap_or_default().into_iter().map(|word| item.with(word)).collect()
        }
        _ => problems.texts("flags", item),
    };
    let mut previous = "";
    for flag in &flags {
        if let Some(fix) = refusal(previous, &flag.value) {
            problems.add(&flag.origin, &format!("the flag `{}` is not allowed", flag.value), fix);
        }
        previous = &flag.value;
    }
    flags.into_iter().map(|flag| flag.value).collect()
}

fn refusal(previous: &str, flag: &str) -> Option<&'static str> {
    let definition = flag.strip_prefix("-D").or(flag.strip_prefix("-U"));
    if let Some(definition) = definition.or(matches!(previous, "-D" | "-U").then_some(flag)) {
        return setting_behind_macro(definition.split('=').next()?);
    }
    let by_prefix = REFUSED_PREFIXES.iter().find(|(prefix, _)| flag.starts_with(prefix)).map(|(_, fix)| *fix);
    by_prefix.or(REFUSED.contains(&flag).then_some(REMOVE))
}

/// What to do instead of defining one of the macros that we define.
pub(super) fn setting_behind_macro(name: &str) -> Option<&'static str> {
    if name == "HIPBUILD_WAVE_SIZE" || name.starts_with("__AMDGCN_WAVEFRONT_SIZE") {
        Some(USE_WAVE_SIZE)
    } else {
        name.starts_with("HIPBUILD_HAS_").then_some("remove it; `requires` limits a group to GPUs with a feature")
    }
}
