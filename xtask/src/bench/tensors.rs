//! The rows for a library in the shape of real ones.
//!
//! Its sources all begin with one header. That includes a large header of declarations, picks CUDA
//! or HIP under `#if`, includes the C++ library, and tests the macros of chips.

use super::cold::compare_with_ninja;
use super::context::Bench;
use super::machine::{Machine, workload_directory};
use super::ours::{self, Build};
use super::project::{GroupKind, Project};
use super::report::Goal;
use super::{peers, rebuild};
use crate::Result;

/// Builds the library cold, after a harmless edit, and after an edit that changes every kernel.
pub(super) fn builds(bench: &mut Bench) -> Result {
    let as_written = create(&bench.machine, "tensors-as-written", 1)?;
    let without_setting = ours::build(&bench.machine, &as_written)?;
    let setting = suggested_setting(&without_setting)?;
    bench.report.note(&format!("the build suggests {setting}"));

    let project = create(&bench.machine, "tensors", 1)?;
    project.add_setting(setting)?;
    let cold = ours::build(&bench.machine, &project)?;
    let peer_time = compare_with_ninja(bench, &project, &cold, Goal::AtLeast(3.0))?;
    let seconds = without_setting.seconds;
    let ratio = peer_time / seconds;
    let text = format!("without that line, {seconds:.1} s: {ratio:.2} times faster");
    bench.report.note(&text);

    let section = "// Objects.";
    let declared = format!("TL_API int tl_device_count(void);\n\n{section}");
    project.edit("include/tl.h", section, &declared)?;
    rebuild::after_harmless_edit(bench, &project, peer_time)?;

    project.edit("include/backend.h", "TL_BLOCK 256", "TL_BLOCK 128")?;
    let changed = ours::build(&bench.machine, &project)?;
    let (images, stopped) = changed.images_and_early_stops();
    let seconds = changed.seconds;
    bench.report.figure(
        &format!(
            "after an edit of every kernel, {} of {images} images are compiled in {seconds:.1} s, \
             {:.2} times faster than Ninja",
            images - stopped,
            peer_time / seconds
        ),
        seconds / cold.seconds,
        "times the cold build",
        Goal::AtMost(1.2),
    );
    Ok(())
}

/// Builds the library with no setting, and with the C++ library and HIP before any code of its own.
pub(super) fn headers_first(bench: &mut Bench) -> Result {
    let project = create(&bench.machine, "headers-first", 1)?;
    let (api, alias) = (
        "#include \"tl.h\"\n",
        "typedef __hip_bfloat16 nv_bfloat16;\n",
    );
    project.edit("include/backend.h", api, "")?;
    project.edit("include/vendor_hip.h", alias, "")?;
    let last = "#include <vector>\n";
    project.edit("include/backend.h", last, &[last, api, alias].concat())?;
    let build = ours::build(&bench.machine, &project)?;
    compare_with_ninja(bench, &project, &build, Goal::AtLeast(3.0))?;
    Ok(())
}

/// Audits a cold build of every fourth source, and then audits it again.
pub(super) fn audit(bench: &mut Bench) -> Result {
    let project = create(&bench.machine, "audit", 4)?;
    let peer_time = peers::time_ninja(&bench.machine, &project)?;
    for which in ["a cold build with --audit", "the same again"] {
        let seconds = ours::run(ours::command(&bench.machine, &project).arg("--audit"))?.seconds;
        let ratio = seconds / peer_time;
        bench.report.note(&format!(
            "{which}, {seconds:.1} s: {ratio:.2} times Ninja's {peer_time:.1} s"
        ));
    }
    Ok(())
}

/// Creates the library with every `step`th of its sources.
fn create(machine: &Machine, name: &str, step: usize) -> Result<Project> {
    let sources = machine.kernels("tensors/kernels")?;
    let sources: Vec<_> = sources.into_iter().step_by(step).collect();
    let headers = workload_directory().join("tensors/include");
    let root = machine.scratch_path(name);
    let mut project = Project::with_headers(root, GroupKind::Library, &sources, &headers)?;
    project.define("TL_USE_HIP")?;
    Ok(project)
}

/// The line for the manifest that the build's note gives.
fn suggested_setting(build: &Build) -> Result<&str> {
    let mut quoted = build.notes.iter().flat_map(|note| note.split('`'));
    let setting = quoted.find(|text| text.starts_with("precompile = "));
    Ok(setting.ok_or("the build has not suggested `precompile`")?)
}
