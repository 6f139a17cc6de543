//! What each key of `package/manifest.toml` means, and what the outputs are called. `library` has a library's keys.

use hip_build::ErrorKind;
use hip_build::bundle::{Bundle, Format};

use super::fixture::{self, each, group, images, plan};
use crate::support::images::entries;
use crate::support::project::Project;
use crate::support::toolchains;

fn has_debug_information(bundle: &[u8]) -> bool {
    const SECTION: &[u8] = b".debug_info";
    let (_, image) = &entries(bundle)[0];
    image.windows(SECTION.len()).any(|bytes| bytes == SECTION)
}

fn targets_in(bundle: &[u8]) -> Vec<String> {
    let mut targets: Vec<_> = entries(bundle).into_iter().map(|(target, _)| target).collect();
    targets.sort();
    targets
}

#[test]
fn the_keys_give_the_released_plan() {
    let plan = plan(&fixture::package(Project::bare()), "--features host");
    assert_eq!(each(&plan["groups"], "name"), ["inherits", "matrix", "ops", "overrides"]);

    let inherits = group(&plan, "inherits");
    assert_eq!(inherits["kind"], "module");
    assert_eq!(inherits["min_hip"], "7.0");
    assert_eq!(each(&inherits["sources"], "name"), ["nested_sum", "top"]);
    assert_eq!(images(inherits), ["gfx1100/64", "gfx1201/32"]);
    assert_eq!(each(&inherits["left_out"], "target"), ["gfx1200", "gfx90a"]);

    let overrides = group(&plan, "overrides");
    assert_eq!(overrides["min_hip"], "6.4");
    assert_eq!(each(&overrides["sources"], "name"), ["overridden"]);
    assert_eq!(images(overrides), ["gfx11-generic/32", "gfx12-generic/32"]);

    assert_eq!(images(group(&plan, "matrix")), ["gfx90a/64"]);
    assert_eq!(group(&plan, "ops")["kind"], "library");
    assert_eq!(images(group(&plan, "ops")), ["gfx90a/64"]);
}

#[test]
fn a_group_is_a_stub_while_a_required_feature_is_off() {
    let plan = plan(&fixture::package(Project::bare()), "");
    assert!(group(&plan, "matrix")["stub"].is_null());
    assert!(group(&plan, "ops")["stub"].is_string());
}

#[test]
fn collapse_is_safe_unless_it_is_set() {
    let project = Project::bare();
    project.write("k/a.hip", "");
    for settings in ["", "collapse = 'safe'\nwave-size = 0"] {
        let plan = plan(project.modules("gfx90a gfx1100 gfx1200 gfx1201", settings), "");
        assert_eq!(images(group(&plan, "k")), ["gfx1100/32", "gfx12-generic/32", "gfx90a/64"]);
        assert_eq!(group(&plan, "k")["min_hip"], "6.4");
    }
}

#[test]
fn the_keys_reach_the_compiler_and_the_outputs() {
    let project = fixture::package(Project::new(&need!(toolchains::clang22_builtin())));
    // The sources' own assertions hold the keys that only the compiler sees.
    let report = project.build(&[]).json();

    let files = report["files"].as_array().unwrap();
    for name in ["inherits/top.hipfb", "inherits/nested_sum.hipfb", "matrix/matrix.hipfb", "hip_build.rs"] {
        assert!(files.iter().any(|file| file.as_str().unwrap().ends_with(name)), "no {name} in {files:?}");
        assert!(!project.output(name).is_empty());
    }

    let inherited = project.output("inherits/top.hipfb");
    assert!(matches!(Bundle::parse(&inherited).unwrap().format(), Format::Compressed { version: 2, .. }));
    assert_eq!(targets_in(&inherited), ["gfx1100", "gfx1201"]);
    assert!(has_debug_information(&inherited));

    let overridden = project.output("overrides/overridden.hipfb");
    assert_eq!(Bundle::parse(&overridden).unwrap().format(), Format::Plain);
    assert_eq!(targets_in(&overridden), ["gfx11-generic", "gfx12-generic"]);
    assert!(!has_debug_information(&overridden));
}

#[test]
fn each_key_of_a_budget_limits_its_own_quantity() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project.write("k/a.hip", include_str!("programs/hungry.hip"));
    project.modules("gfx1100", "").builder().try_compile().unwrap();
    let bundle = project.output("k/a.hipfb");
    let code = hip_build::bundle::CodeObject::parse(&entries(&bundle)[0].1).unwrap();
    let kernel = &code.kernels()[0];

    let uses = [
        ("vgprs", kernel.vgprs()),
        ("sgprs", kernel.sgprs()),
        ("lds-bytes", kernel.lds_bytes()),
        ("scratch-bytes", kernel.scratch_bytes()),
        ("spills", kernel.spills()),
    ];
    for (key, used) in uses {
        assert!(used > 0, "the kernel must use some {key} for a limit to matter");
        project.modules("gfx1100", &format!("budget.{key} = {used}")).builder().try_compile().expect(key);
        let over = project.modules("gfx1100", &format!("budget.{key} = {}", used - 1)).builder().try_compile();
        assert_eq!(over.expect_err(key).kind(), ErrorKind::Check);
    }
}
