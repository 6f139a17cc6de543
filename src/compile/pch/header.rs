//! Making and keeping one PCH.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::cache::Inputs;
use crate::compile::context::Context;
use crate::compile::job::{Invocation, is_silent, separate_fatal};
use crate::compile::recipe::{Recipe, for_frontend};
use crate::compile::shortcut_policy::precompilable_headers::{self, ASSERT, KnownHeader, WRAPPER};
use crate::error::Result;
use crate::sys::{Digest, fs};

/// What follows clang's wrapper in its PCH.
///
/// The wrapper defines `__cxa_pure_virtual` and then `__cxa_deleted_virtual`. Out of a PCH, clang
/// emits `extern "C"` functions in the order of their names, but for those that were declared
/// again, which come last.
const AFTER_WRAPPER: &str =
    "extern \"C\" __attribute__((device)) void __cxa_deleted_virtual(void);\n";

/// A PCH that is ready for use.
#[derive(Debug)]
pub(crate) struct Pch {
    path: PathBuf,
    digest: Digest,
    /// The hashes of the other files in the store that clang opens with it, such as its generated
    /// source.
    generated_files: Vec<Digest>,
    /// The headers after clang's wrapper.
    pub(super) headers: Vec<KnownHeader>,
    /// The PCH of the first of those headers, which this one builds on.
    pub(super) parent: Option<Arc<Self>>,
    pub(super) inputs: Arc<Inputs>,
}

impl Pch {
    /// Its file, and the files that it was made from.
    pub(crate) fn path_and_inputs(&self) -> (&Path, &Inputs) {
        (&self.path, &self.inputs)
    }

    /// The PCH of clang's wrapper, on which this one builds.
    pub(super) fn root(&self) -> &Self {
        self.parent.as_deref().map_or(self, Self::root)
    }

    /// Whether an `#include` of this header does nothing after it.
    pub(super) fn makes_redundant(
        &self,
        context: &Context<'_>,
        recipe: &Recipe<'_>,
        header: KnownHeader,
    ) -> bool {
        precompilable_headers::is_read_whole(header) && self.has_read(context, recipe, header)
    }

    /// Whether this header has enough that it has not read to be worth precompiling too.
    pub(super) fn gains_by(
        &self,
        context: &Context<'_>,
        recipe: &Recipe<'_>,
        header: KnownHeader,
    ) -> bool {
        !precompilable_headers::is_cheap(header)
            && !ASSERT.contains(&header)
            && !self.has_read(context, recipe, header)
    }

    /// Whether it has read every file that an `#include` of this header could find.
    fn has_read(&self, context: &Context<'_>, recipe: &Recipe<'_>, header: KnownHeader) -> bool {
        let candidates = recipe.search_path.candidates(header, false);
        let mut files = candidates.iter().map(|path| context.tracker.files.at(path));
        !candidates.is_empty() && files.all(|file| self.inputs.has(&file))
    }

    /// All headers that it stands for.
    pub(crate) fn names(&self) -> Vec<KnownHeader> {
        [&[WRAPPER], &self.headers[..]].concat()
    }
}

/// What the store knows of a PCH.
pub(super) enum StoredPch {
    Ready(Arc<Pch>),
    /// It would hold a header that is not the toolchain's, or making it gives a warning.
    Unusable,
    /// It has not been made, or one of its files has changed or is gone.
    Missing,
}

/// A PCH that can be looked up or made.
pub(super) struct PchRequest<'a> {
    pub(super) context: &'a Context<'a>,
    /// A recipe without forced includes.
    pub(super) recipe: &'a Recipe<'a>,
    /// All headers after the wrapper, the parent's too.
    pub(super) headers: &'a [KnownHeader],
    pub(super) parent: Option<&'a Arc<Pch>>,
}

impl PchRequest<'_> {
    /// Looks for the PCH in the store, where an earlier build may have left it.
    pub(super) fn look_up(&self) -> StoredPch {
        let Ok(hit) = self.context.local.get(self.key(), self.recipe) else {
            return StoredPch::Missing;
        };
        let digests: Vec<_> = hit
            .fields
            .iter()
            .filter_map(|field| Digest::from_bytes(field))
            .collect();
        let Some((digest, generated_files)) = digests.split_first() else {
            return StoredPch::Unusable;
        };
        let store = self.context.local.store;
        match store.get_file(*digest) {
            Some(path)
                if generated_files
                    .iter()
                    .all(|file| store.get_file(*file).is_some()) =>
            {
                StoredPch::Ready(self.to_pch(path, *digest, generated_files.to_vec(), hit.inputs))
            }
            _ => StoredPch::Missing,
        }
    }

    /// Precompiles the headers. There is no result if anything about that fails or warns.
    pub(super) fn make(&self) -> Result<Option<Arc<Pch>>> {
        // Host code makes full use of the C++ library, and two things would change its code. With
        // templates that are instantiated in the PCH, functions come out in another order. And in a
        // PCH that builds on another, clang forgets that a default argument makes a temporary,
        // which is then destroyed too late.
        if self.recipe.is_for_host {
            return self.compile(&include_lines(self.headers), None, &[], Vec::new());
        }
        let text = if self.headers.is_empty() {
            AFTER_WRAPPER.to_owned()
        } else {
            include_lines(self.headers)
        };
        // To instantiate the toolchain's templates once, and not in every source, halves a small
        // compile.
        self.compile(
            &text,
            self.parent.map(Arc::as_ref),
            &["-fpch-instantiate-templates"],
            Vec::new(),
        )
    }

    /// Makes the PCH out of another recipe's, which is much quicker than to read the headers again.
    ///
    /// `directives` turn the other recipe's predefined macros into those of this one.
    pub(super) fn derive_from(&self, other: &Pch, directives: &str) -> Result<Option<Arc<Pch>>> {
        let generated_files = [&[other.digest], &other.generated_files[..]].concat();
        // The other PCH does not match this command line. Later compiles check only the last PCH of
        // a chain, which will be this one.
        self.compile(
            directives,
            Some(other),
            &["-fno-validate-pch", "-w"],
            generated_files,
        )
    }

    /// Precompiles `text` on top of `base`, with these flags for the front end, and stores the
    /// result.
    fn compile(
        &self,
        text: &str,
        base: Option<&Pch>,
        flags: &[&str],
        mut generated_files: Vec<Digest>,
    ) -> Result<Option<Arc<Pch>>> {
        let Some(source) = self.store_source(text, &mut generated_files)? else {
            return Ok(None);
        };
        let mut arguments = ["-cuid=0", "-S", "-emit-llvm", &source]
            .map(String::from)
            .to_vec();
        arguments.extend(for_frontend(
            [&["-emit-pch", "-fno-pch-timestamp"], flags].concat(),
        ));
        let invocation = Invocation::new(self.context, self.recipe, &arguments)
            .with_pch(base.map(Pch::path_and_inputs));
        let Ok(output) = separate_fatal(invocation.run())? else {
            return Ok(None);
        };

        // A source that used the PCH would not get its warning. And a user's file gets in if it has
        // the name of a toolchain header.
        if !is_silent(&output.stderr) || !output.inputs.own_files.is_empty() {
            self.store_record(&output.inputs, &[]);
            return Ok(None);
        }
        let Ok((digest, path)) = self.context.local.store.put_file(&output.bytes) else {
            return Ok(None);
        };
        self.store_record(&output.inputs, &[&[digest], &generated_files[..]].concat());
        Ok(Some(self.to_pch(
            path,
            digest,
            generated_files,
            output.inputs,
        )))
    }

    /// Stores the source of the PCH, and returns its path.
    ///
    /// A launcher preprocesses each job's source, and clang then includes this file in place of the
    /// PCH. To read all headers again would cost as much as the compile. So when this file is
    /// included it gives only the headers' macros, whose guards keep the headers from being read.
    fn store_source(
        &self,
        text: &str,
        generated_files: &mut Vec<Digest>,
    ) -> Result<Option<String>> {
        if self.context.machine.launcher.is_none() {
            return Ok(self.store_generated_file(text.as_bytes(), generated_files));
        }
        let Some(includes) =
            self.store_generated_file(include_lines(self.headers).as_bytes(), generated_files)
        else {
            return Ok(None);
        };
        let arguments = ["-E", "-dM", "-w", &includes].map(String::from);
        let Ok(output) =
            separate_fatal(Invocation::new(self.context, self.recipe, &arguments).run())?
        else {
            return Ok(None);
        };
        let macros = [b"#pragma clang system_header\n", &output.bytes[..]].concat();
        let Some(macros) = self.store_generated_file(&macros, generated_files) else {
            return Ok(None);
        };
        let text = format!("#if __INCLUDE_LEVEL__\n#include \"{macros}\"\n#else\n{text}#endif\n");
        Ok(self.store_generated_file(text.as_bytes(), generated_files))
    }

    /// Stores a file that the PCH needs, adds it to the list, and returns its path.
    fn store_generated_file(
        &self,
        content: &[u8],
        generated_files: &mut Vec<Digest>,
    ) -> Option<String> {
        let (digest, path) = self.context.local.store.put_file(content).ok()?;
        generated_files.push(digest);
        Some(fs::text(&path))
    }

    /// Records the files of the PCH for [`Self::look_up`], the PCH itself first. An unusable one
    /// has none.
    fn store_record(&self, inputs: &Inputs, files: &[Digest]) {
        let fields: Vec<&[u8]> = files.iter().map(AsRef::as_ref).collect();
        self.context.warn_if_not_stored(self.context.local.put(
            self.key(),
            self.recipe,
            inputs,
            &fields,
        ));
    }

    /// The PCH for this request, given its files in the store.
    fn to_pch(
        &self,
        path: PathBuf,
        digest: Digest,
        generated_files: Vec<Digest>,
        inputs: Arc<Inputs>,
    ) -> Arc<Pch> {
        Arc::new(Pch {
            path,
            digest,
            generated_files,
            headers: self.headers.to_vec(),
            parent: self.parent.cloned(),
            inputs,
        })
    }

    /// The key in the store. It has the portable arguments, so that all profiles and packages of a
    /// workspace share the PCH. But a PCH holds the absolute paths of its headers and of its
    /// generated source, so the key has those places too.
    fn key(&self) -> Digest {
        let mut places = vec![fs::text(self.context.local.store.directory())];
        for directory in self.recipe.search_path.toolchain_directories() {
            // The portable path decides what `__FILE__` is in those headers.
            places.extend([
                fs::text(directory),
                self.context.roots().portable(directory),
            ]);
        }
        let of_recipe = self
            .recipe
            .id_without_forced_includes()
            .with(Digest::of_all(places));
        let of_parent = Digest::of_all(self.parent.map(|parent| parent.digest));
        of_recipe
            .with(include_lines(self.headers))
            .with(of_parent)
            .with([u8::from(self.context.machine.launcher.is_some())])
    }
}

/// An `#include` line for each of the headers.
pub(super) fn include_lines(headers: &[KnownHeader]) -> String {
    let lines = headers.iter();
    lines
        .flat_map(|header| ["#include <", header, ">\n"])
        .collect()
}
