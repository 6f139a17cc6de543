//! An examination as text and as JSON.

use std::fmt::Write as _;

use serde_json::{Value, json};

use super::examine::Examination;
use crate::cli::ui::output::{BAD, BOLD, GOOD, list, paint};
use crate::sys::fs;
use crate::target::Target;
use crate::toolchain::{Candidate, Toolchain};

pub(super) fn describe(examination: &Examination) -> String {
    let mut rows = examination.toolchain.as_ref().map_or_else(
        || vec![("compiler", paint(BAD, "none that works"))],
        |toolchain| rows(examination, toolchain),
    );
    for (Candidate { compiler, root }, state) in &examination.others {
        let root = root
            .as_ref()
            .map(|root| format!(" with {}", root.display()))
            .unwrap_or_default();
        rows.push((
            "also found",
            format!("{}{root}: {state}", compiler.display()),
        ));
    }
    let mut text = paint(BOLD, format_args!("headers = \"{}\"", examination.headers));
    for (label, value) in rows {
        let _ = write!(text, "\n  {label:<16}  {value}");
    }
    text
}

fn rows(examination: &Examination, toolchain: &Toolchain) -> Vec<(&'static str, String)> {
    let Toolchain {
        compiler,
        hipcc,
        hip,
        why,
        ..
    } = toolchain;
    let mut rows = vec![("compiler", compiler.to_string())];
    rows.extend(hipcc.iter().map(|hipcc| ("named by", fs::text(&hipcc.0))));
    rows.push(("why", why.clone()));
    rows.push((
        "linker",
        compiler
            .linker
            .as_deref()
            .map_or("the compiler's own choice".into(), fs::text),
    ));
    if let Some(hip) = hip {
        rows.push((
            "headers",
            format!(
                "HIP {} in {}",
                hip.full_version,
                hip.include_directory().display()
            ),
        ));
        rows.push((
            "device libraries",
            fs::text(&hip.device_libraries.directory),
        ));
        let absent = "not found; libraries need it to link, modules do not";
        rows.push((
            "runtime",
            examination
                .runtime
                .as_deref()
                .map_or(absent.into(), fs::text),
        ));
    }
    let (able, unable): (Vec<_>, Vec<_>) = examination
        .targets
        .iter()
        .partition(|target| toolchain.lacks(target.processor()).is_none());
    if examination.targets.is_empty() {
        rows.push(("can build", list(buildable(toolchain), usize::MAX)));
    }
    for (label, targets) in [("can build", able), ("cannot build", unable)] {
        rows.extend((!targets.is_empty()).then(|| (label, list(targets, usize::MAX))));
    }
    let passed = |images| format!("{} for {}", paint(GOOD, "passed"), list(images, usize::MAX));
    rows.push((
        "trial compile",
        examination
            .trial
            .as_ref()
            .map_or_else(|| paint(BAD, "failed"), passed),
    ));
    rows
}

pub(super) fn to_json(examination: &Examination) -> Value {
    let toolchain = examination.toolchain.as_ref();
    let hip = toolchain.and_then(|it| it.hip.as_ref());
    let target = |target: &Target| {
        let reason = toolchain.map_or(Some("no toolchain works".into()), |it| {
            it.lacks(target.processor())
        });
        json!({ "target": target.to_string(), "ok": reason.is_none(), "reason": reason })
    };
    let other = |(it, state): &(Candidate, String)| json!({ "compiler": fs::text(&it.compiler), "root": it.root.as_deref().map(fs::text), "state": state });
    json!({
        "headers": examination.headers.to_string(),
        "ok": examination.problems.is_empty(),
        "compiler": toolchain.map(|it| fs::text(&it.compiler.path)),
        "compiler_version": toolchain.map(|it| &it.compiler.version),
        "hipcc": toolchain.and_then(|it| it.hipcc.as_ref()).map(|hipcc| fs::text(&hipcc.0)),
        "why": toolchain.map(|it| &it.why),
        "linker": toolchain.and_then(|it| it.compiler.linker.as_deref()).map(fs::text),
        "hip_root": hip.map(|hip| fs::text(&hip.root)),
        "hip_version": hip.map(|hip| &hip.full_version),
        "device_libraries": hip.map(|hip| fs::text(&hip.device_libraries.directory)),
        "runtime": examination.runtime.as_deref().map(fs::text),
        "buildable": toolchain.map(buildable).unwrap_or_default(),
        "targets": examination.targets.iter().map(target).collect::<Value>(),
        "trial": examination.trial.as_ref().map(|images| images.iter().map(ToString::to_string).collect::<Value>()),
        "others": examination.others.iter().map(other).collect::<Value>(),
    })
}

fn buildable(toolchain: &Toolchain) -> Vec<&str> {
    toolchain
        .compiler
        .processors
        .iter()
        .map(String::as_str)
        .filter(|name| toolchain.lacks(name).is_none())
        .collect()
}
