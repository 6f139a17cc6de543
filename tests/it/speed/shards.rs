//! One build, spread over several machines.

use super::{assert_same, storing};
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

/// Builds a checkout whole, and in two shards with a merge, and returns how many jobs each shard
/// ran.
fn whole_and_in_shards(checkout: impl Fn() -> Project) -> [usize; 2] {
    let (whole, mut last) = (checkout(), checkout());
    let mut expected = whole.build(&[]).compiled();
    let cache = last.beside("cache");
    let shards = ["1/2", "2/2"].map(|shard| {
        let mut project = checkout();
        let jobs = project
            .set("HIPBUILD_CACHE_DIR", &cache)
            .build(&["--shard", shard])
            .compiled();
        assert_eq!(project.outputs().len(), 0);
        jobs
    });
    let mut together = shards.concat();
    together.sort();
    expected.sort();
    assert_eq!(together, expected);
    assert_eq!(
        last.set("HIPBUILD_CACHE_DIR", &cache).build(&[]).compiled(),
        [""; 0]
    );
    assert_same(&last.outputs(), &whole.outputs());
    shards.map(|jobs| jobs.len())
}

#[test]
fn modules_are_divided_by_image() {
    let toolchain = need!(toolchains::clang22_builtin());
    let jobs = whole_and_in_shards(|| {
        let project = Project::new(&toolchain);
        project
            .modules("gfx90a gfx1200 gfx1201", "")
            .write("k/a.hip", kernel("a"));
        project.write(
            "k/b.hip",
            storing(
                "#ifdef __gfx1200__\n#define VALUE 1\n#else\n#define VALUE 2\n#endif",
                "VALUE",
            ),
        );
        project
    });
    assert_eq!(jobs, [2, 3]);
}

#[test]
fn a_library_is_divided_by_source_with_its_host_pass() {
    let toolchain = need!(toolchains::clang22_hip7());
    let jobs = whole_and_in_shards(|| {
        let project = Project::new(&toolchain);
        project.manifest("targets = \"gfx90a\"\nlibraries.ops.sources = [\"k\"]");
        project
            .write("k/a.hip", kernel("a"))
            .write("k/b.hip", kernel("b"));
        project
    });
    assert_eq!(jobs, [2, 2]);
}

#[test]
fn a_shard_that_does_not_exist_is_refused() {
    let project = Project::bare();
    for shard in ["0/2", "3/2", "1/0", "1", "a/b"] {
        project
            .manifest("")
            .build(&["--shard", shard])
            .says(2, &["K from 1 to N"]);
    }
}
