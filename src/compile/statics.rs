//! Mending relocatable code in which clang gave one `static` device variable two names.
//!
//! Clang renames such a variable when it sees host code use it. Device code above that use keeps the old name, which
//! nothing defines. An alias at link time would not do: the optimiser takes two names for two variables.

use super::diagnostics;
use super::engine::{Engine, Failure};
use super::job::Job;
use super::text::{find_all, is_name_byte};
use crate::error::Result;
use crate::sys::fs;

const SUFFIX: &str = ".static.";

/// Whether bitcode has a renamed variable.
pub(super) fn has_renamed(bitcode: &[u8]) -> bool {
    !find_all(bitcode, SUFFIX).is_empty()
}

/// The bitcode of a job, with the names made one before it is optimised.
pub(super) fn mended(engine: &Engine<'_>, job: &Job<'_>) -> Result<Vec<u8>> {
    let more = ["-S", "-Xclang", "-disable-llvm-passes", &fs::text(&job.source.path)].map(String::from);
    let product = engine.produce(&job.recipe, &[&job.args[..], &more].concat(), None)?;
    let product = product.map_err(|failure| diagnostics::error_of(job, &failure, None))?;
    let (input, output) = (engine.runner.temporary("ll"), engine.runner.temporary("bc"));
    fs::write(input.path(), with_one_name(&String::from_utf8_lossy(&product.bytes)).as_bytes())?;

    let level = job.cookbook.group.settings.opt_flag();
    let chip = format!("-mcpu={}", job.shown_target());
    let version = format!("-mcode-object-version={}", job.recipe.code_object_version);
    let (from, to) = (fs::text(input.path()), fs::text(output.path()));
    let args =
        ["--target=amdgcn-amd-amdhsa", &chip, &version, &level, "-nogpulib", "-c", "-emit-llvm", &from, "-o", &to];
    let command = job.recipe.toolchain.command(args.map(String::from));
    let finished = engine.runner.run(&command)?;
    if !finished.status.success() {
        let what = format!("compile {} for {}", job.shown_source(), job.shown_target());
        let note = "help: take `static` off the device variables that host code uses";
        return Err(diagnostics::error_in(&what, &Failure { command, finished }, Some(note.into())));
    }
    fs::read(output.path())
}

/// LLVM assembly in which each variable that has both names has the new one alone.
fn with_one_name(assembly: &str) -> String {
    let globals = assembly.lines().filter(|line| line.starts_with('@')).filter_map(|line| line.split(' ').next());
    let mut text = assembly.to_owned();
    for new in globals {
        let Some((old, _)) = new.split_once(SUFFIX).filter(|it| it.1.bytes().all(|byte| byte.is_ascii_hexdigit()))
        else {
            continue;
        };
        let Some(start) = text.find(&format!("\n{old} = external ")) else { continue };
        let end = text[start + 1..].find('\n').map_or(text.len(), |length| start + 1 + length);
        text.replace_range(start..end, "");
        let mut parts = text.split(old);
        let mut renamed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let goes_on = part.bytes().next().is_some_and(|byte| is_name_byte(byte) || b".$".contains(&byte));
            renamed.extend([if goes_on { old } else { new }, part]);
        }
        text = renamed;
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_old_name_changes() {
        let before =
            "\n@a = external global i32\n@a.static.1f = global i32 5\n@ab = global ptr @a\nload @a.static.1f, @ab";
        let after = "\n@a.static.1f = global i32 5\n@ab = global ptr @a.static.1f\nload @a.static.1f, @ab";
        assert_eq!(super::with_one_name(before), after);
    }
}
