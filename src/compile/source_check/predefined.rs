//! Asking the compiler which macros and builtins differ between a generic and members that have
//! more instructions.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::sync::Arc;

use super::generic_job::GenericJob;
use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, errors};
use crate::error::Result;
use crate::sys::{Digest, fs};
use crate::target::Processor;

const FLAGS: [&str; 8] = [
    "-x",
    "hip",
    "--cuda-device-only",
    "-nogpuinc",
    "-nogpulib",
    "-mcode-object-version=6",
    "-E",
    "-dM",
];

/// The predefined macros, other than those that name the chip, and those of `builtins` that differ
/// in the family.
pub(super) fn differing_names(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    builtins: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let mut question = String::new();
    for builtin in builtins {
        let _ = writeln!(
            question,
            "#if __has_builtin({builtin})\n#define {builtin}\n#endif"
        );
    }
    let of_generic = macros(context, generic_job, generic_job.generic, &question)?;
    let of_generic: BTreeSet<_> = of_generic.lines().collect();
    let mut differing = BTreeSet::new();
    for member in &generic_job.members {
        let of_member = macros(context, generic_job, member, &question)?;
        let of_member = of_member.lines().collect();
        for line in of_generic.symmetric_difference(&of_member) {
            let Some(name) = line.split([' ', '(']).nth(1) else {
                continue;
            };
            if !name.contains("gfx") && !name.starts_with("__amdgcn_") {
                differing.insert(name.to_owned());
            }
        }
    }
    Ok(differing)
}

/// The `#define` lines of all macros at the end of `question`.
fn macros(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    processor: &Processor,
    question: &str,
) -> Result<Arc<str>> {
    let (toolchain, name) = (generic_job.job.recipe.toolchain, processor.name());
    context.predefined.get(
        &toolchain
            .id
            .with(name)
            .with(Digest::of(question.as_bytes())),
        || {
            let source = context.runner.temporary("hip");
            fs::write(source.path(), question.as_bytes())?;
            let more = [format!("--offload-arch={name}"), fs::text(source.path())];
            let command = toolchain.command(FLAGS.into_iter().map(String::from).chain(more));
            let finished = context.runner.run(&command)?;
            // An empty answer would say that nothing differs.
            if !finished.status.success() || !finished.stdout.contains("#define __AMDGCN__ ") {
                let what = format!("ask the compiler for the macros of {name}");
                return Err(errors::of_program(
                    &what,
                    &FailedRun { command, finished },
                    Hint::NONE,
                ));
            }
            Ok(finished.stdout.into())
        },
    )
}
