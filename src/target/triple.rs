//! Finds the processor in an LLVM triple: `amdgcn-amd-amdhsa--gfx90a`, or `amdgpu9.0a-amd-amdhsa`
//! as of LLVM 23.

use super::Processor;
use super::name::Shape;

/// Whether `text` is meant as a triple.
pub(super) fn is_triple(text: &str) -> bool {
    (text.starts_with("amdgcn") || text.starts_with("amdgpu")) && text != "amdgcnspirv"
}

/// The processor that a lower-case triple names, or the problem with it. The caller checks the
/// name's form.
pub(super) fn processor(triple: &str) -> Result<String, String> {
    let malformed = || {
        "is not a triple for HIP; write `amdgcn-amd-amdhsa--gfx942`, `amdgpu9.42-amd-amdhsa` or \
         just `gfx942`"
    };
    let (arch, rest) = triple.split_once("-amd-amdhsa").ok_or_else(malformed)?;
    let subarch = if arch == "amdgcn" {
        ""
    } else {
        arch.strip_prefix("amdgpu").ok_or_else(malformed)?
    };
    let named = match rest {
        "" | "-unknown" => "",
        _ => ["--", "-unknown-", "-"]
            .iter()
            .find_map(|gap| rest.strip_prefix(gap))
            .ok_or_else(malformed)?,
    };
    if subarch.is_empty() {
        return match named {
            "" => Err(
                "names no GPU; add one, as in `amdgcn-amd-amdhsa--gfx942`, or write just `gfx942`"
                    .into(),
            ),
            _ => Ok(named.into()),
        };
    }
    let implied = implied_by(subarch).ok_or_else(malformed)?;
    if named.is_empty() {
        if matches!(subarch, "6" | "7" | "8") {
            return Err(format!(
                "is a generation that has no generic; name a chip such as `gfx{subarch}01`"
            ));
        }
        Ok(implied)
    } else if named == implied || includes(&implied, named) || Shape::of(named).is_none() {
        Ok(named.into())
    } else {
        Err(format!(
            "contradicts itself: `{arch}` means {implied}, not {named}; write just `{named}` or \
             `{implied}`"
        ))
    }
}

/// `9.0a` is gfx90a, `9.4` is gfx9-4-generic, `12` is gfx12-generic and `12.50s` is gfx1250-strict.
fn implied_by(subarch: &str) -> Option<String> {
    let name = match subarch.split_once('.') {
        None => format!("gfx{subarch}-generic"),
        Some(("12", "5s" | "50s")) => "gfx1250-strict".into(),
        Some((major, minor)) if minor.len() == 1 => format!("gfx{major}-{minor}-generic"),
        Some((major, rest)) if rest.len() == 2 => format!("gfx{major}{rest}"),
        Some(_) => return None,
    };
    Shape::of(&name).map(|_| name)
}

/// Whether the triple of a whole generic, or of a generation before generics, may carry this chip.
fn includes(implied: &str, chip: &str) -> bool {
    if let Some(generation @ ("gfx6" | "gfx7" | "gfx8")) = implied.strip_suffix("-generic") {
        return chip.starts_with(generation) && chip != "gfx810";
    }
    Processor::find(chip)
        .and_then(Processor::generic)
        .is_some_and(|generic| generic.name() == implied)
}
