//! The check that the key `precompile` names only headers which may be precompiled.

use super::precompilable_headers::{self, FLOAT_LIMITS};
use crate::config::{Config, Problems};
use crate::error::Result;
use crate::suggestion::nearest;

/// Fails with each name that is not on the list. It would keep those after it from being
/// precompiled too.
pub(crate) fn check_precompile(config: &Config) -> Result<()> {
    let mut problems = Problems::default();
    for group in &config.groups {
        for given in &group.settings.precompile {
            let name = given.value.as_str();
            if precompilable_headers::header_named(name).is_none() && !FLOAT_LIMITS.contains(&name)
            {
                let cause = format!("`precompile` has {name:?}, which cannot be precompiled");
                problems.add(&given.origin, &cause, &fix_for(name));
            } else if config.root.join(name).is_file() {
                // The compiler looks for a forced include in the package's directory first.
                let cause = format!(
                    "`precompile` has {name:?}, and a file of the package would be taken for it"
                );
                problems.add(&given.origin, &cause, "leave it out, or move that file");
            }
        }
    }
    problems.finish()
}

fn fix_for(name: &str) -> String {
    let rule = "it takes HIP's runtime and number types, and the common headers of the C and C++ \
                libraries; leave any other out, or put it into `force-include`";
    let bare = name.trim_matches(['<', '>', ' ']).to_ascii_lowercase();
    let mut listed = precompilable_headers::all();
    let similar = listed
        .find(|header| header.strip_prefix("hip/") == Some(&bare))
        .or_else(|| nearest(&bare, precompilable_headers::all()));
    match similar {
        Some(header) => format!("did you mean {header:?}? {rule}"),
        None => rule.to_owned(),
    }
}
