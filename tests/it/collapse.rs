//! Which images a list of targets becomes, before any source is read.

use hip_build::plan::Plan;

use crate::support::project::Project;

fn try_plan(targets: &str, settings: &str) -> Result<Plan, String> {
    let project = Project::bare();
    project.modules(targets, settings).write("k/a.hip", "");
    project
        .builder()
        .try_plan_unchecked()
        .map_err(|error| error.to_string())
}

/// Demands these images, each as `TARGET/WAVE_SIZE`, and `reason` in the first one's.
#[track_caller]
fn check(targets: &str, settings: &str, expected: &str, reason: &str) -> Plan {
    let plan = try_plan(targets, settings).unwrap();
    let images = plan.groups()[0].images();
    let shown: Vec<_> = images
        .iter()
        .map(|image| format!("{}/{}", image.target(), image.wave_size()))
        .collect();
    assert_eq!(shown.join(" "), expected);
    assert!(
        images[0].reason().contains(reason),
        "no {reason:?} in {:?}",
        images[0].reason()
    );
    plan
}

#[track_caller]
fn refused(targets: &str, settings: &str, parts: &[&str]) {
    let error = try_plan(targets, settings).unwrap_err();
    assert!(
        parts.iter().all(|part| error.contains(part)),
        "not all of {parts:?} in:\n{error}"
    );
}

const ALL: &str = "collapse = \"all\"";

#[test]
fn every_spelling_of_a_list_gives_one_plan() {
    for list in [
        "gfx1030;gfx1100",
        "gfx1100, gfx1030;",
        "GFX1030\\r\\ngfx1100\\r\\n",
        "\\\"gfx1030 gfx1100\\\" gfx1030",
    ] {
        check(list, "", "gfx1100/32 gfx10-3-generic/32", "would lose");
    }
}

#[test]
fn each_policy_collapses_as_far_as_it_says() {
    let list = "gfx900 gfx906 gfx90a gfx942 gfx1010 gfx1012 gfx1101 gfx1201";
    let exact =
        "gfx900/64 gfx906/64 gfx90a/64 gfx942/64 gfx1010/32 gfx1012/32 gfx1101/32 gfx1201/32";
    check(list, "collapse = \"none\"", exact, "`collapse`");
    let safe = "gfx900/64 gfx906/64 gfx90a/64 gfx942/64 gfx1012/32 gfx1101/32 gfx10-1-generic/32 \
                gfx12-generic/32";
    let plan = check(list, "", safe, "would lose");
    let covers = |at: usize| {
        plan.groups()[0].images()[at]
            .covers()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (covers(6), covers(7)),
        (
            vec!["gfx1011".into(), "gfx1013".into()],
            vec!["gfx1200".into()]
        )
    );
    let all = "gfx906/64 gfx90a/64 gfx9-generic/64 gfx9-4-generic/64 gfx10-1-generic/32 \
               gfx11-generic/32 gfx12-generic/32";
    let plan = check(list, ALL, all, "does not load");
    assert!(
        plan.groups()[0].images()[3]
            .reason()
            .contains("on gfx942 it loses FP8")
    );
}

#[test]
fn a_generic_is_used_only_where_the_runtime_loads_it() {
    check("gfx1030", "min-hip = \"6.3\"", "gfx1030/32", "from 6.4");
    check(
        "gfx1151 gfx1152",
        ALL,
        "gfx1152/32 gfx11-generic/32",
        "HIP 6.4",
    );
    check(
        "gfx1151 gfx1152",
        &format!("{ALL}\nmin-hip = \"7.2\""),
        "gfx11-generic/32",
        "loses",
    );
    check("gfx1170", "min-hip = \"7.2\"", "gfx1170/32", "for no chip");
    check(
        "gfx1030",
        "flags = [\"-mcode-object-version=5\"]",
        "gfx1030/32",
        "-mcode-object-version=5",
    );
    check(
        "gfx1030",
        "flags = [\"-Xarch_gfx1030\", \"-DFAST\"]",
        "gfx1030/32",
        "would not reach",
    );
    refused(
        "gfx12-generic",
        "min-hip = \"6.3\"",
        &["gfx12-generic cannot be used", "gfx1200, gfx1201"],
    );
}

#[test]
fn windows_gets_exact_chips_unless_it_asks() {
    let mut project = Project::bare();
    project
        .set("OUT_DIR", project.beside("out"))
        .set("HOST", "any")
        .set("TARGET", "x86_64-pc-windows-msvc");
    for (settings, expected) in [
        ("", ["gfx1030", "gfx1201"]),
        (ALL, ["gfx1201", "gfx10-3-generic"]),
    ] {
        project
            .modules("gfx1030 gfx1201", settings)
            .write("k/a.hip", "");
        let plan = project.builder().try_plan_unchecked().unwrap();
        assert_eq!(
            plan.groups()[0]
                .images()
                .iter()
                .map(|it| it.target().to_string())
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn compression_follows_min_hip() {
    refused(
        "gfx1030",
        "compress = true\nmin-hip = \"6.1\"",
        &["`compress` needs `min-hip` 6.2"],
    );
    check(
        "gfx1030",
        "compress = true",
        "gfx1030/32",
        "need `min-hip` 7.0",
    );
    check(
        "gfx1030",
        "compress = true\nmin-hip = \"7.0\"",
        "gfx10-3-generic/32",
        "",
    );
    refused(
        "gfx10-3-generic",
        "compress = true",
        &["cannot be used", "7.0"],
    );
}

#[test]
fn settings_are_neither_dropped_nor_contradicted() {
    check(
        "gfx1010:xnack+ gfx1010:xnack-",
        "",
        "gfx10-1-generic:xnack-/32 gfx10-1-generic:xnack+/32",
        "",
    );
    check(
        "gfx942:xnack+ gfx950",
        ALL,
        "gfx942:xnack+/64 gfx9-4-generic/64",
        "other settings",
    );
}

#[test]
fn flags_that_would_contradict_the_plan_are_refused() {
    refused(
        "gfx1100",
        "flags = [\"-mwavefrontsize64\"]",
        &["`wave-size`"],
    );
    refused(
        "gfx1100",
        "flags = [\"--offload-arch=gfx90a\"]",
        &["`targets`"],
    );
}

#[test]
fn only_and_requires_narrow_a_group() {
    let list = "gfx90a gfx942 gfx1030 gfx1031";
    let plan = check(
        list,
        "modules.k.requires = [\"mfma\"]",
        "gfx90a/64 gfx942/64",
        "",
    );
    assert_eq!(
        left_out(&plan),
        ["gfx1030 lacks mfma", "gfx1031 lacks mfma"]
    );
    check(
        list,
        &format!("{ALL}\nmodules.k.requires = [\"xf32\"]"),
        "gfx942/64",
        "lacks xf32",
    );
    check(
        list,
        "modules.k.only = [\"gfx103X-all\"]",
        "gfx10-3-generic/32",
        "",
    );
    check(
        list,
        "modules.k.only = [\"gfx1030\"]",
        "gfx1030/32",
        "would also serve gfx1031",
    );
    assert!(
        try_plan(list, "modules.k.only = [\"gfx1201\"]")
            .unwrap()
            .warnings()[0]
            .contains("without any GPU")
    );
}

/// What the first group leaves out, each with its reason.
fn left_out(plan: &Plan) -> Vec<String> {
    plan.groups()[0]
        .left_out()
        .map(|(target, why)| format!("{target} {why}"))
        .collect()
}

#[test]
fn only_keeps_a_listed_generic_if_it_names_all_members() {
    for only in [
        "gfx120X-all gfx1100",
        "gfx1200 gfx1201 gfx1100",
        "dgpu-all",
        "gfx12-generic gfx11-generic",
    ] {
        let settings = format!("modules.k.only = '{only}'");
        let plan = check(
            "gfx12-generic gfx1100",
            &settings,
            "gfx1100/32 gfx12-generic/32",
            "",
        );
        assert_eq!(left_out(&plan), [""; 0], "{only}");
    }
    let plan = check(
        "gfx12-generic gfx1100",
        "modules.k.only = 'gfx1100'",
        "gfx1100/32",
        "",
    );
    assert_eq!(left_out(&plan), ["gfx12-generic not in `only`"]);
}

#[test]
fn only_builds_the_members_that_it_names_of_a_listed_generic() {
    for list in [
        "gfx12-generic",
        "gfx12-generic gfx1201",
        "gfx12-generic gfx1200",
    ] {
        let plan = check(
            list,
            "modules.k.only = 'gfx1201'",
            "gfx1201/32",
            "would also serve gfx1200",
        );
        assert_eq!(left_out(&plan), ["gfx1200 not in `only`"], "{list}");
        assert_eq!(plan.warnings(), [""; 0]);
    }
    check(
        "gfx11-generic",
        &format!("{ALL}\nmodules.k.only = 'gfx110X-igpu gfx1151'"),
        "gfx1103/32 gfx1151/32",
        "",
    );
    check(
        "gfx12-generic",
        "modules.k.only = 'gfx1201'\nwave-size = { gfx12-generic = 64 }",
        "gfx1201/64",
        "",
    );
}

#[test]
fn requires_builds_the_members_of_a_listed_generic_that_have_the_feature() {
    let plan = check(
        "gfx9-4-generic",
        "modules.k.requires = 'xf32'",
        "gfx942/64",
        "",
    );
    assert_eq!(left_out(&plan), ["gfx950 lacks xf32"]);
    check(
        "gfx10-1-generic",
        "modules.k.requires = 'dot4'",
        "gfx1011/32 gfx1012/32",
        "",
    );
    check(
        "gfx10-1-generic",
        "modules.k.requires = 'dot4'\nmodules.k.only = 'gfx101X-all'",
        "gfx1011/32 gfx1012/32",
        "",
    );
    let plan = check(
        "gfx9-4-generic gfx12-generic",
        "modules.k.requires = 'mfma'",
        "gfx9-4-generic/64",
        "listed",
    );
    assert_eq!(left_out(&plan), ["gfx12-generic lacks mfma"]);
}

#[test]
fn the_members_of_a_narrowed_generic_serve_all_of_its_settings() {
    let only = "modules.k.only = 'gfx942'";
    check("gfx9-4-generic:xnack+", only, "gfx942:xnack+/64", "");
    check("gfx9-4-generic:xnack+ gfx942", only, "gfx942/64", "");
    check(
        "gfx9-4-generic gfx942:xnack+",
        only,
        "gfx942:xnack-/64 gfx942:xnack+/64",
        "",
    );
    check(
        "gfx9-4-generic:xnack+ gfx9-4-generic:xnack-",
        "modules.k.only = 'gfx942:xnack-'",
        "gfx942:xnack-/64",
        "",
    );
}

#[test]
fn chips_of_different_wave_sizes_share_no_image() {
    let plan = check(
        "gfx1030 gfx1031",
        "wave-size = { gfx1030 = 64 }",
        "gfx1030/64 gfx10-3-generic/32",
        "wave size",
    );
    assert!(matches!(plan.warnings(), [only] if only.contains("will report 32")));
    check(
        "gfx90a gfx1030 gfx1031",
        "wave-size = 64",
        "gfx90a/64 gfx10-3-generic/64",
        "",
    );
}

#[test]
fn a_wave_size_reaches_a_chip_that_only_a_listed_generic_serves() {
    check(
        "gfx12-generic",
        "wave-size = { gfx1201 = 64 }",
        "gfx1201/64 gfx12-generic/32",
        "wave size",
    );
    check(
        "gfx12-generic",
        "wave-size = { gfx12-generic = 64, gfx1200 = 0 }",
        "gfx1200/32 gfx12-generic/64",
        "",
    );
    check(
        "gfx12-generic",
        "wave-size = { gfx1201 = 32 }",
        "gfx12-generic/32",
        "listed",
    );
    refused(
        "gfx9-generic",
        "wave-size = { gfx900 = 32 }",
        &["gfx900 cannot run wave size 32"],
    );
}

#[test]
fn a_chips_wave_size_outranks_its_familys_which_outranks_its_generics() {
    for sizes in [
        "{ gfx1103 = 64, gfx110X-igpu = 32 }",
        "{ gfx110X-igpu = 32, GFX1103 = 64, gfx11-generic = 32 }",
        "'gfx110X-igpu=0,gfx1103=64'",
        "{ 'gfx1102 gfx1103' = 64, gfx110X-igpu = 32 }",
        "{ gfx110X-igpu = 64, gfx110X-all = 32, gfx11-generic = 32 }",
        "{ gfx110X-all = 64, gfx11-generic = 32 }",
    ] {
        check("gfx1103", &format!("wave-size = {sizes}"), "gfx1103/64", "");
    }
    check(
        "gfx1151",
        "wave-size = { gfx1151 = 64, gfx115X-all = 32, gfx115X-igpu = 32 }",
        "gfx1151/64",
        "",
    );
    refused(
        "gfx1151",
        "wave-size = { gfx115X-all = 64, gfx115X-igpu = 32 }",
        &["gfx1151 is given two wave sizes"],
    );
    refused(
        "gfx1103",
        "wave-size = { gfx1103 = 64, GFX1103 = 32 }",
        &["gfx1103 is given two wave sizes"],
    );
}

#[test]
fn a_wave_size_that_a_chip_cannot_run_is_refused() {
    refused(
        "gfx90a gfx1100",
        "wave-size = 32",
        &["gfx90a cannot run wave size 32", "{ gfx1100 = 32 }"],
    );
    refused(
        "gfx1250",
        "wave-size = 64",
        &["gfx1250 cannot run wave size 64"],
    );
    refused("gfx1100", "wave-size = 16", &["{ gfx1100 = 64 }"]);
}
