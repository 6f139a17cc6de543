//! Compiling through sccache or ccache.
//!
//! A launcher's own key misses things: device libraries, and a new header that shadows an old one. And on a hit it
//! writes no dependency file. So we find a job's inputs ourselves before it runs, by following every `#include`
//! whatever `#if` it stands under, and put their hash on the command line. A hit is then a result for exactly these
//! inputs, however the launcher hashes. A job whose inputs cannot be found that way is compiled directly.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::engine::{Engine, Product, for_frontend};
use super::files::File;
use super::inputs::Inputs;
use super::job::Job;
use super::pch::Precompiled;
use super::prefix::is_guarded;
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Command, Digest, Memo, fs};

/// The starts of the flags that we know to leave the include path as [`crate::plan::SearchPath`] reads it.
const PLAIN_FLAGS: [&str; 13] =
    ["-D", "-U", "-I", "-W", "-w", "-f", "-m", "-O", "-g", "-std=", "-isystem", "-iquote", "-idirafter"];

/// Without the first two ccache refuses precompiled headers, and without the others any file that is new.
const CCACHE_SLOPPINESS: &str = "pch_defines,time_macros,include_file_ctime,include_file_mtime";

/// The files that each file could include, by search path. Absent for a file that names one through a macro.
pub(super) type Includes = Memo<(Digest, String), Option<Arc<[Arc<File>]>>>;

/// The product of a job, if there is a launcher and it delivers one.
pub(super) fn compile(
    engine: &Engine<'_>,
    job: &Job<'_>,
    args: &[String],
    pch: Option<&Precompiled>,
) -> Result<Option<Product>> {
    // The host pass embeds a bundle that lies under a new name in each run, so it would never hit.
    let Some(launcher) = engine.machine.launcher.as_ref().filter(|_| job.image.is_some()) else { return Ok(None) };
    // The result for a file that has been edited since we hashed it must not be stored under that hash.
    let inputs = possible_inputs(engine, job, pch).filter(|inputs| engine.tracker.are_settled(inputs));
    let Some(inputs) = inputs else { return Ok(None) };
    let output = engine.runner.temporary("o");
    let mut command = Command { launcher: Some(launcher.clone()), ..job.recipe.command(args) };
    command.args.extend(for_frontend(pch.iter().flat_map(|pch| pch.args())));
    // Clang ignores this flag, and launchers hash it.
    command.args.extend([format!("-frandom-seed={}", job.key.with(inputs.id)), "-o".into(), fs::text(output.path())]);
    let settings = [("CCACHE_SLOPPINESS", CCACHE_SLOPPINESS), ("CCACHE_BASEDIR", ""), ("CCACHE_IGNOREOPTIONS", "")];
    command.env.extend(settings.map(|(name, value)| (name, Some(value.to_owned()))));

    let finished = engine.runner.run(&command).ok();
    engine.runner.check_alive()?;
    let bytes = std::fs::read(output.path()).ok().filter(|_| finished.as_ref().is_some_and(|it| it.status.success()));
    let stderr = finished.map(|finished| finished.stderr).unwrap_or_default();
    // If the source is at fault, the direct compile fails too, and no note is shown.
    if bytes.is_none() {
        let said = stderr.lines().next().unwrap_or_default();
        engine.note(format!("{} failed, so the compiler was run without it\n{said:.200}", launcher.display()));
    }
    Ok(bytes.map(|bytes| Product { bytes, inputs, stderr }))
}

/// At least all that the job reads.
fn possible_inputs(engine: &Engine<'_>, job: &Job<'_>, pch: Option<&Precompiled>) -> Option<Arc<Inputs>> {
    let (files, recipe) = (&engine.tracker.files, &job.recipe);
    if !has_plain_flags(recipe) || job.cookbook.target_flag().is_some() {
        return None;
    }
    let forced = recipe.args.real.windows(2).filter(|pair| pair[0] == "-include").map(|pair| pair[1].as_str());
    let forced = forced.chain(recipe.toolchain.hip.is_some().then_some("__clang_hip_runtime_wrapper.h"));
    let mut waiting = vec![files.at(&job.source.path)];
    waiting.extend(forced.flat_map(|name| places_of(name, &files.roots.package, recipe, engine)));

    let precompiled = pch.iter().flat_map(|pch| &pch.inputs.files);
    let mut found: BTreeMap<_, _> =
        precompiled.map(|file| (file.portable.as_str().to_owned(), (Arc::clone(file), false))).collect();
    while let Some(file) = waiting.pop() {
        // A guarded header that the precompiled one holds is not read again.
        let is_read = found.get(&file.portable).is_none_or(|(_, is_done)| !is_done && !is_guarded(&file));
        if is_read {
            waiting.extend(includes_of(&file, recipe, engine)?.iter().cloned());
        }
        found.insert(file.portable.clone(), (file, true));
    }
    let named = recipe.possible_inputs().map(|path| files.at(&path)).filter(|file| file.digest.is_some());
    Some(engine.tracker.inputs(found.into_values().map(|(file, _)| file).chain(named), &recipe.search_path))
}

fn has_plain_flags(recipe: &Recipe<'_>) -> bool {
    let flags: Vec<_> = recipe.toolchain.hipcc_flags().iter().chain(&recipe.user_args).collect();
    flags.iter().enumerate().all(|(index, flag)| {
        let is_value = !flag.starts_with(['-', '@']) || (index > 0 && flags[index - 1] == "-mllvm");
        is_value || (PLAIN_FLAGS.iter().any(|plain| flag.starts_with(plain)) && !flag.starts_with("-Wp,"))
    })
}

fn includes_of(file: &File, recipe: &Recipe<'_>, engine: &Engine<'_>) -> Option<Arc<[Arc<File>]>> {
    engine.includes.get(&(recipe.search_path.id, file.portable.clone()), || {
        let mut found = Vec::new();
        let reads = ["include", "include_next", "import", "embed"];
        for line in file.outline().iter().filter(|line| reads.contains(&line.directive.as_str())) {
            let (header, _) = super::text::HeaderName::parse(&line.operand)?;
            found.extend(places_of(&header.name, file.path.parent()?, recipe, engine));
        }
        Some(found.into())
    })
}

/// Every file of this name, in `folder` and along the path: `#include_next` can reach any of them.
fn places_of(name: &str, folder: &Path, recipe: &Recipe<'_>, engine: &Engine<'_>) -> Vec<Arc<File>> {
    let folders = [folder].into_iter().chain(recipe.search_path.all().map(AsRef::as_ref));
    folders
        .map(|folder| folder.join(name))
        .filter(|path| path.is_file())
        .map(|it| engine.tracker.files.at(&it))
        .collect()
}
