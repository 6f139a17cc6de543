//! Making and keeping one precompiled header.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::diagnostics;
use super::engine::{Engine, for_frontend};
use super::hazards::has_hazard;
use super::inputs::Inputs;
use super::prefix::Include;
use crate::error::Result;
use crate::plan::Recipe;
use crate::sys::{Digest, fs};

/// A precompiled header that is ready for use.
#[derive(Debug)]
pub(super) struct Precompiled {
    path: PathBuf,
    /// The header itself, then the files that clang wants to find beside it.
    files: Vec<Digest>,
    pub(super) inputs: Arc<Inputs>,
    /// Whether a compile with it had to be repeated for a warning that leads through it.
    pub(super) has_warned: AtomicBool,
}

impl Precompiled {
    /// The arguments with which clang's front end uses it.
    pub(super) fn args(&self) -> [String; 2] {
        ["-include-pch".into(), fs::text(&self.path)]
    }
}

/// What is known of a precompiled header.
pub(super) enum Kept {
    Ready(Precompiled),
    /// It would hold a hazard; or making it gives a warning, which would not be seen where a plain compile has it.
    Unusable,
    Unknown,
}

/// A precompiled header that can be looked up or made.
pub(super) struct Wanted<'a> {
    pub(super) engine: &'a Engine<'a>,
    pub(super) recipe: &'a Recipe<'a>,
    /// All headers from the start of a source, the parent's too.
    pub(super) headers: &'a [Include],
    pub(super) parent: Option<&'a Precompiled>,
}

impl Wanted<'_> {
    pub(super) fn kept(&self) -> Kept {
        let Ok(hit) = self.engine.local.get(self.key(), &self.recipe.search_path, &self.engine.tracker) else {
            return Kept::Unknown;
        };
        match hit.fields.iter().filter_map(|field| Digest::from_bytes(field)).collect::<Vec<_>>() {
            files if files.is_empty() => Kept::Unusable,
            files => self.open(files, hit.inputs).map_or(Kept::Unknown, Kept::Ready),
        }
    }

    /// Precompiles the headers. There is no result if anything about it fails or warns.
    pub(super) fn make(&self) -> Result<Option<Precompiled>> {
        // Instantiating templates early halves a compile. Another library's template may mean something else by the
        // end of a source, so that is done for the language's and HIP's headers only.
        let is_known = self.headers.iter().all(Include::is_known) && !self.recipe.forces_includes();
        self.make_from(&self.includes(), self.parent, is_known.then_some("-fpch-instantiate-templates").as_slice())
    }

    /// Makes the same header out of another recipe's, given the directives that turn that one's macros into ours.
    pub(super) fn adapt(&self, other: &Precompiled, directives: &str) -> Result<Option<Precompiled>> {
        // Clang holds only the last header of a chain against a command line, and this will be that one.
        self.make_from(directives, Some(other), &["-fno-validate-pch", "-w"])
    }

    fn make_from(&self, text: &str, base: Option<&Precompiled>, flags: &[&str]) -> Result<Option<Precompiled>> {
        let Self { engine, recipe, .. } = self;
        let mut files: Vec<_> = base.iter().filter(|_| self.parent.is_none()).flat_map(|it| it.files.clone()).collect();
        let mut keep = |content: &[u8]| {
            let (digest, path) = engine.local.store.put_file(content).ok()?;
            files.insert(0, digest);
            Some(fs::text(&path))
        };
        let mut text = text.to_owned();
        if engine.machine.launcher.is_some() {
            // A launcher preprocesses each source, for which clang includes this header in place of the precompiled
            // one. That would cost as much as the compile, so it then gets the macros alone, the guards among them.
            let Some(header) = keep(self.includes().as_bytes()) else { return Ok(None) };
            let macros = engine.produce(recipe, &["-E".into(), "-dM".into(), "-w".into(), header], None)?.ok();
            let macros = macros.and_then(|it| keep(&[b"#pragma clang system_header\n", &it.bytes[..]].concat()));
            let Some(macros) = macros else { return Ok(None) };
            text = format!("#if __INCLUDE_LEVEL__\n#include \"{macros}\"\n#else\n{text}#endif\n");
        }
        let Some(header) = keep(text.as_bytes()) else { return Ok(None) };
        let frontend = for_frontend(["-emit-pch", "-fno-pch-timestamp"].iter().chain(flags).map(|it| (*it).to_owned()));
        let args: Vec<_> =
            ["-cuid=0", "-S", "-emit-llvm", &header].map(String::from).into_iter().chain(frontend).collect();
        let Ok(product) = engine.produce(recipe, &args, base)? else { return Ok(None) };
        if !diagnostics::is_silent(&product.stderr) || has_hazard(&product.inputs, recipe) {
            files.clear();
        } else if keep(&product.bytes).is_none() {
            return Ok(None);
        }
        let fields: Vec<&[u8]> = files.iter().map(AsRef::as_ref).collect();
        engine.keep(engine.local.put(self.key(), &product.inputs, &fields, &engine.tracker));
        Ok(self.open(files, product.inputs))
    }

    fn includes(&self) -> String {
        self.headers.iter().fold(String::new(), |text, include| text + "#include " + &include.operand + "\n")
    }

    /// A precompiled header holds absolute paths, so its key does too.
    fn key(&self) -> Digest {
        let key = self.recipe.id.with(Digest::of_all(&self.recipe.args.real)).with(self.includes());
        key.with([u8::from(self.engine.machine.launcher.is_some())])
            .with(Digest::of_all(self.parent.map(|it| it.files[0])))
    }

    fn open(&self, files: Vec<Digest>, inputs: Arc<Inputs>) -> Option<Precompiled> {
        let paths = files.iter().map(|digest| self.engine.local.store.get_file(*digest)).collect::<Option<Vec<_>>>()?;
        Some(Precompiled { path: paths.into_iter().next()?, files, inputs, has_warned: AtomicBool::new(false) })
    }
}
