//! Asking the compiler for the types and the values of the names in `export`.
//!
//! Debug information has only the constants that the code uses, and no value of a macro. So a probe
//! follows the source, and defines two variables for each name: one of its type, and one with its
//! bytes.

use super::cxx_type::resolved;
use super::ir::Module;
use super::translate::Translator;
use crate::bindings::interface::Constant;
use crate::template::fill;

const HELPERS: &str = include_str!("../../../templates/probes/export_helpers.hip");
const PROBE: &str = include_str!("../../../templates/probes/export.hip.in");

/// The C++ text that is to follow a source.
pub(crate) fn export_probe(names: &[String]) -> String {
    let mut text = HELPERS.to_owned();
    for (index, name) in names.iter().enumerate() {
        let values = [
            ("file", file_of(name)),
            ("index", index.to_string()),
            ("name", name.clone()),
            (
                "last_part",
                name.rsplit("::").next().unwrap_or(name).to_owned(),
            ),
        ];
        text += &fill(PROBE, &values);
    }
    text
}

/// What the compiler takes for the name of the file while it reads the probe of one name.
fn file_of(name: &str) -> String {
    format!("<export {name}>")
}

/// Each of the names whose probe the compiler has an error for, and the words of that error.
pub(crate) fn rejected_exports(stderr: &str, names: &[String]) -> Vec<(String, String)> {
    let mut rejected = Vec::new();
    for name in names {
        // An error in one of the helpers is followed by a note that points to the probe.
        let mut last_error = "";
        for line in stderr.lines() {
            if let Some((_, words)) = line.split_once("error: ") {
                last_error = words;
            }
            if line.starts_with(&file_of(name)) {
                rejected.push((name.clone(), last_error.to_owned()));
                break;
            }
        }
    }
    rejected
}

/// The answer to the probe of the name at `index`. There is none if its value is only known at run
/// time.
pub(super) fn read_constant<'m>(
    module: &'m Module<'m>,
    index: usize,
    translator: &mut Translator<'m>,
) -> Option<Constant> {
    let letters = module.string_in_variable(&format!("__hipbuild_value_{index}"))?;
    let mut bytes = Vec::new();
    for pair in letters.as_bytes().chunks_exact(2) {
        bytes.push((pair[0].checked_sub(b'a')? << 4) | pair[1].checked_sub(b'a')?);
    }

    let name = Some(format!("__hipbuild_type_{index}"));
    let mut variables = module.nodes_of_kind("DIGlobalVariable");
    let variable = variables.find(|variable| variable.text("name") == name)?;
    let pointer = resolved(variable.child("type"))?;
    Some(Constant {
        ty: translator.translate(pointer.child("baseType")),
        bytes,
    })
}

/// What the name at `index` expands to, if it is a macro. Quotes in it are escaped.
pub(super) fn expansion_of(module: &Module<'_>, index: usize) -> Option<String> {
    let text = module.string_in_variable(&format!("__hipbuild_macro_{index}"))?;
    Some(text.strip_prefix('=')?.strip_suffix("\\00")?.to_owned())
}
