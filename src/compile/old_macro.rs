//! The warning for a use of the wave size macro that newer compilers have dropped.

use super::inputs::Inputs;
use crate::plan::Cookbook;

/// One warning for each of the user's own files among `inputs` that names the macro.
pub(crate) fn old_macro_warnings(inputs: &Inputs, cookbook: &Cookbook<'_>) -> Vec<String> {
    let warning = |file: &super::files::File| {
        // A portable path starts with the name of a root if the file is the package's or a build script's.
        let is_own = file.portable.starts_with('<')
            && !file.path.starts_with(cookbook.own_headers)
            && !cookbook.toolchain.holds(&file.path);
        let name = is_own.then(|| file.names_with("__AMDGCN_WAVEFRONT_SIZE"))?.first()?.clone();
        let place = format!("{}:{}", cookbook.roots.shown_text(&file.portable), name.line);
        Some(format!("{place}: newer compilers do not define {}; use HIPBUILD_WAVE_SIZE", name.text))
    };
    inputs.files.iter().filter_map(|file| warning(file)).collect()
}
