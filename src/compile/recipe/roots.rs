//! Paths without the place of the checkout, so that cache keys and outputs are the same wherever it
//! lies.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::cxx::find_all;
use crate::sys::fs;

/// The directories that differ between checkouts, each with the name that stands for it.
#[derive(Clone, Debug)]
pub(crate) struct CheckoutRoots {
    pub(crate) package: PathBuf,
    /// Directories with a separator at their end, longest first, and their names.
    names: Vec<(String, &'static str)>,
}

impl CheckoutRoots {
    /// `build_scripts` is the directory in which Cargo keeps the output of all build scripts, hence
    /// of `DEP_*` paths.
    pub(crate) fn new(package: &Path, out_dir: &Path, build_scripts: Option<&Path>) -> Self {
        let directories = [
            (Some(package), "<package>/"),
            (Some(out_dir), "<out>/"),
            (build_scripts, "<build>/"),
        ];
        let entry =
            |(directory, name): (Option<&Path>, _)| Some((fs::text(&directory?.join("")), name));
        let mut names: Vec<_> = directories.into_iter().filter_map(entry).collect();
        names.sort_by_key(|(directory, _)| std::cmp::Reverse(directory.len()));
        names.dedup_by(|a, b| a.0 == b.0);
        Self {
            package: package.to_owned(),
            names,
        }
    }

    /// The path with a name in place of its root.
    pub(crate) fn portable(&self, path: &Path) -> String {
        let path = fs::text(path);
        let below = |(directory, name): &(String, &str)| {
            let rest = if path == directory.trim_end_matches(MAIN_SEPARATOR) {
                ""
            } else {
                path.strip_prefix(directory)?
            };
            Some(format!("{name}{rest}"))
        };
        self.names.iter().find_map(below).unwrap_or(path)
    }

    /// The reverse of [`Self::portable`].
    pub(crate) fn local(&self, portable: &str) -> PathBuf {
        let below = |(directory, name): &(String, &str)| {
            Some(format!("{directory}{}", portable.strip_prefix(name)?))
        };
        self.names
            .iter()
            .find_map(below)
            .as_deref()
            .unwrap_or(portable)
            .into()
    }

    /// Compiler text with names in place of the roots, for the cache.
    pub(crate) fn portable_text(&self, text: &str) -> String {
        self.names
            .iter()
            .fold(text.to_owned(), |text, (directory, name)| {
                text.replace(directory, name)
            })
    }

    /// Portable text as users read it: the package's files from its directory, and all others in
    /// full.
    pub(crate) fn shown_text(&self, text: &str) -> String {
        let text = text.replace("<package>/", "");
        self.names.iter().fold(text, |text, (directory, name)| {
            text.replace(name, directory)
        })
    }

    /// The roots that a file's text spells out.
    pub(crate) fn spelled_in(&self, text: &[u8]) -> Vec<String> {
        let directories = self.names.iter().map(|(directory, _)| directory);
        directories
            .filter(|directory| !find_all(text, directory).is_empty())
            .cloned()
            .collect()
    }

    /// Puts each root into the key that one of these texts spells out.
    ///
    /// A file below a root is recorded by the root's name, and another checkout then checks its own
    /// copy. But a path that is spelled out leads every checkout to the same file, so they must not
    /// share the result.
    pub(super) fn key_those_named_in<'t>(
        &self,
        texts: impl Iterator<Item = &'t String>,
        args: &mut KeyedArguments,
    ) {
        // This drops the doubled separators and the `.` parts that the paths of inputs lose too.
        let texts: Vec<_> = texts
            .map(|text| fs::text(&Path::new(text).components().collect::<PathBuf>()))
            .collect();
        for (directory, _) in &self.names {
            if texts
                .iter()
                .any(|text| text.contains(directory.trim_end_matches(MAIN_SEPARATOR)))
            {
                args.portable.push(directory.clone());
            }
        }
    }

    /// Adds the flags that keep the roots out of `__FILE__` and debug information.
    pub(super) fn add_prefix_maps(&self, args: &mut KeyedArguments) {
        // Of several maps that fit, clang takes the last.
        for (directory, name) in self.names.iter().rev() {
            let short = if *name == "<package>/" { "" } else { name };
            if directory.contains('=') {
                // The flag cannot name this directory, so outputs may hold it, and it must be part
                // of their key.
                args.portable.push(directory.clone());
            } else {
                args.real
                    .push(format!("-ffile-prefix-map={directory}={short}"));
            }
        }
    }
}

/// Arguments, both as the compiler gets them and as they enter a cache key.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyedArguments {
    pub(crate) real: Vec<String>,
    pub(crate) portable: Vec<String>,
}

impl KeyedArguments {
    /// Adds text. It enters the key as it is, even if it holds a path, since it may end up in the
    /// output.
    pub(crate) fn add(&mut self, args: impl IntoIterator<Item = impl Into<String>>) {
        for arg in args {
            let arg = arg.into();
            self.portable.push(arg.clone());
            self.real.push(arg);
        }
    }

    /// Adds an option and its path: as one argument if the option ends in `=`, or else as two.
    pub(crate) fn add_path(&mut self, option: &str, path: &Path, roots: &CheckoutRoots) {
        let joined = if option.ends_with('=') { option } else { "" };
        if joined.is_empty() {
            self.add([option]);
        }
        self.real.push(format!("{joined}{}", path.display()));
        self.portable
            .push(format!("{joined}{}", roots.portable(path)));
    }
}
