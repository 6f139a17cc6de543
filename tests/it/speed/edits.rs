//! Random edits, after each of which a build gives what a clean one does.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{assert_same, storing};
use crate::support::project::Project;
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
            project.modules(targets, &format!("include = [\"near\", \"far\"]\ndefines = {{ SCALE = {scale} }}"));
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
            (Some(name), _) => [&project, &clean].iter().for_each(|it| drop(std::fs::remove_file(it.path(&name)))),
            (_, 0) => settle(["gfx1201", "gfx90a gfx1200", "gfx1200 gfx1201"][below(3) as usize], below(2)),
            (_, 1) => write(shadow, &format!("#define VALUE {}\n", below(3))),
            (_, 2) => write(
                "far/value.h",
                &format!("#ifdef __gfx120{}__\n#define VALUE 5\n#else\n#define VALUE 6\n#endif\n", below(2)),
            ),
            (_, 3) => write("far/value.h", &format!("#define VALUE {}\n", below(3))),
            _ => write(&format!("k/s{}.hip", below(3)), &source(below(3))),
        }
        compiled += project.build(&[]).compiled().len();
        compiled_clean += super::rebuild(&clean).len();
        assert_same(&project.outputs(), &clean.outputs());
    }
    assert!((1..compiled_clean).contains(&compiled), "{compiled} of {compiled_clean}");
}
