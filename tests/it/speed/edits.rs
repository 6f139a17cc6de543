//! Random edits, after each of which a build gives what a clean one does.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{assert_same, storing};
use crate::support::project::Project;
use crate::support::report::{jobs, took_shortcuts};
use crate::support::toolchains;

#[test]
fn an_incremental_build_equals_a_clean_one() {
    let toolchain = need!(toolchains::clang22_builtin());
    let (project, clean) = (Project::new(&toolchain), Project::new(&toolchain));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut below = |count: u32| random.next_u32() % count;
    let write = |name: &str, text: &str| {
        for project in [&project, &clean] {
            project.write(name, text);
        }
    };
    let settle = |targets: &str, scale: u32| {
        for project in [&project, &clean] {
            project.modules(
                targets,
                &format!("include = [\"near\", \"far\"]\ndefines = {{ SCALE = {scale} }}"),
            );
        }
    };
    let source = |value: u32| storing("#include \"value.h\"", &format!("VALUE * SCALE + {value}"));
    settle("gfx1201", 1);
    write("near/empty.h", "");
    write("far/value.h", "#define VALUE 1\n");
    write("k/s0.hip", &source(0));

    let (mut compiled, mut compiled_clean) = (0, 0);
    for _ in 0..24 {
        let shadow = ["k/value.h", "near/value.h"][below(2) as usize];
        let removed = match below(8) {
            0 => Some(shadow.to_owned()),
            1 => Some(format!("k/s{}.hip", 1 + below(2))),
            _ => None,
        };
        match (removed, below(6)) {
            (Some(name), _) => [&project, &clean]
                .iter()
                .for_each(|it| drop(std::fs::remove_file(it.path(&name)))),
            (_, 0) => settle(
                ["gfx1201", "gfx90a gfx1200", "gfx1200 gfx1201"][below(3) as usize],
                below(2),
            ),
            (_, 1) => write(shadow, &format!("#define VALUE {}\n", below(3))),
            (_, 2) => write(
                "far/value.h",
                &format!(
                    "#ifdef __gfx120{}__\n#define VALUE 5\n#else\n#define VALUE 6\n#endif\n",
                    below(2)
                ),
            ),
            (_, 3) => write("far/value.h", &format!("#define VALUE {}\n", below(3))),
            _ => write(&format!("k/s{}.hip", below(3)), &source(below(3))),
        }
        compiled += project.build(&[]).compiled().len();
        compiled_clean += super::rebuild(&clean).len();
        assert_same(&project.outputs(), &clean.outputs());
    }
    assert!(
        (1..compiled_clean).contains(&compiled),
        "{compiled} of {compiled_clean}"
    );
}

/// The changes that bear on a precompiled header, each as a file and its new text.
fn edits_around_precompiled_headers(value: u32) -> Vec<(&'static str, String)> {
    vec![
        (
            "k/common.h",
            format!("#pragma once\n#include <cstdint>\n#define VALUE {value}\n"),
        ),
        (
            "k/common.h",
            format!("#define VALUE {value}\n#include <climits>\n#include <cstdint>\n"),
        ),
        // A header of the project's comes to stand before one that has been precompiled.
        (
            "near/cstdint",
            format!("#include_next <cstdint>\n#undef INT8_MAX\n#define INT8_MAX {value}\n"),
        ),
        (
            "k/a.hip",
            storing(
                &format!("#include \"common.h\"\n__device__ int table[] = {{{value}}};"),
                "table[*p]",
            ),
        ),
    ]
}

#[test]
fn it_equals_a_plain_one_with_precompiled_headers_and_the_direct_front_end() {
    let toolchain = need!(toolchains::clang22_hip7());
    let (mut project, mut plain) = (Project::new(&toolchain), Project::new(&toolchain));
    project
        .set("HIPBUILD_JOBS", "2")
        .modules("gfx90a", "include = 'near'");
    // One source is too few for any shortcut.
    plain.set("HIPBUILD_PCH", "0");
    for package in [&project, &plain] {
        package
            .write("near/empty.h", "")
            .write("k/common.h", "#include <cstdint>\n#define VALUE 1\n");
        for name in ["a", "b", "c"] {
            package.write(
                &format!("k/{name}.hip"),
                storing("#include \"common.h\"", "VALUE * INT8_MAX"),
            );
        }
    }
    assert!(jobs(&project.build(&[])).iter().all(took_shortcuts));

    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut edits = [
        edits_around_precompiled_headers(2),
        edits_around_precompiled_headers(3),
    ]
    .concat();
    let mut with_shortcuts = 0;
    while !edits.is_empty() {
        let (file, text) = edits.swap_remove(random.next_u32() as usize % edits.len());
        plain.write(file, &text);
        let build = project.write(file, &text).build(&[]);
        with_shortcuts += jobs(&build).into_iter().filter(took_shortcuts).count();
        let is_direct = jobs(&build).iter().all(|job| job["route"] == "frontend");
        assert!(
            is_direct || file == "k/a.hip",
            "after {file} became:\n{text}"
        );

        let name = if file == "k/a.hip" {
            "a"
        } else {
            ["b", "c"][random.next_u32() as usize % 2]
        };
        plain.manifest(&format!(
            "targets = 'gfx90a'\ninclude = 'near'\nmodules.k.sources = 'k/{name}.hip'"
        ));
        assert_eq!(super::rebuild(&plain).len(), 1);
        let bundle = format!("k/{name}.hipfb");
        assert!(
            project.output(&bundle) == plain.output(&bundle),
            "{bundle}, after {file} became:\n{text}"
        );
    }
    // Some of the edits rightly end the use of a precompiled header, and one source alone is left
    // to the driver.
    assert!(with_shortcuts >= 6, "{with_shortcuts}");
}
