//! The object that holds the one bundle of a library with relocatable device code.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use super::link_step::{LinkStep, OUTPUT, run_in};
use crate::bundle::{registered_names, undefined_symbols};
use crate::compile::context::Context;
use crate::compile::job::{RunError, check_host_object};
use crate::compile::recipe::GroupSetup;
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::sys::{Command, Digest, fs};

/// Host objects refer to their bundle by symbols that start like this.
const BUNDLE_SYMBOL: &str = "__hip_fatbin";
/// They refer to the runtime's handle for that bundle by symbols that start like this.
const HANDLE_SYMBOL: &str = "__hip_gpubin_handle";

/// Makes the object that holds the bundle for the host objects of a group, and the one handle to it
/// that they all share.
pub(crate) fn embed_bundle(
    context: &Context<'_>,
    setup: &GroupSetup<'_>,
    bundle: &[u8],
    host_objects: &[&[u8]],
) -> Result<Arc<[u8]>> {
    let library = format!("the library `{}`", setup.group.name);
    let undefined: BTreeSet<_> = host_objects
        .iter()
        .flat_map(|object| undefined_symbols(object))
        .collect();
    let has_device_code = host_objects
        .iter()
        .any(|object| registered_names(object).is_ok_and(|names| !names.is_empty()));
    if has_device_code
        && !undefined
            .iter()
            .any(|symbol| symbol.starts_with(BUNDLE_SYMBOL))
    {
        let problem = Problem::new(format!(
            "{library}: {} leaves the registration of relocatable device code to its own linker, \
             which rustc does not run",
            setup.toolchain.compiler
        ))
        .with_help(
            "take --offload-new-driver out of the flags, use a compiler that honours \
             --no-offload-new-driver, or build without `rdc`",
        );
        return Err(Error::new(ErrorKind::Toolchain, problem));
    }

    let assembly = assembly_for(&undefined, !setup.config.is_for_windows());
    let command = setup.toolchain.command(
        setup
            .target_flag()
            .into_iter()
            .chain(["-c", "bundle.s", "-o", OUTPUT]),
    );
    let key = setup
        .toolchain
        .id
        .with(Digest::of_all(&command.args))
        .with(&assembly)
        .with(Digest::of(bundle));
    let step = LinkStep {
        context,
        library: &library,
        target: "host",
        key: Some(key),
        kept_directory: None,
    };
    let (object, _) = step.cached_or_made(
        |directory| assemble_in(context, directory, command, &assembly, bundle),
        |bytes| check_host_object(&library, &bytes).map(|()| bytes),
    )?;
    Ok(object)
}

/// Writes the bundle and the assembly that includes it into a directory, and assembles that.
fn assemble_in(
    context: &Context<'_>,
    directory: &Path,
    command: Command,
    assembly: &str,
    bundle: &[u8],
) -> Result<String, RunError> {
    fs::write(&directory.join("bundle"), bundle)?;
    fs::write(&directory.join("bundle.s"), assembly.as_bytes())?;
    run_in(context, directory, command)
}

/// The assembly that defines each symbol for the bundle, and each for the handle, among these
/// undefined ones.
fn assembly_for(symbols: &BTreeSet<String>, is_elf: bool) -> String {
    let section_flags = if is_elf { "\"a\",%progbits" } else { "\"dr\"" };
    let ending = if is_elf {
        ".section .note.GNU-stack,\"\",%progbits\n"
    } else {
        ""
    };
    format!(
        ".section .hip_fatbin,{section_flags}\n.p2align 12\n{}.incbin \"bundle\"\n.bss\n.p2align \
         3\n{}.zero 8\n{ending}",
        labels(symbols, BUNDLE_SYMBOL, is_elf),
        labels(symbols, HANDLE_SYMBOL, is_elf),
    )
}

/// A global label for each of the symbols that starts with `prefix`. All stand for the same
/// address.
fn labels(symbols: &BTreeSet<String>, prefix: &str, is_elf: bool) -> String {
    let mut text = String::new();
    for symbol in symbols.iter().filter(|symbol| symbol.starts_with(prefix)) {
        let hidden = if is_elf {
            format!(".hidden {symbol}\n")
        } else {
            String::new()
        };
        let _ = write!(text, ".globl {symbol}\n{hidden}{symbol}:\n");
    }
    text
}
