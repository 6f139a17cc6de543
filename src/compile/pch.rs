//! Making one precompiled header.

use std::path::PathBuf;
use std::sync::Arc;

use super::diagnostics;
use super::engine::Engine;
use super::inputs::Inputs;
use super::prefix::Include;
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Digest, fs};

/// A precompiled header that is ready for use.
#[derive(Debug)]
pub(super) struct Precompiled {
    path: PathBuf,
    digest: Digest,
    pub(super) inputs: Arc<Inputs>,
}

impl Precompiled {
    /// The arguments with which clang's front end uses it.
    pub(super) fn args(&self) -> [String; 2] {
        ["-include-pch".into(), fs::text(&self.path)]
    }
}

/// The precompiled form of `headers`, which goes on from `parent`: a kept one, or if it `is_worth_making` a new one.
/// There is none if anything about it fails or warns.
pub(super) fn make(
    engine: &Engine<'_>,
    recipe: &Recipe<'_>,
    headers: &[Include],
    parent: Option<&Precompiled>,
    is_worth_making: bool,
) -> Result<Option<Precompiled>> {
    let store = engine.local.store;
    let includes = headers.iter().fold(String::new(), |text, it| text + "#include " + &it.operand + "\n");
    let is_launched = engine.machine.launcher.is_some();
    // A precompiled header holds absolute paths, so its key does too.
    let key = recipe.id.with(Digest::of_all(&recipe.args.real)).with(&includes).with([u8::from(is_launched)]);
    let key = key.with(Digest::of_all(parent.map(|parent| parent.digest)));
    // The first file is the precompiled header. Clang wants those that it was made from to be there too.
    let open = |files: &[Digest], inputs| {
        let paths = files.iter().map(|digest| store.get_file(*digest)).collect::<Option<Vec<_>>>()?;
        Some(Precompiled { path: paths.into_iter().next()?, digest: files[0], inputs })
    };
    if let Ok(hit) = engine.local.get(key, &recipe.search_path, &engine.tracker) {
        let files: Vec<_> = hit.fields.iter().filter_map(|field| Digest::from_bytes(field)).collect();
        let pch = open(&files, hit.inputs);
        if pch.is_some() || files.is_empty() {
            return Ok(pch);
        }
    }
    if !is_worth_making {
        return Ok(None);
    }

    let mut files = Vec::new();
    let mut keep = |content: &[u8]| {
        let (digest, path) = store.put_file(content).ok()?;
        files.insert(0, digest);
        Some(fs::text(&path))
    };
    let Some(mut header) = keep(includes.as_bytes()) else { return Ok(None) };
    if is_launched {
        // A launcher preprocesses each source, for which clang includes this header in place of the precompiled one.
        // That would cost as much as the compile, so it then gets the macros alone, with the guards among them.
        let macros = engine.produce(recipe, &["-E".into(), "-dM".into(), "-w".into(), header], None)?.ok();
        let macros = macros.and_then(|it| keep(&[b"#pragma clang system_header\n", &it.bytes[..]].concat()));
        let either =
            macros.map(|path| format!("#if __INCLUDE_LEVEL__\n#include \"{path}\"\n#else\n{includes}#endif\n"));
        let Some(either) = either.and_then(|text| keep(text.as_bytes())) else { return Ok(None) };
        header = either;
    }
    let mut args = vec!["-cuid=0", "-S", "-emit-llvm", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"];
    // Instantiating templates early halves a compile. A project's template may mean something else by the end of a
    // source, so that is done for system headers only.
    if headers.iter().all(|include| include.is_system) {
        args.extend(["-Xclang", "-fpch-instantiate-templates"]);
    }
    let args: Vec<_> = args.into_iter().map(String::from).chain([header]).collect();
    let Ok(product) = engine.produce(recipe, &args, parent)? else { return Ok(None) };
    // A warning would be seen once, here, and not where a plain compile has it. That is remembered as no file at all.
    if !diagnostics::is_silent(&product.stderr) {
        files.clear();
    } else if keep(&product.bytes).is_none() {
        return Ok(None);
    }
    let fields: Vec<&[u8]> = files.iter().map(AsRef::as_ref).collect();
    engine.keep(engine.local.put(key, &product.inputs, &fields, &engine.tracker));
    Ok(open(&files, product.inputs))
}
