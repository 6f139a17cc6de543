//! Asking the compiler which macros and builtins differ between a generic and members that have
//! more instructions.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::sync::Arc;

use super::generic_job::GenericJob;
use crate::compile::context::Context;
use crate::compile::job::{FailedRun, Hint, errors};
use crate::cxx::macros::MacroTable;
use crate::error::Result;
use crate::sys::{Digest, fs};
use crate::target::Processor;
use crate::toolchain::{NO_OTHER_TARGETS, Toolchain};

/// These print the macros of a device compile without any header.
const FLAGS: [&str; 9] = [
    "-x",
    "hip",
    "--cuda-device-only",
    "-nogpuinc",
    "-nogpulib",
    NO_OTHER_TARGETS,
    "-mcode-object-version=6",
    "-E",
    "-dM",
];

/// The names that differ between the generic and a member: predefined macros, and those of
/// `builtins` that only some have.
///
/// The macros that name the chip always differ, and are left out.
pub(super) fn differing_names(
    context: &Context<'_>,
    generic_job: &GenericJob<'_>,
    builtins: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    // This source turns each builtin that exists into a macro, so that one comparison finds both
    // kinds.
    let mut question = String::new();
    for builtin in builtins {
        let _ = writeln!(
            question,
            "#if __has_builtin({builtin})\n#define {builtin}\n#endif"
        );
    }
    let toolchain = generic_job.job.recipe.toolchain;
    let of_generic = macros_for(context, toolchain, generic_job.generic, &question)?;
    let mut names = BTreeSet::new();
    for member in &generic_job.members {
        let of_member = macros_for(context, toolchain, member, &question)?;
        names.extend(of_generic.differing_names(&of_member));
    }
    names.retain(|name| !name.contains("gfx") && !name.starts_with("__amdgcn_"));
    Ok(names)
}

/// The macros at the end of the source `question`. The compiler is asked once in a build.
fn macros_for(
    context: &Context<'_>,
    toolchain: &Toolchain,
    processor: &Processor,
    question: &str,
) -> Result<Arc<MacroTable>> {
    let key = toolchain
        .id
        .with(processor.name())
        .with(Digest::of(question.as_bytes()));
    context.predefined.get(&key, || {
        ask_compiler(context, toolchain, processor.name(), question).map(Arc::new)
    })
}

fn ask_compiler(
    context: &Context<'_>,
    toolchain: &Toolchain,
    processor: &str,
    question: &str,
) -> Result<MacroTable> {
    let source = context.runner.temporary("hip");
    fs::write(source.path(), question.as_bytes())?;
    let mut command = toolchain.command(FLAGS);
    command.args.extend([
        format!("--offload-arch={processor}"),
        fs::text(source.path()),
    ]);
    let finished = context.runner.run(&command)?;
    let macros = MacroTable::parse(&finished.stdout);
    // An empty answer would say that nothing differs, so a macro that is always there must be in
    // it.
    if !finished.status.success() || macros.definition("__AMDGCN__").is_none() {
        let what = format!("ask the compiler for the macros of {processor}");
        return Err(errors::of_program(
            &what,
            &FailedRun::new(command, finished),
            Hint::NONE,
        ));
    }
    Ok(macros)
}
