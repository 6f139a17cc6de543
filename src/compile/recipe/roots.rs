//! Portable paths, which have a name such as `<package>/` in place of the directory of the
//! checkout.
//!
//! With them, cache keys and outputs are the same wherever the checkout lies.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::cxx::find_all;
use crate::sys::fs;

/// The name that stands for the package's directory.
const PACKAGE: &str = "<package>/";

/// The directories that differ between checkouts.
#[derive(Clone, Debug)]
pub(crate) struct CheckoutRoots {
    pub(crate) package: PathBuf,
    /// The longest comes first, since one may lie in another.
    roots: Vec<Root>,
}

/// A directory, and the name that stands for it. Both end in a separator.
#[derive(Clone, Debug)]
struct Root {
    directory: String,
    name: &'static str,
}

impl Root {
    fn new(directory: &Path, name: &'static str) -> Self {
        Self {
            directory: fs::text(&directory.join("")),
            name,
        }
    }

    /// The directory as a path to it is usually written.
    fn without_separator(&self) -> &str {
        self.directory.trim_end_matches(MAIN_SEPARATOR)
    }
}

impl CheckoutRoots {
    /// `build_scripts` is the directory in which Cargo keeps the output of all build scripts. The
    /// paths in `DEP_*` variables lie there. `state` has our own headers, and lies in `out_dir` unless
    /// the command builds what a script has put there.
    pub(crate) fn new(
        package: &Path,
        out_dir: &Path,
        state: &Path,
        build_scripts: Option<&Path>,
    ) -> Self {
        let mut roots = vec![Root::new(package, PACKAGE), Root::new(out_dir, "<out>/")];
        if !state.starts_with(out_dir) {
            roots.push(Root::new(state, "<out>/.hip-build/"));
        }
        if let Some(directory) = build_scripts {
            roots.push(Root::new(directory, "<build>/"));
        }
        roots.sort_by_key(|root| std::cmp::Reverse(root.directory.len()));
        roots.dedup_by(|root, earlier| root.directory == earlier.directory);
        Self {
            package: package.to_owned(),
            roots,
        }
    }

    /// The path with a name in place of its root. A path outside all roots stays as it is.
    pub(crate) fn portable(&self, path: &Path) -> String {
        let path = fs::text(path);
        for root in &self.roots {
            if path == root.without_separator() {
                return root.name.to_owned();
            }
            if let Some(rest) = path.strip_prefix(&root.directory) {
                return format!("{}{rest}", root.name);
            }
        }
        path
    }

    /// The reverse of [`Self::portable`].
    pub(crate) fn local(&self, portable: &str) -> PathBuf {
        for root in self.by_length_of_name() {
            if let Some(rest) = portable.strip_prefix(root.name) {
                return format!("{}{rest}", root.directory).into();
            }
        }
        portable.into()
    }

    /// The compiler's text with names in place of the roots, as the cache stores it.
    pub(crate) fn portable_text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for root in &self.roots {
            text = text.replace(&root.directory, root.name);
        }
        text
    }

    /// Portable text as users read it: the package's files by their relative paths, and all others
    /// in full.
    pub(crate) fn shown_text(&self, text: &str) -> String {
        let mut text = text.replace(PACKAGE, "");
        for root in self.by_length_of_name() {
            text = text.replace(root.name, &root.directory);
        }
        text
    }

    /// The roots with the longest name first, since one name may begin with another.
    fn by_length_of_name(&self) -> Vec<&Root> {
        let mut roots = Vec::from_iter(&self.roots);
        roots.sort_by_key(|root| std::cmp::Reverse(root.name.len()));
        roots
    }

    /// The roots that a file's text spells out.
    pub(crate) fn spelled_in(&self, text: &[u8]) -> Vec<String> {
        let mut spelled = Vec::new();
        for root in &self.roots {
            if !find_all(text, &root.directory).is_empty() {
                spelled.push(root.directory.clone());
            }
        }
        spelled
    }

    /// Puts each root into the cache key that one of these texts spells out.
    ///
    /// A file below a root is recorded by its portable path, and another checkout then checks its
    /// own copy. But a path that is spelled out leads every checkout to the same file, so they must
    /// not share the result.
    pub(super) fn add_to_key_if_spelled_in<'t>(
        &self,
        texts: impl Iterator<Item = &'t String>,
        args: &mut KeyedArguments,
    ) {
        let mut cleaned = Vec::new();
        for text in texts {
            // This drops the doubled separators and the `.` parts that the paths of inputs lose
            // too.
            let path: PathBuf = Path::new(text).components().collect();
            cleaned.push(fs::text(&path));
        }
        for root in &self.roots {
            if cleaned
                .iter()
                .any(|text| text.contains(root.without_separator()))
            {
                args.portable.push(root.directory.clone());
            }
        }
    }

    /// Adds the flags that keep the roots out of `__FILE__` and debug information.
    pub(super) fn add_prefix_maps(&self, args: &mut KeyedArguments) {
        // Of several maps that fit, clang takes the last.
        for Root { directory, name } in self.roots.iter().rev() {
            if directory.contains('=') {
                // The flag cannot name this directory. So outputs may hold it, and it must be part
                // of their key.
                args.portable.push(directory.clone());
                continue;
            }
            let replacement = if *name == PACKAGE { "" } else { name };
            args.real
                .push(format!("-ffile-prefix-map={directory}={replacement}"));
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
        let mut prefix = option;
        if !option.ends_with('=') {
            self.add([option]);
            prefix = "";
        }
        self.real.push(format!("{prefix}{}", fs::text(path)));
        self.portable
            .push(format!("{prefix}{}", roots.portable(path)));
    }

    /// Adds all of `other` at the end.
    pub(super) fn append(&mut self, other: Self) {
        self.real.extend(other.real);
        self.portable.extend(other.portable);
    }
}
