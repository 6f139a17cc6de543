//! Looking at the images of a plan and of a build.

use std::process::Command;

use hip_build::bundle::Bundle;
use serde_json::Value;

use super::project::Project;
use super::toolchains::program;

/// The targets of a source's images in a JSON report, with spaces between them.
#[track_caller]
pub(crate) fn targets_of(report: &Value, source: &str) -> String {
    images_of(report, source)
        .iter()
        .map(|image| image["target"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The images of the source with this name in a JSON report.
#[track_caller]
pub(crate) fn images_of<'a>(report: &'a Value, source: &str) -> &'a [Value] {
    let mut sources = report["groups"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["sources"].as_array().unwrap());
    sources
        .find(|it| it["name"] == source)
        .expect("the source is in the report")["images"]
        .as_array()
        .unwrap()
}

/// The code objects of a bundle by their targets, in file order.
pub(crate) fn entries(bundle: &[u8]) -> Vec<(String, Vec<u8>)> {
    let bundle = Bundle::parse(bundle).unwrap();
    bundle
        .entries()
        .filter_map(|entry| Some((entry.target()?.to_string(), entry.bytes().to_vec())))
        .collect()
}

/// What an LLVM tool prints for a code object.
pub(crate) fn dump(project: &Project, tool: &str, args: &[&str], image: &[u8]) -> Option<String> {
    std::fs::write(project.beside("image.o"), image).unwrap();
    Some(super::run(
        Command::new(program(tool)?)
            .args(args)
            .arg(project.beside("image.o")),
    ))
}

/// The instructions of a code object, without addresses and padding.
pub(crate) fn instructions(project: &Project, image: &[u8]) -> Option<Vec<String>> {
    let text = dump(project, "llvm-objdump-22", &["-d"], image)?;
    let code = text
        .lines()
        .filter_map(|line| line.strip_prefix('\t')?.split("//").next())
        .map(str::trim);
    Some(
        code.filter(|line| !["s_code_end", "s_nop 0"].contains(line))
            .map(str::to_owned)
            .collect(),
    )
}
