//! Checking that each variant and each table under `gpus` is named after GPUs that exist. Any other
//! would never count.

use std::path::Path;

use super::group::GroupConfig;
use crate::config::given::problems::Problems;
use crate::config::sources::variants;
use crate::error::Problem;
use crate::suggestion;
use crate::sys::fs;
use crate::target::{GpuSet, Target};

const KINDS: &str = "no chip, generation, family or generic that is known";

/// Reports each name whose GPUs are neither in our table nor among `listed`.
pub(in crate::config) fn check(
    groups: &[GroupConfig],
    listed: &[Target],
    root: &Path,
    problems: &mut Problems,
) {
    for group in groups {
        for table in &group.flags.of_gpus {
            let name = &table.name.value;
            let example = "name a table as in `gpus.gfx1201`, `gpus.gfx115X` or `gpus.gfx12`";
            if let Some(help) = help_if_unknown(name, listed, example) {
                let cause = format!("`gpus.{name}` is named after {KINDS}");
                problems.add(&table.name.origin, &cause, &help);
            }
        }
        // The files of a stub need not be right, as they need not even exist.
        if !group.settings.variants || group.stub.is_some() {
            continue;
        }
        for source in &group.sources {
            let example = "name a variant as in `x.gfx1201.hip`, `x.gfx115X.hip` or `x.gfx12.hip`";
            if let Some(tag) = variants::tag_of(&source.path)
                && let Some(help) = help_if_unknown(&tag, listed, example)
            {
                let file = fs::shown(&source.path, root);
                let problem = Problem::new(format!("`{file}` is named after {KINDS}"));
                problems.push(problem.with_help(help));
            }
        }
    }
}

/// What to do about a name, unless it is known. `example` is for one that is like no known name.
fn help_if_unknown(name: &str, listed: &[Target], example: &str) -> Option<String> {
    // The listed ones come first, since a slip most likely means one of them.
    let known = GpuSet::known_names(listed);
    let gpus = GpuSet::named(name);
    if matches!(gpus, GpuSet::Family(_)) || known.iter().any(|other| other == name) {
        return None;
    }
    let lower_case = name.to_ascii_lowercase();
    let help = match suggestion::nearest(&lower_case, known.iter().map(String::as_str)) {
        Some(nearest) if nearest == lower_case => {
            return Some(format!("write `{nearest}`, in lower case"));
        }
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => example.to_owned(),
    };
    let could_be_new_chip = matches!(gpus, GpuSet::Chip(_))
        && name
            .parse::<Target>()
            .is_ok_and(|target| target.processor() == name);
    if could_be_new_chip {
        return Some(format!(
            "{help} (a chip that is newer than hip-build must be in `targets`)"
        ));
    }
    Some(help)
}
