//! What a group's output was made from, gathered from the inputs that the cache has for its jobs.

use std::collections::BTreeSet;
use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use super::header_search::HeaderSearch;
use super::place::{Place, Places};
use crate::compile::{GroupSetup, InputFile, InputTracker, Inputs, Untracked};
use crate::config::join;
use crate::sys::{Digest, Env, fs};

/// All on which the output of one group depends, beside its spec and the toolchain's programs.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupInputs {
    /// The files that this build read for it, with the content that they had then.
    pub(crate) read: Vec<Input>,
    /// Further files whose change may change it, such as response files and stored output.
    pub(crate) consulted: Vec<PathBuf>,
    pub(crate) search: HeaderSearch,
    /// Each source that may have inputs which nobody lists, with the reason.
    pub(crate) unknowable: Vec<(String, Untracked)>,
    /// A directory of this checkout that one of its files names by an absolute path.
    pub(crate) spelled_directory: Option<String>,
}

/// One file that a build read.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) file: Arc<InputFile>,
    pub(crate) place: Place,
    /// Whether a linker read it, and not a compiler.
    pub(crate) is_linked: bool,
}

impl GroupInputs {
    /// Every file whose change may change the output.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let read = self.read.iter().map(|input| &input.file.path);
        read.chain(&self.consulted)
    }

    /// The sources that read a file whose name we do not know, so that Cargo cannot be told to watch
    /// it.
    pub(crate) fn sources_with_unknown_files(&self) -> impl Iterator<Item = &str> {
        let all = self.unknowable.iter();
        all.filter(|(_, reason)| *reason == Untracked::AssemblyReadsFile)
            .map(|(source, _)| source.as_str())
    }
}

/// Gathers the inputs of a group that is compiled.
pub(crate) struct InputCollector<'a> {
    places: Places<'a>,
    tracker: &'a InputTracker,
    inputs: GroupInputs,
    /// The images of a source mostly have the same inputs, which are then looked at once.
    seen: BTreeSet<Digest>,
    read: HashMap<PathBuf, Input>,
    /// The names that any `__has_include` asks for.
    tested_names: BTreeSet<String>,
}

impl<'a> InputCollector<'a> {
    /// Starts with what was `consulted` before the group came to be compiled.
    pub(crate) fn new(
        setup: &'a GroupSetup<'a>,
        tracker: &'a InputTracker,
        env: &Env,
        consulted: GroupInputs,
    ) -> Self {
        Self {
            places: Places::new(setup, env),
            tracker,
            inputs: consulted,
            seen: BTreeSet::new(),
            read: HashMap::new(),
            tested_names: BTreeSet::new(),
        }
    }

    /// Notes that the source which messages call `shown_source` may have inputs that nobody lists.
    pub(crate) fn add_untracked(&mut self, shown_source: &str, reason: &Untracked) {
        let finding = (shown_source.to_owned(), reason.clone());
        if self.inputs.unknowable.last() != Some(&finding) {
            self.inputs.unknowable.push(finding);
        }
    }

    /// Adds what one run of the compiler read.
    pub(crate) fn add(&mut self, inputs: &Inputs) {
        if !self.seen.insert(inputs.id) {
            return;
        }
        for file in &inputs.files {
            self.add_file(file, false);
        }
        for name in &inputs.tested_names {
            if !self.tested_names.contains(name) {
                self.tested_names.insert(name.clone());
            }
        }
        if let Some(root) = inputs.spelled_roots.first() {
            self.inputs.spelled_directory = Some(root.trim_end_matches(MAIN_SEPARATOR).to_owned());
        }
    }

    /// Adds a file that a linker read. One that it found by itself, such as the C library, is the
    /// system's, and is not worth hashing.
    pub(crate) fn add_linked(&mut self, path: &Path) {
        let spec = &self.places.setup.spec;
        if self.places.of(path) == Place::Package || spec.settings.link_flags.leads_to(path) {
            self.add_file(&self.tracker.files.at(path), true);
        } else {
            self.inputs.consulted.push(path.to_owned());
        }
    }

    fn add_file(&mut self, file: &Arc<InputFile>, is_linked: bool) {
        if !self.read.contains_key(&file.path) {
            let input = Input {
                file: Arc::clone(file),
                place: self.places.of(&file.path),
                is_linked,
            };
            self.read.insert(file.path.clone(), input);
        }
    }

    pub(crate) fn finish(mut self) -> GroupInputs {
        for path in self.configuration_files_of_user() {
            self.add_file(&self.tracker.files.at(path), false);
        }
        let search = self.search();
        // Such a file changes the code by being there, even if nothing includes it.
        for path in search.tested_files(&self.places.of_variables) {
            self.add_file(&self.tracker.files.at(&path), false);
        }
        self.inputs.search.add(search);
        self.inputs.read = self.read.into_values().collect();
        self.inputs
            .read
            .sort_by(|a, b| a.file.path.cmp(&b.file.path));
        self.inputs
    }

    /// The configuration files that a flag has named. Those that the compiler reads by itself are
    /// part of the toolchain.
    fn configuration_files_of_user(&self) -> Vec<&'a PathBuf> {
        let setup = self.places.setup;
        let mut flags = setup.group.common_flags();
        if !flags.any(|flag| flag.arguments[0].starts_with("--config")) {
            return Vec::new();
        }
        let of_compiler = &setup.toolchain.compiler.configuration_files;
        let all = setup.spec.flags.configured.files.iter();
        all.filter(|path| !of_compiler.contains(path)).collect()
    }

    /// Every name by which a file that was read can be reached, and every directory in which a name
    /// may have been looked for.
    fn search(&self) -> HeaderSearch {
        let spec = &self.places.setup.spec;
        let on_path = self.places.setup.include_directories();
        let mut names: Vec<_> = self.tested_names.iter().cloned().collect();
        // A forced include is first looked for in the package's directory, and a quoted name beside
        // the file that has it.
        let mut directories = vec![spec.root.to_owned()];
        for (path, input) in &self.read {
            if input.is_linked {
                continue;
            }
            for directory in path.ancestors().filter(|above| on_path.contains(*above)) {
                names.push(fs::portable(path, directory));
            }
            if matches!(input.place, Place::Package | Place::Outside) {
                directories.extend(path.parent().map(Path::to_owned));
            }
        }
        let (of_user, others): (Vec<_>, Vec<_>) = on_path.iter().partition(|directory| {
            matches!(self.places.of(directory), Place::Package | Place::Outside)
        });
        directories.extend(of_user.into_iter().cloned());

        let link_flags = &spec.settings.link_flags;
        directories.extend(link_flags.directories().map(|path| join(spec.root, path)));
        names.extend(link_flags.library_files());
        HeaderSearch {
            directories: directories.into_iter().collect(),
            names: names.into_iter().collect(),
            tested_names: self.names_tested_by_user(&others),
        }
    }

    /// The names that the user's files and macros ask for, and that are not installed in one of
    /// these directories.
    fn names_tested_by_user(&self, directories: &[&PathBuf]) -> BTreeSet<String> {
        let mut of_toolchain = BTreeSet::new();
        let mut of_user = BTreeSet::new();
        for input in self.read.values().filter(|input| !input.is_linked) {
            let names = match input.place {
                Place::Installed | Place::HipBuild(_) => &mut of_toolchain,
                _ => &mut of_user,
            };
            for name in &input.file.header_tests().names {
                names.insert(name);
            }
        }
        let mut names = self.tested_names.clone();
        names.retain(|name| {
            let mut paths = directories.iter().map(|directory| join(directory, name));
            let is_installed =
                paths.any(|path| path.is_file() && self.places.of(&path) != Place::OfVariable);
            (of_user.contains(&name) || !of_toolchain.contains(&name)) && !is_installed
        });
        names
    }
}
