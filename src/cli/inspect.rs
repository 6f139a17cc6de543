//! `inspect`: the bundles, images and kernels in files.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::common::input::InputFile;
use super::common::wildcards;
use super::error::CommandError;
use super::ui::bundles::{common_bundle_fields, demangle, kind_name, print_bundle_warnings};
use super::ui::console::Console;
use super::ui::style::{BOLD, WARNING, paint};
use super::ui::table::{TextTable, optional_cell};
use super::ui::text::count;
use crate::bundle::{CodeObject, Kernel};
use crate::path_text::PathText;
use crate::target::WaveSize;
use crate::verify::{BundleSummary, ImageSummary, SizesByTarget};

#[derive(Debug, clap::Args)]
pub(super) struct InspectArguments {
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

/// What was found in one file.
#[derive(Default)]
struct InspectedFile {
    bundle_count: usize,
    /// The report of each bundle, with `--json`. Text is printed as each bundle is read instead.
    bundles_as_json: Vec<Value>,
    sizes: SizesByTarget,
    errors: Vec<String>,
}

pub(super) fn run(arguments: &InspectArguments, console: &Console) -> Result<(), CommandError> {
    let mut files_as_json = Vec::new();
    let mut all_readable = true;
    for path in &wildcards::expand(&arguments.files) {
        let file = inspect_file(path, arguments, console);
        all_readable &= file.errors.is_empty();
        if arguments.json {
            files_as_json.push(file_to_json(path, &file));
        } else {
            print_totals(path, &file, console);
        }
        if let Some(advice) = file.sizes.advice() {
            console.warning(format_args!("{}: {advice}", path.native()));
        }
    }
    if arguments.json {
        console.print_json(json!({ "files": files_as_json }));
    }
    if !all_readable {
        return Err(CommandError::bad_input_already_printed());
    }
    Ok(())
}

/// Reads each bundle of a file, and prints it or keeps it as JSON.
fn inspect_file(path: &Path, arguments: &InspectArguments, console: &Console) -> InspectedFile {
    let mut input = InputFile::open(path, console);
    let mut file = InspectedFile::default();
    input.for_each_bundle(|number, bundle| {
        let summary = BundleSummary::read(number, bundle)?;
        file.bundle_count += 1;
        file.sizes.add(&summary);
        if arguments.json {
            file.bundles_as_json
                .push(bundle_to_json(&summary, arguments));
        } else {
            print_bundle(path, &summary, arguments, console);
        }
        print_bundle_warnings(path, &summary, console);
        Ok(())
    });
    file.errors = input.errors().to_vec();
    file
}

fn print_bundle(
    path: &Path,
    bundle: &BundleSummary,
    arguments: &InspectArguments,
    console: &Console,
) {
    let name = paint(BOLD, path.native());
    console.print(format_args!(
        "{name}: {bundle}: {}, {} bytes",
        bundle.format, bundle.stored_size
    ));
    console.print(format_args!("{}\n", image_table(bundle)));
    if arguments.kernels && !bundle.kernel_names().is_empty() {
        console.print(format_args!("{}\n", kernel_table(bundle)));
    }
}

fn image_table(bundle: &BundleSummary) -> TextTable {
    let titles = ["target", "kind", "bytes", "version", "wave", "kernels"];
    let mut table = TextTable::new(titles).indented(2);
    for image in &bundle.images {
        let mut name = image.name();
        if image.is_mislabelled() {
            name = paint(WARNING, name);
        }
        let code = image.code.as_ref();
        table.add_row([
            name,
            kind_name(image.kind).to_owned(),
            image.size.to_string(),
            optional_cell(code.map(CodeObject::version)),
            optional_cell(code.and_then(CodeObject::wave_size).map(WaveSize::lanes)),
            optional_cell(code.map(|code| code.kernels().len())),
        ]);
    }
    table
}

fn kernel_table(bundle: &BundleSummary) -> TextTable {
    let titles = [
        "target", "vgprs", "sgprs", "lds", "scratch", "spills", "kernel",
    ];
    let mut table = TextTable::new(titles).indented(2);
    for image in &bundle.images {
        for kernel in image.kernels() {
            table.add_row([
                image.name(),
                kernel.vgprs().to_string(),
                kernel.sgprs().to_string(),
                kernel.lds_bytes().to_string(),
                kernel.scratch_bytes().to_string(),
                kernel.spills().to_string(),
                demangle(kernel.name()),
            ]);
        }
    }
    table
}

/// Prints the size of each target in a file of several bundles, or says that a file has none.
fn print_totals(path: &Path, file: &InspectedFile, console: &Console) {
    let name = paint(BOLD, path.native());
    if file.bundle_count == 0 && file.errors.is_empty() {
        console.print(format_args!("{name}: no device code"));
    }
    if file.bundle_count > 1 {
        let mut table = TextTable::new(["target", "images", "bytes", "in file"]).indented(2);
        for (target, total) in &file.sizes.by_name {
            table.add_row([
                target.clone(),
                total.images.to_string(),
                total.size.to_string(),
                total.stored_size.to_string(),
            ]);
        }
        let bundles = count(file.bundle_count, "bundle");
        console.print(format_args!("{name}: {bundles} in all\n{table}\n"));
    }
}

fn file_to_json(path: &Path, file: &InspectedFile) -> Value {
    let mut targets = Vec::new();
    for (target, total) in &file.sizes.by_name {
        targets.push(json!({
            "target": target,
            "images": total.images,
            "size": total.size,
            "stored_size": total.stored_size,
        }));
    }
    json!({
        "path": path.to_string_lossy(),
        "bundles": file.bundles_as_json,
        "targets": targets,
        "advice": file.sizes.advice(),
        "errors": file.errors,
    })
}

fn bundle_to_json(bundle: &BundleSummary, arguments: &InspectArguments) -> Value {
    let mut images = Vec::new();
    for image in &bundle.images {
        let mut fields = image_to_json(image);
        if arguments.kernels {
            fields["kernels"] = image.kernels().iter().map(kernel_to_json).collect();
        }
        images.push(fields);
    }
    let mut fields = common_bundle_fields(bundle);
    fields["images"] = images.into();
    fields
}

fn image_to_json(image: &ImageSummary) -> Value {
    let code = image.code.as_ref();
    json!({
        "id": image.id,
        "kind": kind_name(image.kind),
        "target": image.target().map(ToString::to_string),
        "mislabelled": image.is_mislabelled(),
        "size": image.size,
        "code_object_version": code.map(CodeObject::version),
        "wave_size": code.and_then(CodeObject::wave_size).map(WaveSize::lanes),
        "kernel_count": code.map(|code| code.kernels().len()),
    })
}

fn kernel_to_json(kernel: &Kernel) -> Value {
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
