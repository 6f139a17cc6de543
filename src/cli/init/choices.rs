//! The targets and headers that a new package starts with: what the user asked for, or what builds
//! here.

use crate::cli::common::survey::Survey;
use crate::cli::failure::Failure;
use crate::cli::ui::output::Output;
use crate::config::Headers;
use crate::error::Problem;
use crate::lists::{comma_separated, distinct};
use crate::target::{Target, nearest_name};

/// A build has no default target. These are written into the manifest, where the user sees and
/// edits them.
const COMMON: [&str; 6] = [
    "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1201",
];

pub(super) struct Choices {
    pub(super) targets: Vec<Target>,
    pub(super) headers: Headers,
}

impl Choices {
    pub(super) fn make(
        asked: Option<&[Target]>,
        headers: Option<Headers>,
        survey: &Survey<'_>,
        output: &Output,
    ) -> Result<Self, Failure> {
        let common = || {
            distinct(
                COMMON
                    .iter()
                    .filter_map(|name| name.parse().ok())
                    .chain(survey.gpus()),
            )
        };
        let mut targets = asked.map_or_else(common, <[Target]>::to_vec);
        let kinds = headers.map_or(vec![Headers::Hip, Headers::Builtin], |it| vec![it]);
        let usable = kinds
            .into_iter()
            .filter_map(|kind| Some((kind, survey.choose(kind, &targets).ok()?)));
        let best = usable.min_by_key(|(_, it)| {
            targets
                .iter()
                .filter_map(|gpu| it.lacks(gpu.processor()))
                .count()
        });
        let lack = |target: &Target| {
            best.as_ref()
                .and_then(|(_, toolchain)| toolchain.lacks(target.processor()))
        };

        if let Some(unknown) = targets
            .iter()
            .find(|it| asked.is_some() && it.info().is_none() && lack(it).is_some())
        {
            let fix = nearest_name(unknown.processor()).map_or("check the name".into(), |it| {
                format!("did you mean `{it}`?")
            });
            return Err(Failure::input(
                Problem::new(format!(
                    "neither hip-build nor the compiler knows {unknown}"
                ))
                .with_help(fix),
            ));
        }
        if asked.is_none() {
            if targets.iter().any(|target| lack(target).is_none()) {
                targets.retain(|target| lack(target).is_none());
            }
            output.note(format_args!(
                "no --targets, so the manifest lists {}; edit them there",
                comma_separated(&targets)
            ));
        }
        for lack in targets.iter().filter_map(lack) {
            output.warning(format_args!(
                "{lack}; `cargo hip-build doctor` says what to do"
            ));
        }
        if best.is_none() {
            output.warning(
                "no toolchain here can build the kernels; `cargo hip-build doctor` says what to \
                 install",
            );
        }
        let chosen = headers
            .or(best.map(|(kind, _)| kind))
            .unwrap_or(Headers::Builtin);
        if headers.is_none() && chosen == Headers::Builtin {
            output.note(
                "no installed HIP builds for all targets, so the manifest has `headers = \
                 \"builtin\"`",
            );
        }
        Ok(Self {
            targets,
            headers: chosen,
        })
    }
}
