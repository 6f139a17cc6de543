//! Bindings for the kernels of the benchmark, which are written as real ones are.

use std::collections::BTreeSet;

use super::generated;
use crate::support::project::Project;
use crate::support::toolchains::{self, Toolchain};
use crate::support::{files_below, repository, rustc};

/// Builds the small and the heavy kernels with bindings, and returns the names of the structs that Rust gets.
fn structs_with(toolchain: &Toolchain, settings: &str) -> BTreeSet<String> {
    let project = Project::new(toolchain);
    let workload = repository().join("xtask/bench");
    let directories = ["include", "small", "heavy"].map(|name| workload.join(name));
    for file in directories.iter().flat_map(|path| files_below(path)) {
        let name = file.file_name().unwrap().to_str().unwrap();
        project.write(&format!("k/{name}"), std::fs::read(&file).unwrap());
    }
    project.write("missing.h", include_str!("programs/missing_declarations.h"));
    // Optimising takes most of the time, and changes no type.
    let common = "bindings = true\nexport = ['kBlock']\nopt-level = 0";
    project.modules("gfx1100", &format!("{common}\n{settings}"));
    project.build(&[]).says(0, &[]);
    rustc::assert_passes_lints(&project);

    let text = generated(&project);
    let modules: Vec<_> = text
        .split("/// The bindings of the fat binary")
        .skip(1)
        .collect();
    assert_eq!(modules.len(), 27);
    assert!(
        modules
            .iter()
            .all(|module| module.contains("impl types::Kernel for"))
    );
    let structs = text.split("pub struct ").skip(1);
    structs
        .map(|rest| rest.split([' ', '(']).next().unwrap().to_owned())
        .collect()
}

#[test]
fn all_kernels_get_the_same_bindings_from_clang_19_22_and_24() {
    let of_22 = structs_with(&need!(toolchains::clang22_hip7()), "");
    assert!(of_22.contains("RmsNormBf16Args"), "{of_22:?}");
    assert_eq!(structs_with(&need!(toolchains::clang19_hip64()), ""), of_22);
    let repair = "force-include = ['missing.h']";
    assert_eq!(
        structs_with(&need!(toolchains::clang24_hip7()), repair),
        of_22
    );
}
