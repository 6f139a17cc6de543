//! `CXXFLAGS`, which a library's host code gets as any other C++ code of the program does.

use std::path::Path;

use super::flag::GivenBy;
use super::table::FlagKind;
use super::user_flags::UserFlags;
use crate::config::host::Host;
use crate::config::problems::Problems;
use crate::config::value::{Given, Origin};
use crate::sys::Env;

/// Reads the variable in all of `cc`'s spellings for `host`, and splits it as `cc` does.
pub(crate) fn read(host: &Host, root: &Path, env: &Env, problems: &mut Problems) -> UserFlags {
    let mut arguments = Vec::new();
    let is_msvc = host.is_msvc();
    if is_msvc {
        let origin = Origin::Place(format!("the C runtime of {host}"));
        arguments.push(Given {
            value: msvc_runtime_flag(env).to_owned(),
            origin,
        });
    }
    for (name, value) in env.for_target("CXXFLAGS", host.triple()) {
        let origin = Origin::Place(format!("the environment variable {name}"));
        let Some(words) = split(&value, env) else {
            problems.add(
                &origin,
                &format!("a quote is not closed in `{value}`"),
                "close it",
            );
            continue;
        };
        for word in words {
            let value = if is_msvc {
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
    flags.check(true, problems);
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

/// The C runtime as rustc links it.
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

/// Quotes and backslashes are ordinary letters, unless `cc`'s own switch says otherwise.
fn split(value: &str, env: &Env) -> Option<Vec<String>> {
    let switch = env.get("CC_SHELL_ESCAPED_FLAGS");
    if switch.is_some_and(|switch| !["0", "false", "no"].contains(&switch.as_str())) {
        return shlex::split(value);
    }
    Some(value.split_ascii_whitespace().map(str::to_owned).collect())
}

/// For MSVC the variable is written for `cl`. These of its flags have an exact twin in clang.
fn in_clangs_spelling(word: String) -> String {
    if word == "/EHsc" || word == "-EHsc" {
        return "-fexceptions".to_owned();
    }
    if ["/D", "/U", "/I"]
        .iter()
        .any(|start| word.starts_with(start))
    {
        return word.replacen('/', "-", 1);
    }
    word
}
