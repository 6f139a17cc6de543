//! Fixing relocatable code in which clang gave one `static` device variable two names.
//!
//! Clang renames such a variable when it sees host code use it. Device code above that use keeps
//! the old name, which nothing defines. An alias at link time would not do: the optimiser takes two
//! names for two variables.

use std::path::Path;

use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, Invocation, Job, errors, separate_fatal};
use crate::cxx::{find_all, is_name_byte};
use crate::error::Result;
use crate::sys::fs;
use crate::toolchain::commands_in;

const HELP: &str = "take `static` off the device variables that host code uses";

const SUFFIX: &str = ".static.";

/// Whether bitcode has a renamed variable.
pub(super) fn has_renamed(bitcode: &[u8]) -> bool {
    !find_all(bitcode, SUFFIX).is_empty()
}

/// The bitcode of a job, with the names made one before it is optimised.
pub(super) fn fixed(context: &Context<'_>, job: &Job<'_>) -> Result<Vec<u8>> {
    let arguments = [
        &job.arguments[..],
        &["-S", "-Xclang", "-disable-llvm-passes"].map(String::from),
    ]
    .concat();
    let unoptimised = separate_fatal(Invocation::new(context, &job.recipe, &arguments).run())?;
    let unoptimised = unoptimised.map_err(|failure| errors::of_job(job, &failure, Hint::NONE))?;
    let (input, output) = (
        context.runner.temporary("ll"),
        context.runner.temporary("bc"),
    );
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
        &FailedRun { command, finished },
        Hint::help(HELP),
    ))
}

/// LLVM assembly in which each variable that has both names has the new one alone.
fn with_one_name(assembly: &str) -> String {
    let globals = assembly
        .lines()
        .filter(|line| line.starts_with('@'))
        .filter_map(|line| line.split(' ').next());
    let mut text = assembly.to_owned();
    for new in globals {
        let Some((old, _)) = new
            .split_once(SUFFIX)
            .filter(|it| it.1.bytes().all(|byte| byte.is_ascii_hexdigit()))
        else {
            continue;
        };
        let Some(start) = text.find(&format!("\n{old} = external ")) else {
            continue;
        };
        let end = text[start + 1..]
            .find('\n')
            .map_or(text.len(), |length| start + 1 + length);
        text.replace_range(start..end, "");
        let mut parts = text.split(old);
        let mut renamed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let goes_on = part
                .bytes()
                .next()
                .is_some_and(|byte| is_name_byte(byte) || b".$".contains(&byte));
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
        let before = "\n@a = external global i32\n@a.static.1f = global i32 5\n@ab = global ptr \
                      @a\nload @a.static.1f, @ab";
        let after =
            "\n@a.static.1f = global i32 5\n@ab = global ptr @a.static.1f\nload @a.static.1f, @ab";
        assert_eq!(super::with_one_name(before), after);
    }
}
