//! `inspect`: the bundles, images and kernels in files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::bundle::{CodeObject, Kernel};
use crate::cli::common::input::{self, Input};
use crate::cli::failure::Failure;
use crate::cli::ui::bundles::{bundle_to_json, demangle, kind_name};
use crate::cli::ui::output::{BOLD, Output, WARNING, count, paint};
use crate::cli::ui::table::{Table, or_dash};
use crate::target::WaveSize;
use crate::verify::{Image, Summary, Totals};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// Bundles, code objects, objects, archives, shared libraries or executables
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// List each kernel with its registers, LDS, scratch and spills
    #[arg(long)]
    kernels: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<(), Failure> {
    let mut files = Vec::new();
    let mut all_readable = true;
    for path in &arguments.files {
        let mut input = Input::open(path, output);
        let mut totals = Totals::default();
        let (mut found, mut bundles) = (0, Vec::new());
        input.each_bundle(|number, bundle| {
            let summary = Summary::read(number, bundle)?;
            found += 1;
            totals.add(&summary);
            if arguments.json {
                bundles.push(bundle_json(&summary, arguments.kernels));
            } else {
                print_bundle(path, &summary, arguments.kernels, output);
            }
            for warning in summary.warnings() {
                output.warning(format_args!("{}: {summary}: {warning}", path.display()));
            }
            Ok(())
        });
        all_readable &= input.errors().is_empty();
        if arguments.json {
            files.push(json!({
                "path": path.to_string_lossy(),
                "bundles": bundles,
                "targets": totals_json(&totals),
                "advice": totals.advice(),
                "errors": input.errors(),
            }));
        } else if found > 0 || input.errors().is_empty() {
            print_totals(path, found, &totals, output);
        }
        if let Some(advice) = totals.advice() {
            output.warning(format_args!("{}: {advice}", path.display()));
        }
    }
    if arguments.json {
        output.json(json!({ "files": files }));
    }
    input::outcome(all_readable)
}

fn print_bundle(path: &Path, bundle: &Summary, with_kernels: bool, output: &Output) {
    let name = paint(BOLD, path.display());
    output.print(format_args!(
        "{name}: {bundle}: {}, {} bytes",
        bundle.format, bundle.stored_size
    ));
    let mut images =
        Table::new(["target", "kind", "bytes", "version", "wave", "kernels"]).indented(2);
    for image in &bundle.images {
        let code = image.code.as_ref();
        images.row([
            if image.is_mislabelled() {
                paint(WARNING, image.name())
            } else {
                image.name()
            },
            kind_name(image.kind).to_owned(),
            image.size.to_string(),
            or_dash(code.map(CodeObject::version)),
            or_dash(code.and_then(CodeObject::wave_size).map(WaveSize::lanes)),
            or_dash(code.map(|code| code.kernels().len())),
        ]);
    }
    output.print(format_args!("{images}\n"));
    if with_kernels && !bundle.kernel_names().is_empty() {
        let mut kernels = Table::new([
            "target", "vgprs", "sgprs", "lds", "scratch", "spills", "kernel",
        ])
        .indented(2);
        for image in &bundle.images {
            for kernel in image.kernels() {
                let uses = [
                    kernel.vgprs(),
                    kernel.sgprs(),
                    kernel.lds_bytes(),
                    kernel.scratch_bytes(),
                    kernel.spills(),
                ];
                let uses = uses.map(|number| number.to_string());
                kernels.row(
                    [image.name()]
                        .into_iter()
                        .chain(uses)
                        .chain([demangle(kernel.name())]),
                );
            }
        }
        output.print(format_args!("{kernels}\n"));
    }
}

fn print_totals(path: &Path, bundles: usize, totals: &Totals, output: &Output) {
    let name = paint(BOLD, path.display());
    if bundles == 0 {
        output.print(format_args!("{name}: no device code"));
    } else if bundles > 1 {
        let mut table = Table::new(["target", "images", "bytes", "in file"]).indented(2);
        for (target, total) in &totals.0 {
            table.row([
                target.clone(),
                total.images.to_string(),
                total.size.to_string(),
                total.stored_size.to_string(),
            ]);
        }
        output.print(format_args!(
            "{name}: {} in all\n{table}\n",
            count(bundles, "bundle")
        ));
    }
}

fn totals_json(totals: &Totals) -> Value {
    let rows = totals.0.iter().map(|(target, total)| {
        json!({ "target": target, "images": total.images, "size": total.size, "stored_size": total.stored_size })
    });
    rows.collect()
}

fn bundle_json(bundle: &Summary, with_kernels: bool) -> Value {
    let mut fields = bundle_to_json(bundle);
    fields["images"] = bundle
        .images
        .iter()
        .map(|image| image_json(image, with_kernels))
        .collect();
    fields
}

fn image_json(image: &Image, with_kernels: bool) -> Value {
    let code = image.code.as_ref();
    let mut fields = json!({
        "id": image.id,
        "kind": kind_name(image.kind),
        "target": image.target().map(ToString::to_string),
        "mislabelled": image.is_mislabelled(),
        "size": image.size,
        "code_object_version": code.map(CodeObject::version),
        "wave_size": code.and_then(CodeObject::wave_size).map(WaveSize::lanes),
        "kernel_count": code.map(|code| code.kernels().len()),
    });
    if with_kernels {
        fields["kernels"] = image.kernels().iter().map(kernel_json).collect();
    }
    fields
}

fn kernel_json(kernel: &Kernel) -> Value {
    json!({
        "name": kernel.name(),
        "demangled": demangle(kernel.name()),
        "wave_size": kernel.wave_size().lanes(),
        "vgprs": kernel.vgprs(),
        "agprs": kernel.agprs(),
        "sgprs": kernel.sgprs(),
        "lds_bytes": kernel.lds_bytes(),
        "scratch_bytes": kernel.scratch_bytes(),
        "spills": kernel.spills(),
    })
}
