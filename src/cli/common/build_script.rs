//! Whether a package's build script may do more than the manifest says.

use std::path::{Path, PathBuf};

use super::cargo::Workspace;
use crate::config::{Config, Manifest, Request};
use crate::sys::Env;

/// The calls that build just what the manifest says, without white space.
const PLAIN_CALLS: [&str; 2] = [
    "hip_build::build()",
    "hip_build::Build::from_metadata().compile()",
];

/// The path of the package's build script, unless it is known to build only what the manifest says.
pub(crate) fn script_that_does_more(request: &Request) -> Option<PathBuf> {
    let manifest_path = Config::manifest_path(request, &Env::of_process());
    let manifest = Manifest::read(&manifest_path).ok()?;
    let path = manifest.build_script()?;
    let text = std::fs::read_to_string(&path).ok()?;
    if is_plain(&text) {
        return None;
    }
    let uses_us = text.contains("hip_build")
        || manifest.depends_on_hip_build()
        || uses_us_through_helper(&manifest, &manifest_path);
    uses_us.then_some(path)
}

/// Whether a crate that the script links may depend on this one. If Cargo cannot say, as when it is
/// offline and lacks an optional dependency, only a run of the script will tell.
fn uses_us_through_helper(manifest: &Manifest, path: &Path) -> bool {
    if manifest.dependencies("build-dependencies").is_empty() {
        return false;
    }
    let workspace = Workspace::with_dependencies(path).ok();
    workspace.is_none_or(|all| all.script_links_hip_build(path))
}

/// Whether a script is a `main` with one of the plain calls, which may depend on a `cfg`.
fn is_plain(text: &str) -> bool {
    let mut code = String::new();
    for line in text.trim_start_matches('\u{feff}').lines() {
        let line = line.split("//").next().unwrap_or_default().trim();
        let is_attribute = line.starts_with("#[cfg(") || line.starts_with("#![");
        if !(is_attribute && line.ends_with(']')) {
            code.extend(line.split_whitespace());
        }
    }
    let body = code
        .strip_prefix("fnmain(){")
        .and_then(|rest| rest.strip_suffix('}'));
    body.is_some_and(|body| PLAIN_CALLS.contains(&body.trim_end_matches(';')))
}

#[cfg(test)]
mod tests {
    use super::is_plain;

    #[test]
    fn only_a_lone_call_is_plain() {
        for (text, expected) in [
            (
                "//! Kernels.\r\n\r\nfn main() {\r\n    hip_build::build(); // all\r\n}\r\n",
                true,
            ),
            (
                "fn main() {\n#[cfg(feature = \"hip\")]\nhip_build::build();\n}",
                true,
            ),
            (
                "fn main() { hip_build::Build::from_metadata().compile() }",
                true,
            ),
            ("fn main() { generate(); hip_build::build(); }", false),
            (
                "fn main() { hip_build::Build::from_metadata().debug(true).compile(); }",
                false,
            ),
            ("mod gpu;\nfn main() { gpu::build(); }", false),
        ] {
            assert_eq!(is_plain(text), expected, "{text}");
        }
    }
}
