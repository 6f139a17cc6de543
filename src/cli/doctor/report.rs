//! A diagnosis as text and as JSON.

use std::fmt::Display;

use serde_json::{Value, json};

use super::diagnosis::Diagnosis;
use super::findings::{ToolchainFindings, UnchosenCandidate};
use crate::cli::common::machine::can_build;
use crate::cli::ui::console::Console;
use crate::cli::ui::style::{BAD, BOLD, GOOD, paint};
use crate::cli::ui::text::to_strings;
use crate::lists::comma_separated;
use crate::path_text::PathText;
use crate::sys::fs;
use crate::target::Target;
use crate::toolchain::Toolchain;

/// Prints the package, this machine's GPUs, and a section for each toolchain.
pub(super) fn print_diagnosis(diagnosis: &Diagnosis, console: &Console) {
    let package = diagnosis.manifest_path.as_deref().unwrap_or("none");
    let gpus = if diagnosis.gpus.is_empty() {
        "none, and a build needs none".to_owned()
    } else {
        comma_separated(&diagnosis.gpus)
    };
    console.print(format_args!("package: {package}\nGPUs here: {gpus}"));
    for findings in &diagnosis.toolchains {
        console.print(format_args!("\n{}", findings_to_text(findings)));
    }
}

fn findings_to_text(findings: &ToolchainFindings) -> String {
    let title = format!("headers = \"{}\"", findings.headers);
    let mut lines = vec![paint(BOLD, title)];
    if let Some(toolchain) = &findings.toolchain {
        lines.extend(compiler_lines(toolchain));
        lines.extend(installation_lines(toolchain, findings));
        lines.extend(target_lines(toolchain, &findings.targets));
        lines.push(trial_line(findings));
    } else {
        lines.push(labelled("compiler", paint(BAD, "none that works")));
    }
    lines.extend(findings.unchosen.iter().map(unchosen_line));
    lines.join("\n")
}

/// One line of a toolchain's section.
fn labelled(label: &str, value: impl Display) -> String {
    format!("  {label:<16}  {value}")
}

/// The compiler, why it was chosen, and its linker.
fn compiler_lines(toolchain: &Toolchain) -> Vec<String> {
    let mut lines = vec![labelled("compiler", &toolchain.compiler)];
    if let Some(hipcc) = hipcc_path(toolchain) {
        lines.push(labelled("named by", hipcc));
    }
    lines.push(labelled("why", &toolchain.why));
    let linker = match &toolchain.compiler.linker {
        Some(path) => path.native(),
        None => "the compiler's own choice".to_owned(),
    };
    lines.push(labelled("linker", linker));
    lines
}

/// The parts of the HIP installation. With the built-in headers there is none.
fn installation_lines(toolchain: &Toolchain, findings: &ToolchainFindings) -> Vec<String> {
    let Some(hip) = &toolchain.hip else {
        return Vec::new();
    };
    let headers = format!(
        "HIP {} in {}",
        hip.full_version,
        hip.include_directory().native()
    );
    let device_libraries = hip.device_libraries.directory.native();
    let runtime = match &findings.runtime {
        Some(path) => path.native(),
        None => "not found; libraries need it to link, modules do not".to_owned(),
    };
    vec![
        labelled("headers", headers),
        labelled("device libraries", device_libraries),
        labelled("runtime", runtime),
    ]
}

/// Which of `targets` the toolchain can build and which not. Without targets, all that it can
/// build.
fn target_lines(toolchain: &Toolchain, targets: &[Target]) -> Vec<String> {
    if targets.is_empty() {
        let processors = comma_separated(buildable_processors(toolchain));
        return vec![labelled("can build", processors)];
    }
    let (buildable, lacking): (Vec<_>, Vec<_>) = targets
        .iter()
        .partition(|target| can_build(toolchain, target));
    let mut lines = Vec::new();
    if !buildable.is_empty() {
        lines.push(labelled("can build", comma_separated(buildable)));
    }
    if !lacking.is_empty() {
        lines.push(labelled("cannot build", comma_separated(lacking)));
    }
    lines
}

fn trial_line(findings: &ToolchainFindings) -> String {
    let result = match &findings.trial_images {
        Some(images) => format!("{} for {}", paint(GOOD, "passed"), comma_separated(images)),
        None => paint(BAD, "failed"),
    };
    labelled("trial compile", result)
}

fn unchosen_line(unchosen: &UnchosenCandidate) -> String {
    let UnchosenCandidate { candidate, state } = unchosen;
    let compiler = candidate.compiler.native();
    let description = match &candidate.root {
        Some(root) => format!("{compiler} with {}: {state}", root.native()),
        None => format!("{compiler}: {state}"),
    };
    labelled("also found", description)
}

pub(super) fn diagnosis_to_json(diagnosis: &Diagnosis) -> Value {
    json!({
        "ok": diagnosis.problems.is_empty(),
        "manifest": diagnosis.manifest_path,
        "gpus": to_strings(&diagnosis.gpus),
        "toolchains": diagnosis.toolchains.iter().map(findings_to_json).collect::<Value>(),
        "problems": diagnosis.problems,
        "warnings": diagnosis.warnings,
    })
}

fn findings_to_json(findings: &ToolchainFindings) -> Value {
    let toolchain = findings.toolchain.as_ref();
    let compiler = toolchain.map(|toolchain| &toolchain.compiler);
    let linker = compiler.and_then(|compiler| compiler.linker.as_deref());
    let hip = toolchain.and_then(|toolchain| toolchain.hip.as_ref());
    let targets: Value = findings
        .targets
        .iter()
        .map(|target| target_to_json(target, toolchain))
        .collect();
    json!({
        "headers": findings.headers.to_string(),
        "ok": findings.problems.is_empty(),
        "compiler": compiler.map(|compiler| fs::text(&compiler.path)),
        "compiler_version": compiler.map(|compiler| &compiler.version),
        "hipcc": toolchain.and_then(hipcc_path),
        "why": toolchain.map(|toolchain| &toolchain.why),
        "linker": linker.map(fs::text),
        "hip_root": hip.map(|hip| fs::text(&hip.root)),
        "hip_version": hip.map(|hip| &hip.full_version),
        "device_libraries": hip.map(|hip| fs::text(&hip.device_libraries.directory)),
        "runtime": findings.runtime.as_deref().map(fs::text),
        "buildable": toolchain.map(buildable_processors).unwrap_or_default(),
        "targets": targets,
        "trial": findings.trial_images.as_deref().map(to_strings),
        "others": findings.unchosen.iter().map(unchosen_to_json).collect::<Value>(),
    })
}

/// Whether the toolchain can build a target, and if not, why.
fn target_to_json(target: &Target, toolchain: Option<&Toolchain>) -> Value {
    let reason = match toolchain {
        Some(toolchain) => toolchain.lacks(target.processor()),
        None => Some("no toolchain works".to_owned()),
    };
    json!({ "target": target.to_string(), "ok": reason.is_none(), "reason": reason })
}

fn unchosen_to_json(unchosen: &UnchosenCandidate) -> Value {
    json!({
        "compiler": fs::text(&unchosen.candidate.compiler),
        "root": unchosen.candidate.root.as_deref().map(fs::text),
        "state": unchosen.state,
    })
}

/// The hipcc that named the compiler, if one did.
fn hipcc_path(toolchain: &Toolchain) -> Option<String> {
    let (path, _flags) = toolchain.hipcc.as_ref()?;
    Some(path.native())
}

/// The processors that the compiler knows and for which there are device libraries, if it needs
/// any.
fn buildable_processors(toolchain: &Toolchain) -> Vec<&str> {
    let known = toolchain.compiler.processors.iter().map(String::as_str);
    known
        .filter(|name| toolchain.lacks(name).is_none())
        .collect()
}
