//! The `link-flags` setting: arguments for the linker.

use std::path::{Path, PathBuf};

use super::convert;
use super::paths::join;
use super::problems::Problems;
use super::value::{Given, Item};

/// The wrappers that pass their argument on to only one of the links.
const FOR_DEVICE: &str = "-Xoffload-linker";
const FOR_HOST: &str = "-Xlinker";

/// The linker's own arguments, without the wrappers in which a compiler would take them.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkFlags {
    /// For the link of relocatable device code.
    pub(crate) device: Vec<String>,
    /// For the link of the host objects.
    pub(crate) host: Vec<String>,
    /// A wrapper that waits for its argument, which the builder gives in its next call.
    open_wrapper: Option<Given<String>>,
}

impl LinkFlags {
    fn add_for_both(&mut self, argument: &str) {
        let words = match argument.strip_prefix("-Wl,") {
            Some(list) => list.split(',').collect(),
            None => vec![argument],
        };
        for word in words {
            self.device.push(word.to_owned());
            self.host.push(word.to_owned());
        }
    }

    /// Reports a last wrapper that has no argument.
    pub(super) fn check(&self, problems: &mut Problems) {
        if let Some(wrapper) = &self.open_wrapper {
            let cause = format!("`{}` has no argument after it", wrapper.value);
            problems.add(&wrapper.origin, &cause, "add the linker's argument");
        }
    }

    /// The files that the arguments may name, such as a version script.
    pub(crate) fn named_files(&self, root: &Path) -> Vec<PathBuf> {
        let arguments = self.device.iter().chain(&self.host);
        let values = arguments.filter_map(|argument| argument.rsplit(['=', '@']).next());
        let paths = values.map(|value| join(root, value));
        paths.filter(|path| path.is_file()).collect()
    }
}

/// The parser of the key `link-flags`.
pub(super) fn add(field: &mut LinkFlags, key: &str, item: &Item, problems: &mut Problems) {
    for argument in convert::to_arguments(key, item, problems) {
        match field.open_wrapper.take() {
            Some(wrapper) if wrapper.value == FOR_HOST => field.host.push(argument.value),
            Some(_) => field.device.push(argument.value),
            None if [FOR_HOST, FOR_DEVICE].contains(&argument.value.as_str()) => {
                field.open_wrapper = Some(argument);
            }
            None => field.add_for_both(&argument.value),
        }
    }
}
