//! `CXXFLAGS`, which a library's host code gets as any other C++ code of the program does.

use std::path::Path;

use super::flag::GivenBy;
use super::kind::FlagKind;
use super::user_flags::UserFlags;
use crate::config::host::Host;
use crate::config::problems::Problems;
use crate::config::value::{Given, Origin};
use crate::sys::Env;

/// Reads the variable in all of `cc`'s spellings for `host`, and splits it as `cc` does.
pub(crate) fn read(host: &Host, root: &Path, env: &Env, problems: &mut Problems) -> UserFlags {
    let mut arguments = Vec::new();
    if host.is_msvc() {
        arguments.push(Given {
            value: msvc_runtime_flag(env).to_owned(),
            origin: Origin::Place(format!("the C runtime of {host}")),
        });
    }
    for (name, value) in env.for_target("CXXFLAGS", host.triple()) {
        let origin = Origin::Place(format!("the environment variable {name}"));
        let Some(words) = split(&value, env) else {
            let cause = format!("a quote is not closed in `{value}`");
            problems.add(&origin, &cause, "close it");
            continue;
        };
        for word in words {
            let value = if host.is_msvc() {
                in_clangs_spelling(word)
            } else {
                word
            };
            arguments.push(Given {
                value,
                origin: origin.clone(),
            });
        }
    }
    let flags = UserFlags::parse(arguments, GivenBy::Cxxflags, root, problems);
    // Only libraries get `CXXFLAGS`.
    let is_library = true;
    flags.check(is_library, problems);
    flags
}

/// Takes out the flags that are meant for other code and would break a library, and returns a
/// warning for each.
pub(crate) fn remove_foreign(cxxflags: &mut UserFlags) -> Vec<String> {
    let mut warnings = Vec::new();
    for flag in std::mem::take(&mut cxxflags.flags) {
        let reason = match flag.kind {
            FlagKind::LinkTime => "rustc links it, and needs machine code",
            FlagKind::ChoosesTarget => "only `targets` chooses its GPUs",
            _ => {
                cxxflags.flags.push(flag);
                continue;
            }
        };
        warnings.push(format!(
            "`{flag}` in {} is not used for a HIP library: {reason}",
            flag.origin
        ));
    }
    warnings
}

/// The flag that chooses the C runtime that rustc links: the static one or the DLL.
fn msvc_runtime_flag(env: &Env) -> &'static str {
    let features = env
        .unwatched("CARGO_CFG_TARGET_FEATURE")
        .unwrap_or_default();
    if features.contains("crt-static") {
        "-fms-runtime-lib=static"
    } else {
        "-fms-runtime-lib=dll"
    }
}

/// Splits the variable's value into words. Returns `None` if a quote is not closed.
///
/// Quotes and backslashes are ordinary characters, unless `CC_SHELL_ESCAPED_FLAGS` is on.
fn split(value: &str, env: &Env) -> Option<Vec<String>> {
    match env.get("CC_SHELL_ESCAPED_FLAGS").as_deref() {
        None | Some("0" | "false" | "no") => {
            Some(value.split_ascii_whitespace().map(str::to_owned).collect())
        }
        Some(_) => shlex::split(value),
    }
}

/// Translates a flag of `cl`, for which the variable is written on MSVC, if clang has one with
/// exactly the same meaning.
fn in_clangs_spelling(word: String) -> String {
    if word == "/EHsc" || word == "-EHsc" {
        return "-fexceptions".to_owned();
    }
    if word.starts_with("/D") || word.starts_with("/U") || word.starts_with("/I") {
        return word.replacen('/', "-", 1);
    }
    word
}
