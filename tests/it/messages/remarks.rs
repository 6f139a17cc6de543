//! Remarks describe one image, so those of different images are never merged.

use std::fmt::Write;

use crate::support::project::{Project, Run};
use crate::support::report::{jobs, warnings};
use crate::support::samples::{library, module};

const RESOURCE_USAGE: &str = "flags = '-Rpass-analysis=kernel-resource-usage'";

/// The first line of a kernel's block, one from its middle, and the last.
const LINES: [&str; 3] = [
    "Function Name: ",
    "Occupancy [waves/SIMD]: ",
    "LDS Size [bytes/block]: ",
];

fn kernels(count: usize) -> String {
    let mut source = String::new();
    for number in 0..count {
        writeln!(
            source,
            "extern \"C\" __global__ void kernel_{number}(int* p) {{ *p = 1; }}"
        )
        .unwrap();
    }
    source
}

/// How many blocks are shown for an image. Each must be whole.
#[track_caller]
fn blocks_of(build: &Run, image: &str) -> usize {
    let text: String = warnings(build)
        .into_iter()
        .filter(|warning| warning.contains(image))
        .collect();
    let counts = LINES.map(|line| text.matches(line).count());
    assert_eq!(counts, [counts[0]; 3], "{image}:\n{text}");
    counts[0]
}

#[track_caller]
fn assert_shows_all_twice(project: &Project, count: usize) {
    for _from_the_cache in [false, true] {
        let build = project.build(&[]);
        assert_eq!(
            [blocks_of(&build, "gfx90a"), blocks_of(&build, "gfx1100")],
            [count; 2],
            "{}",
            build.stderr
        );
        assert_eq!(build.stderr.matches(LINES[0]).count(), 2 * count);
    }
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
}

#[test]
fn twenty_kernels_on_two_gpus_give_forty_whole_blocks() {
    let project = need!(module("gfx90a gfx1100", RESOURCE_USAGE, &kernels(20)));
    assert_shows_all_twice(&project, 20);

    // Only gfx90a has these registers.
    for warning in warnings(&project.build(&[])) {
        assert_eq!(
            warning.contains("AGPRs"),
            warning.contains("gfx90a"),
            "{warning}"
        );
    }
}

#[test]
fn a_library_gives_them_too() {
    assert_shows_all_twice(
        &need!(library("gfx90a gfx1100", RESOURCE_USAGE, &kernels(2))),
        2,
    );
}

#[test]
fn so_does_the_direct_front_end() {
    let project = need!(module("gfx90a", RESOURCE_USAGE, &kernels(2)));
    let build = project
        .write("k/b.hip", kernels(2))
        .write("k/c.hip", kernels(2))
        .build(&[]);
    assert!(jobs(&build).iter().all(|job| job["route"] == "frontend"));
    assert_eq!(blocks_of(&build, "gfx90a"), 6);
}

#[test]
fn a_remark_that_is_the_same_for_two_images_is_shown_for_each() {
    let source = "__device__ int twice(int x) { return 2 * x; }\n__global__ void a(int* p) { *p = \
                  twice(*p); }";
    let all =
        warnings(&need!(module("gfx90a gfx942", "flags = '-Rpass=inline'", source)).build(&[]));
    for image in ["gfx90a", "gfx942"] {
        assert!(
            all.iter()
                .any(|remark| remark.contains(image) && remark.contains("inlined into")),
            "{all:#?}"
        );
    }
}

#[test]
fn very_many_are_cut_between_blocks_and_with_a_note() {
    let build = need!(module("gfx90a", RESOURCE_USAGE, &kernels(300))).build(&[]);
    let shown = blocks_of(&build, "gfx90a");
    assert!(shown >= 20, "{shown}");
    assert_eq!(
        build.stderr.contains("only the first"),
        shown < 300,
        "{shown}"
    );
}
