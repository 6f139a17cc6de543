//! Checking that the sources have what `export`, `kernel-sets`, `skip-kernels` and `rust-types` name.

use std::collections::BTreeSet;

use super::described::Described;
use crate::bindings::Interface;
use crate::config::{Given, GroupConfig};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::distinct;
use crate::suggestion;

/// The groups of a build, and the sources that were described.
#[derive(Clone, Copy)]
struct Sources<'s> {
    groups: &'s [GroupConfig],
    described: &'s [Described<'s>],
}

/// Fails if Rust would lack an item that the settings ask for. Returns a warning for each entry that
/// merely has no effect, as it may under some Cargo features.
pub(super) fn check(groups: &[GroupConfig], described: &[Described<'_>]) -> Result<Vec<String>> {
    let sources = Sources { groups, described };
    let problems = [
        sources.ambiguous_macros(),
        sources.unknown_exports(),
        sources.empty_sets(),
    ];
    Error::if_any(ErrorKind::Config, problems.concat())?;

    let mut warnings = Vec::new();
    let patterns = sources.unused(
        |group| {
            group
                .settings
                .skip_kernels
                .iter()
                .map(|it| (it.value.to_string(), it))
                .collect()
        },
        |interface, _, pattern| interface.has_skipped(&pattern.value),
    );
    for (text, pattern) in patterns {
        let cause = format!("`{text}` in `skip-kernels` fits no kernel");
        warnings.push(
            pattern
                .origin
                .problem(&cause, &sources.fix_for_pattern(&text))
                .to_string(),
        );
    }
    let types = sources.unused(
        |group| {
            group
                .settings
                .rust_types
                .iter()
                .map(|(key, it)| (key.clone(), it))
                .collect()
        },
        |interface, key, _| interface.has_mapped(key),
    );
    for (key, rust_type) in types {
        let cause = format!("no binding uses the type `{key}` of `rust-types`");
        let fix = "write its name as C++ has it, with its namespace and a template's arguments";
        warnings.push(rust_type.origin.problem(&cause, fix).to_string());
    }
    Ok(warnings)
}

impl<'s> Sources<'s> {
    /// Those of the `entries` of all groups, each with its name, that no source has a use for.
    ///
    /// An entry at the top level reaches every group, and it is enough if one of them uses it.
    fn unused<T>(
        self,
        entries: impl Fn(&'s GroupConfig) -> Vec<(String, &'s Given<T>)>,
        is_used: impl Fn(&Interface, &str, &Given<T>) -> bool,
    ) -> Vec<(String, &'s Given<T>)> {
        // These are names with the places that gave them.
        let mut settled = BTreeSet::new();
        for group in self.groups.iter().filter(|group| group.needs_types()) {
            let mut sources: Vec<_> = self.described.iter().collect();
            sources.retain(|source| source.unit().plan.name() == group.name);
            for (name, given) in entries(group) {
                let uses_it =
                    |source: &&Described<'_>| is_used(&source.description.interface, &name, given);
                // A stub or a stored group is not described, and may be the one that has it.
                if sources.is_empty() || sources.iter().any(uses_it) {
                    settled.insert((name, given.origin.to_string()));
                }
            }
        }
        let mut all: Vec<_> = self.groups.iter().flat_map(entries).collect();
        all.retain(|(name, given)| settled.insert((name.clone(), given.origin.to_string())));
        all
    }

    fn unknown_exports(self) -> Vec<Problem> {
        let unknown = self.unused(
            |group| {
                group
                    .settings
                    .all_exports()
                    .map(|it| (it.value.clone(), it))
                    .collect()
            },
            |interface, name, _| interface.has_constant(name),
        );
        let mut problems = Vec::new();
        for (name, given) in unknown {
            let cause = format!("no source has a constant `{name}` to export");
            let fix = "name a macro, an enumerator or a `constexpr` variable that device code sees \
                       outside any function, with its namespace; its value must be known at compile \
                       time, and hold no union, no padding and no pointer but a string of `char`";
            let mut problem = given.origin.problem(&cause, fix);
            if let Some(words) = self.first_rejection(&name) {
                problem = problem.with_note(words);
            }
            problems.push(problem);
        }
        problems
    }

    /// What the compiler said of a name in the first source that mentions it.
    fn first_rejection(self, name: &str) -> Option<String> {
        for source in self.described {
            let (unit, description) = (source.unit(), &source.description);
            let mut rejections = description.rejected_exports.iter();
            if let Some((_, words)) = rejections.find(|(rejected, _)| rejected == name) {
                let (path, target) = (unit.shown_source(), &source.variants[0].images[0].target);
                return Some(format!(
                    "in {path} for {target}, the compiler says: {words}"
                ));
            }
        }
        None
    }

    fn ambiguous_macros(self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for source in self.described {
            let unit = source.unit();
            for (name, reason) in distinct(&source.description.ambiguous_macros) {
                let mut listed = unit.setup.group.settings.all_exports();
                let cause = format!(
                    "the macro `{name}` has no one value in {}: {reason}",
                    unit.shown_source()
                );
                let fix =
                    "give each value a name of its own, as with `constexpr auto`, and export those";
                let given = listed.find(|given| given.value == *name);
                problems.extend(given.map(|given| given.origin.problem(&cause, fix)));
            }
        }
        problems
    }

    fn empty_sets(self) -> Vec<Problem> {
        let empty = self.unused(
            |group| {
                group
                    .settings
                    .kernel_sets
                    .iter()
                    .map(|(name, it)| (name.clone(), it))
                    .collect()
            },
            |interface, name, _| interface.has_set(name),
        );
        let mut problems = Vec::new();
        for (name, Given { value, origin }) in empty {
            let cause =
                format!("the set `{name}` is empty: `{value}` fits no kernel that has bindings");
            problems.push(origin.problem(&cause, &self.fix_for_pattern(&value.to_string())));
        }
        problems
    }

    fn fix_for_pattern(self, pattern: &str) -> String {
        let interfaces = self
            .described
            .iter()
            .map(|source| &source.description.interface);
        let kernels = interfaces.flat_map(Interface::kernel_names);
        if let Some((template, _)) = pattern.split_once('<')
            && let Some((_, example)) = kernels.clone().find(|(name, _)| *name == template)
        {
            return format!("write the arguments as clang does, such as `{example}`");
        }
        let mut names = kernels.map(|(name, _)| name);
        let nearest = suggestion::nearest(&pattern.to_lowercase(), names.clone());
        let suffix = format!("::{pattern}");
        match names.find(|name| name.ends_with(&suffix)).or(nearest) {
            Some(name) => format!("did you mean `{name}`?"),
            None => {
                "name kernels of a module with `bindings = true`, with their namespace; a template \
                     is a kernel only where it is instantiated"
                    .into()
            }
        }
    }
}
