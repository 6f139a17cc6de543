//! Fixing relocatable code in which clang gave one `static` device variable two names.
//!
//! Clang renames such a variable when it sees host code use it. Device code above that use keeps
//! the old name, which nothing defines. An alias at link time would not do, since the optimiser
//! takes two names for two variables.

use std::path::Path;

use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, Invocation, Job, errors, separate_fatal};
use crate::cxx::{find_all, is_name_byte};
use crate::error::Result;
use crate::sys::fs;
use crate::toolchain::commands_in;

const HELP: &str = "take `static` off the device variables that host code uses";

/// What clang puts between the old name and a hash.
const SUFFIX: &str = ".static.";

/// Whether bitcode has a renamed variable.
pub(super) fn has_renamed(bitcode: &[u8]) -> bool {
    !find_all(bitcode, SUFFIX).is_empty()
}

/// Compiles a job again to unoptimised LLVM assembly, gives each variable one name there, and
/// optimises that.
pub(super) fn fixed_bitcode(context: &Context<'_>, job: &Job<'_>) -> Result<Vec<u8>> {
    let arguments = [
        &job.arguments[..],
        &["-S", "-Xclang", "-disable-llvm-passes"].map(String::from),
    ]
    .concat();
    let unoptimised = separate_fatal(Invocation::new(context, &job.recipe, &arguments).run())?;
    let unoptimised = unoptimised.map_err(|failure| errors::of_job(job, &failure, Hint::NONE))?;
    let input = context.runner.temporary("ll");
    let output = context.runner.temporary("bc");
    fs::write(
        input.path(),
        with_one_name(&String::from_utf8_lossy(&unoptimised.bytes)).as_bytes(),
    )?;

    // The front end's own command for the job has all that the user's flags mean to the optimiser.
    let mut command = job.recipe.command(&job.arguments);
    command
        .args
        .extend(["-###".into(), "-o".into(), fs::text(output.path())]);
    let mut finished = context.runner.run(&command)?;
    if let Some([program, options @ .., language_flag, _, _]) =
        commands_in(&finished.stderr).last().map(Vec::as_slice)
        && language_flag == "-x"
    {
        let from_assembly = ["-x".into(), "ir".into(), fs::text(input.path())];
        command = job
            .recipe
            .program(Path::new(program), [options, &from_assembly].concat());
        finished = context.runner.run(&command)?;
        if finished.status.success() {
            return fs::read(output.path());
        }
    }
    Err(errors::of_program(
        &format!("compile {job}"),
        &FailedRun::new(command, finished),
        Hint::help(HELP),
    ))
}

/// LLVM assembly in which each variable that had both names has only the new one.
fn with_one_name(assembly: &str) -> String {
    let mut text = assembly.to_owned();
    for line in assembly.lines().filter(|line| line.starts_with('@')) {
        let new = line.split(' ').next().unwrap_or_default();
        if let Some((old, hash)) = new.split_once(SUFFIX)
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && remove_declaration(&mut text, old)
        {
            text = with_name_replaced(&text, old, new);
        }
    }
    text
}

/// Removes the line that declares a variable as external, and returns whether there was one.
fn remove_declaration(text: &mut String, name: &str) -> bool {
    let Some(start) = text.find(&format!("\n{name} = external ")) else {
        return false;
    };
    let end = match text[start + 1..].find('\n') {
        Some(length) => start + 1 + length,
        None => text.len(),
    };
    text.replace_range(start..end, "");
    true
}

/// The text with `new` in place of `old`, except where that is only the start of a longer name.
fn with_name_replaced(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split(old);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_longer_name = piece
            .bytes()
            .next()
            .is_some_and(|byte| is_name_byte(byte) || b".$".contains(&byte));
        replaced.push_str(if is_longer_name { old } else { new });
        replaced.push_str(piece);
    }
    replaced
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_old_name_changes() {
        let before = "\n@a = external global i32\n@a.static.1f = global i32 5\n@ab = global ptr \
                      @a\nload @a.static.1f, @ab";
        let after =
            "\n@a.static.1f = global i32 5\n@ab = global ptr @a.static.1f\nload @a.static.1f, @ab";
        assert_eq!(super::with_one_name(before), after);
    }
}
