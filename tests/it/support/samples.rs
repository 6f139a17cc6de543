//! Small sources and packages that compile quickly, and a way to see which value a kernel was
//! given.

use super::project::Project;
use super::toolchains;

/// Numbers that occur in no output by chance.
pub(crate) const FIRST: u32 = 0x5eed_1111;
pub(crate) const SECOND: u32 = 0x5eed_2222;

/// All that a kernel and its host stub need of HIP's headers, which take twenty times as long to
/// compile.
pub(crate) const DECLARATIONS: &str = r#"#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, decltype(sizeof 0), void*);
"#;

/// A kernel that stores the value of an expression.
pub(crate) fn storing(value: impl std::fmt::Display) -> String {
    format!("extern \"C\" __global__ void store(int* p) {{ *p = {value}; }}\n")
}

/// Whether an output has this number, as the literal of an instruction or as data.
pub(crate) fn has_number(output: &[u8], number: u32) -> bool {
    has_bytes(output, number.to_le_bytes())
}

pub(crate) fn has_bytes(output: &[u8], part: impl AsRef<[u8]>) -> bool {
    output
        .windows(part.as_ref().len())
        .any(|window| window == part.as_ref())
}

/// A package with the built-in headers, whose module group `k` has the source `k/a.hip`.
pub(crate) fn module(targets: &str, settings: &str, source: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project.modules(targets, settings).write("k/a.hip", source);
    Some(project)
}

/// A package whose library `ops` has the source `k/a.hip`, with [`DECLARATIONS`] in place of HIP's
/// headers.
pub(crate) fn library(targets: &str, settings: &str, source: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_hip7()?);
    set_library(&project, targets, settings);
    project.write("k/a.hip", format!("{DECLARATIONS}{source}"));
    Some(project)
}

/// Writes the manifest of such a package.
pub(crate) fn set_library(project: &Project, targets: &str, settings: &str) {
    let library = "libraries.ops.sources = 'k'\nlibraries.ops.flags = '-nogpuinc'";
    project.manifest(&format!("targets = '{targets}'\n{library}\n{settings}"));
}
