//! No flag is dropped in silence.

use crate::support::images::entries;
use crate::support::report::{assert_warns_once, jobs, warnings};
use crate::support::samples::{FIRST, SECOND, has_number, library, module, set_library, storing};

/// Stores [`SECOND`] if `TUNED` is defined.
fn tunable() -> String {
    format!(
        "#ifdef TUNED\n{}#else\n{}#endif\n",
        storing(SECOND),
        storing(FIRST)
    )
}

#[test]
fn a_flag_for_a_chip_reaches_its_xnack_variants_or_is_named() {
    let project = need!(module(
        "gfx90a:xnack+ gfx90a:xnack-",
        "flags = '-Xarch_gfx90a -DTUNED'",
        &tunable()
    ));
    let build = project.build(&[]);
    build.says(0, &[]);
    let images = entries(&project.output("k/a.hipfb"));
    assert_eq!(images.len(), 2);
    if images.iter().all(|(_, image)| has_number(image, SECOND)) {
        assert_eq!(warnings(&build), [""; 0]);
    } else {
        assert_warns_once(&build, &["-Xarch_gfx90a -DTUNED"]);
    }
}

#[test]
fn a_flag_that_no_pass_uses_is_named_once_and_from_the_cache_too() {
    for flag in [
        "-use_fast_math",
        "-Xarch_gfx942 -DTUNED",
        "-lm",
        "-Wl,--as-needed",
    ] {
        let project = need!(module(
            "gfx90a gfx1100",
            &format!("flags = '{flag}'"),
            &tunable()
        ));
        project.write("k/b.hip", tunable());
        assert_warns_once(&project.build(&[]), &[flag]);

        let cached = project.build(&[]);
        assert_eq!(cached.compiled(), [""; 0], "{flag}");
        assert_warns_once(&cached, &[flag]);
    }
}

#[test]
fn it_is_named_when_the_driver_compiles_nothing() {
    let project = need!(module("gfx90a", "flags = '-use_fast_math'", &tunable()));
    let build = project
        .write("k/b.hip", tunable())
        .write("k/c.hip", tunable())
        .build(&[]);
    assert_eq!(
        jobs(&build)
            .iter()
            .filter(|job| job["route"] == "frontend")
            .count(),
        3
    );
    assert_warns_once(&build, &["-use_fast_math"]);
}

#[test]
fn it_is_named_in_a_library_and_in_the_variable() {
    let mut project = need!(library("gfx90a", "", &tunable()));
    assert_warns_once(
        &project.set("HIPBUILD_FLAGS", "-use_fast_math").build(&[]),
        &["-use_fast_math"],
    );
}

#[test]
fn a_flag_that_one_pass_uses_is_quiet_even_with_warnings_as_errors() {
    let flags = "flags = '-Werror -Xarch_gfx90a -DTUNED -Xarch_host -DON_HOST -Xarch_device \
                 -DON_DEVICE -munsafe-fp-atomics -mcumode -fgpu-flush-denormals-to-zero'";
    let project = need!(library("gfx90a gfx1100", flags, &tunable()));
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    for (target, image) in entries(&project.output("ops/a.hipfb")) {
        assert!(
            has_number(&image, if target == "gfx90a" { SECOND } else { FIRST }),
            "{target}"
        );
    }
}

#[test]
fn the_flags_that_choose_the_openmp_runtime_count_as_used_in_a_library_that_links_it() {
    let project = need!(library(
        "gfx90a",
        "flags = '-fopenmp -static-openmp'",
        &tunable()
    ));
    assert_eq!(warnings(&project.build(&[])), [""; 0]);
    assert_eq!(project.build(&[]).compiled(), [""; 0]);

    set_library(&project, "gfx90a", "flags = '-static-openmp'");
    let build = project.build(&[]);
    assert_warns_once(&build, &["`-static-openmp`", "no effect"]);
}

#[test]
fn a_flag_for_a_generic_reaches_it_only_if_it_is_listed() {
    let flags = "flags = '-Xarch_gfx10-3-generic -DTUNED'";
    let project = need!(module("gfx1030", flags, &tunable()));
    assert_warns_once(&project.build(&[]), &["-Xarch_gfx10-3-generic -DTUNED"]);
    assert!(has_number(&project.output("k/a.hipfb"), FIRST));

    project
        .modules("gfx10-3-generic", flags)
        .build(&[])
        .says(0, &[]);
    assert!(has_number(&project.output("k/a.hipfb"), SECOND));
}
