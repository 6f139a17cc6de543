//! The flags that a hipcc would give to clang. We run clang ourselves, and so pass them on.

use super::environment::GroupEnvironment;
use crate::config::flags::{GivenBy, UserFlags};
use crate::config::{Given, HIPCC_APPEND, Origin, Problems};
use crate::error::Problem;
use crate::path_text::PathText;
use crate::toolchain::setting_in_place_of;

/// The flags of the toolchain's hipcc, if it has one.
pub(super) fn hipcc_flags(environment: GroupEnvironment<'_>, problems: &mut Problems) -> UserFlags {
    let Some((hipcc, words)) = &environment.toolchain.hipcc else {
        return UserFlags::default();
    };
    let origin = Origin::Place(format!("the flags of {}", hipcc.native()));
    let arguments = words
        .iter()
        .map(|word| Given {
            value: word.clone(),
            origin: origin.clone(),
        })
        .collect();
    let mut flags = UserFlags::parse(arguments, GivenBy::Hipcc, environment.root, problems);

    // The user should hear of an appended flag that does nothing, and not of one that hipcc always
    // passes.
    let appended = environment.prober.env.get(HIPCC_APPEND).unwrap_or_default();
    for flag in &mut flags.flags {
        if flag
            .arguments
            .iter()
            .all(|argument| appended.contains(argument))
        {
            flag.given_by = GivenBy::User;
            flag.origin = Origin::Variable(HIPCC_APPEND.into());
        }
    }
    flags
}

/// Warnings for the flags that the user appended to hipcc's, and that are not passed on. That is
/// all of them without a hipcc, and otherwise those about which a setting decides.
pub(super) fn unused_hipcc_flags(environment: GroupEnvironment<'_>) -> Vec<String> {
    let appended = environment.prober.env.get(HIPCC_APPEND).unwrap_or_default();
    if environment.toolchain.hipcc.is_none() && !appended.trim().is_empty() {
        let problem = Problem::new(format!(
            "{HIPCC_APPEND} is not used, since the compiler {} is not a hipcc",
            environment.toolchain.compiler.path.native()
        ))
        .with_help("move its flags to the `flags` setting, or name a hipcc in HIPBUILD_COMPILER");
        return vec![problem.to_string()];
    }
    let mut warnings = Vec::new();
    for word in shlex::split(&appended).unwrap_or_default() {
        if let Some(setting) = setting_in_place_of(&word) {
            warnings.push(
                Problem::new(format!("the flag `{word}` in {HIPCC_APPEND} is not used"))
                    .with_help(format!("use the `{setting}` setting"))
                    .to_string(),
            );
        }
    }
    warnings
}
