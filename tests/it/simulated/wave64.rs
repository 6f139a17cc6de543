//! The manual's reduction in a wave of 64, on the chips whose own size is 32.

use simulator::Launch;

use super::Loaded;
use crate::support::project::Project;
use crate::support::toolchains::Toolchain;
use crate::support::{runtimes, toolchains};

/// 0 + 1 + … + 63.
const RIGHT: f32 = 2016.0;

/// What comes out if each half of the wave shuffles by itself.
const HALVES_APART: f32 = 992.0;

const SHUFFLE_WARNING: &str = "give wrong results";

/// The first C++ example of the manual's page.
fn reduction() -> String {
    let page = include_str!("../../../docs/wave-size.md");
    let (_, rest) = page.split_once("```cpp\n").unwrap();
    let (kernel, _) = rest.split_once("```").unwrap();
    format!("#include <hip/hip_runtime.h>\nextern \"C\" {kernel}")
}

/// The sum on each GPU, and the build's warnings.
fn sums(toolchain: &Toolchain, gpus: &[&str]) -> Option<(Vec<f32>, String)> {
    let runtime = runtimes::hip_7_2()?;
    let project = Project::new(toolchain);
    project.modules(&gpus.join(","), "wave-size = 64");
    let run = project.write("k/a.hip", reduction()).build(&[]);
    run.says(0, &[]);

    let numbers: Vec<u8> = (0..64_u8)
        .flat_map(|it| f32::from(it).to_le_bytes())
        .collect();
    let mut sums = Vec::new();
    for gpu in gpus {
        let mut loaded = Loaded::new(&runtime, gpu, &project.output("k/a.hipfb"));
        let output = loaded
            .try_run("sum", Launch::threads(64), &numbers)
            .unwrap();
        sums.push(f32::from_le_bytes(*output.first_chunk().unwrap()));
    }
    Some((sums, run.stderr))
}

#[test]
fn is_right_with_the_builtin_headers() {
    for toolchain in [toolchains::clang22_builtin(), toolchains::clang19_builtin()] {
        let gpus = ["gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];
        let (sums, warnings) = need!(sums(&need!(toolchain), &gpus));
        assert_eq!(sums, [RIGHT; 5]);
        assert!(!warnings.contains(SHUFFLE_WARNING), "{warnings}");
    }
}

#[test]
fn is_wrong_with_hips_headers_exactly_where_the_warning_says() {
    let toolchain = need!(toolchains::clang22_hip7());
    let (found, warnings) = need!(sums(&toolchain, &["gfx1030", "gfx1100", "gfx1201"]));
    assert_eq!(found, [HALVES_APART, HALVES_APART, RIGHT]);
    for part in [
        "on gfx1030, gfx1100, HIP's `__shfl`",
        SHUFFLE_WARNING,
        "headers = \"builtin\"",
    ] {
        assert!(warnings.contains(part), "no {part:?} in:\n{warnings}");
    }

    let (_, warnings) = need!(sums(&toolchain, &["gfx1201"]));
    assert!(!warnings.contains(SHUFFLE_WARNING), "{warnings}");
}
