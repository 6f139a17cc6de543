//! Relocatable device code: one link for each image of a library, and one object that holds their bundle.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use super::diagnostics;
use super::engine::{Engine, Event, Failure};
use super::images::Settled;
use super::job::Built;
use super::readback::Code;
use crate::bundle::undefined_symbols;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Cookbook, Image};
use crate::sys::fs::{self, Temporary};
use crate::sys::{Command, Digest, map_in_parallel};
use crate::toolchain::Compiler;

/// Links the bitcode of all sources of a group, image by image.
pub(crate) fn link_images(engine: &Engine<'_>, cookbook: &Cookbook<'_>, sources: &[Settled]) -> Result<Vec<Code>> {
    let images: Vec<_> = sources.iter().take(1).flat_map(|first| first.images.iter().enumerate()).collect();
    let link = |&(number, image): &(usize, &Image)| {
        let parts: Vec<_> = sources.iter().filter_map(|source| source.built.get(number)).collect();
        link(engine, cookbook, image, &parts).map_err(|error| engine.runner.abort(error))
    };
    map_in_parallel(engine.runner.workers(), &images, link).into_iter().collect()
}

fn link(engine: &Engine<'_>, cookbook: &Cookbook<'_>, image: &Image, parts: &[&Built]) -> Result<Code> {
    let (name, recipe) = (format!("the library `{}`", cookbook.group.name), cookbook.link(image));
    let key = recipe.id.with(Digest::of_all(parts.iter().map(|part| &part.bytes)));
    let bytes = cached_or_made(engine, key, &name, &image.target.to_string(), |folder| {
        // The driver knows the linker's options for these flags. It links bitcode only as part of a whole program,
        // so we take its command for one source, and give it all of ours.
        let asked = recipe.command(["-###", "-c", &fs::text(&cookbook.group.sources[0].path), "-o", "output"]);
        let words = Compiler::link_command_in(&engine.runner.run(&asked)?.stderr).ok_or_else(|| {
            let problem = format!(
                "{} does not say how it links device code\n{}",
                recipe.toolchain.compiler,
                diagnostics::to_reproduce(&asked)
            );
            Error::new(ErrorKind::Toolchain, problem)
        })?;
        let names: Vec<_> = cookbook.group.sources.iter().map(|source| format!("./{}.bc", source.name)).collect();
        for (name, part) in names.iter().zip(parts) {
            fs::write(&folder.join(name), &part.bytes)?;
        }
        let is_input = |word: &String| Path::new(word).starts_with(engine.runner.scratch());
        let args = words[1..].iter().flat_map(|word| if is_input(word) { names.clone() } else { vec![word.clone()] });
        Ok(Command { program: words[0].clone().into(), ..recipe.toolchain.command(args) })
    })?;
    Code::read(&name, image, recipe.code_object_version, bytes)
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
        Ok(cookbook.toolchain.command(&args))
    })
}

/// The cached result under `key`, or else the file `output` of the command that `prepare` sets up in a new folder.
fn cached_or_made(
    engine: &Engine<'_>,
    key: Digest,
    name: &str,
    target: &str,
    prepare: impl FnOnce(&Path) -> Result<Command>,
) -> Result<Arc<[u8]>> {
    let cached = engine.shared.store.get(key).and_then(|fields| fields.into_iter().next());
    (engine.observer)(Event::Queued { cached: usize::from(cached.is_some()), jobs: usize::from(cached.is_none()) });
    if let Some(bytes) = cached {
        return Ok(bytes.into());
    }
    (engine.observer)(Event::Started { source: name, target, why: "its device code has not been linked before" });
    let folder = Temporary::folder_in(engine.runner.scratch())?;
    let command = Command { folder: Some(folder.path().to_owned()), ..prepare(folder.path())? };
    let finished = engine.runner.run(&command)?;
    if !finished.status.success() {
        let command = Command { folder: Some(engine.runner.keep(folder.path())), ..command };
        return Err(diagnostics::error_in(&format!("link {name} for {target}"), &Failure { command, finished }, None));
    }
    let bytes = fs::read(&folder.path().join("output"))?;
    engine.keep(engine.shared.store.put(key, [&bytes]));
    (engine.observer)(Event::Finished);
    Ok(bytes.into())
}
