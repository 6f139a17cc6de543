//! Relocatable device code: one link for each image of a library, and one object that holds their bundle.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use super::engine::{Engine, Event, Failure};
use super::images::Settled;
use super::job::{Built, Job};
use super::readback::Code;
use super::{diagnostics, statics};
use crate::bundle::undefined_symbols;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Cookbook, Image, Recipe};
use crate::sys::fs::{self, Temporary};
use crate::sys::{Command, Digest, map_in_parallel};
use crate::toolchain::Compiler;

/// Links the bitcode of all sources of a group, image by image.
pub(crate) fn link_images(engine: &Engine<'_>, cookbook: &Cookbook<'_>, sources: &[Settled]) -> Result<Vec<Code>> {
    let images: Vec<_> = sources.iter().take(1).flat_map(|first| first.images.iter().enumerate()).collect();
    let link = |&(number, image): &(usize, &Image)| {
        let parts: Vec<_> = sources.iter().filter_map(|it| it.images.get(number).zip(it.built.get(number))).collect();
        link(engine, cookbook, image, &parts).map_err(|error| engine.runner.abort(error))
    };
    map_in_parallel(engine.runner.workers(), &images, link).into_iter().collect()
}

/// `parts` has the image and the bitcode of each source.
fn link(engine: &Engine<'_>, cookbook: &Cookbook<'_>, image: &Image, parts: &[(&Image, &Built)]) -> Result<Code> {
    let (name, recipe) = (format!("the library `{}`", cookbook.group.name), cookbook.link(image));
    let (sources, target) = (&cookbook.group.sources, image.target.to_string());
    let key = recipe.id.with(Digest::of_all(parts.iter().map(|part| &part.1.bytes)));
    let bytes = cached_or_made(engine, key, &name, &target, |folder| {
        let files: Vec<_> = sources.iter().map(|source| format!("./{}.bc", source.name)).collect();
        for (file, (_, built)) in files.iter().zip(parts) {
            fs::write(&folder.join(file), &built.bytes)?;
        }
        let command = link_command(engine, &recipe, &sources[0].path, &files)?;
        let outcome = run_in(engine, folder, command.clone())?;
        if !outcome.as_ref().is_err_and(|failure| failure.finished.stderr.contains("undefined")) {
            return Ok(outcome);
        }
        for ((source, file), (image, built)) in sources.iter().zip(&files).zip(parts) {
            if statics::has_renamed(&built.bytes) {
                fs::write(&folder.join(file), &statics::mended(engine, &Job::device(cookbook, source, image))?)?;
            }
        }
        run_in(engine, folder, command)
    })?;
    Code::read(&name, image, recipe.code_object_version, bytes)
}

/// The driver knows the linker's options for a recipe. It links bitcode only as part of a whole program, so we take its
/// command for one source, and give it all of our files.
fn link_command(engine: &Engine<'_>, recipe: &Recipe<'_>, source: &Path, files: &[String]) -> Result<Command> {
    let asked = recipe.command(["-###", "-c", &fs::text(source), "-o", "output"]);
    let words = Compiler::link_command_in(&engine.runner.run(&asked)?.stderr).ok_or_else(|| {
        let (compiler, asked) = (&recipe.toolchain.compiler, diagnostics::to_reproduce(&asked));
        Error::new(ErrorKind::Toolchain, format!("{compiler} does not say how it links device code\n{asked}"))
    })?;
    let is_input = |word: &String| Path::new(word).starts_with(engine.runner.scratch());
    let args = words[1..].iter().flat_map(|word| if is_input(word) { files.to_vec() } else { vec![word.clone()] });
    Ok(Command { program: words[0].clone().into(), ..recipe.toolchain.command(args) })
}

/// The object that gives the host objects of a group their bundle, and one handle to it that they all share.
pub(crate) fn embed(
    engine: &Engine<'_>,
    cookbook: &Cookbook<'_>,
    bundle: &[u8],
    hosts: &[&Built],
) -> Result<Arc<[u8]>> {
    let name = format!("the library `{}`", cookbook.group.name);
    let wanted: BTreeSet<_> = hosts.iter().flat_map(|host| undefined_symbols(&host.bytes)).collect();
    let registers = |host: &&Built| crate::bundle::registered_names(&host.bytes).is_ok_and(|names| !names.is_empty());
    if hosts.iter().any(registers) && !wanted.iter().any(|symbol| symbol.starts_with("__hip_fatbin")) {
        let problem = format!(
            "{name}: {} leaves the registration of relocatable device code to its own linker, which rustc does not run\n\
             help: take --offload-new-driver out of the flags, use a compiler that honours --no-offload-new-driver, \
             or build without `rdc`",
            cookbook.toolchain.compiler
        );
        return Err(Error::new(ErrorKind::Toolchain, problem));
    }

    let is_elf = !cookbook.config.is_for_windows();
    let labels = |prefix: &str| {
        wanted.iter().filter(|symbol| symbol.starts_with(prefix)).fold(String::new(), |mut text, symbol| {
            let hidden = if is_elf { format!(".hidden {symbol}\n") } else { String::new() };
            let _ = write!(text, ".globl {symbol}\n{hidden}{symbol}:\n");
            text
        })
    };
    let (section, ending) =
        if is_elf { ("\"a\",%progbits", ".section .note.GNU-stack,\"\",%progbits\n") } else { ("\"dr\"", "") };
    let assembly = format!(
        ".section .hip_fatbin,{section}\n.p2align 12\n{}.incbin \"bundle\"\n.bss\n.p2align 3\n{}.zero 8\n{ending}",
        labels("__hip_fatbin"),
        labels("__hip_gpubin_handle"),
    );
    let args: Vec<_> =
        cookbook.target_flag().into_iter().chain(["-c", "bundle.s", "-o", "output"].map(String::from)).collect();
    let key = cookbook.toolchain.id.with(Digest::of_all(&args)).with(&assembly).with(Digest::of(bundle));
    cached_or_made(engine, key, &name, "host", |folder| {
        fs::write(&folder.join("bundle"), bundle)?;
        fs::write(&folder.join("bundle.s"), assembly.as_bytes())?;
        run_in(engine, folder, cookbook.toolchain.command(&args))
    })
}

fn run_in(engine: &Engine<'_>, folder: &Path, command: Command) -> Result<Result<(), Failure>> {
    let command = Command { folder: Some(folder.to_owned()), ..command };
    let finished = engine.runner.run(&command)?;
    Ok(if finished.status.success() { Ok(()) } else { Err(Failure { command, finished }) })
}

/// The cached result under `key`, or else the file `output` that `make` leaves in a new folder.
fn cached_or_made(
    engine: &Engine<'_>,
    key: Digest,
    name: &str,
    target: &str,
    make: impl FnOnce(&Path) -> Result<Result<(), Failure>>,
) -> Result<Arc<[u8]>> {
    let cached = engine.shared.store.get(key).and_then(|fields| fields.into_iter().next());
    (engine.observer)(Event::Queued { cached: usize::from(cached.is_some()), jobs: usize::from(cached.is_none()) });
    if let Some(bytes) = cached {
        return Ok(bytes.into());
    }
    (engine.observer)(Event::Started { source: name, target, why: "its device code has not been linked before" });
    let folder = Temporary::folder_in(engine.runner.scratch())?;
    if let Err(mut failure) = make(folder.path())? {
        failure.command.folder = Some(engine.runner.keep(folder.path()));
        let help = "help: define it in one of the library's own sources: device code is not linked across libraries";
        let help = failure.finished.stderr.contains("undefined").then(|| help.into());
        return Err(diagnostics::error_in(&format!("link {name} for {target}"), &failure, help));
    }
    let bytes = fs::read(&folder.path().join("output"))?;
    engine.keep(engine.shared.store.put(key, [&bytes]));
    (engine.observer)(Event::Finished);
    Ok(bytes.into())
}
