//! `variants = true`: files for some GPUs, as one module.

use super::kernels_in;
use crate::support::project::Project;
use crate::support::report::{assert_warns_once, warnings};
use crate::support::{rustc, toolchains};

/// A package with these variants of `x.hip`, each with a kernel that is named after it.
fn package(tags: &[&str], settings: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project.manifest(&format!("modules.k.variants = true\n{settings}"));
    for tag in tags {
        let name = tag.trim_start_matches('.').replace('-', "_");
        let kernel = format!("extern \"C\" __global__ void from_{name}() {{}}");
        project.write(&format!("k/x{tag}.hip"), kernel);
    }
    Some(project)
}

#[test]
fn each_image_comes_from_the_file_that_fits_it_best() {
    let tags = ["", ".gfx12", ".gfx1201", ".gfx1031"];
    // Only the default file is named, and its variants are found beside it.
    let project = need!(package(&tags, "modules.k.sources = 'k/x.hip'"));
    let kernels_for = |targets| {
        project.build(&["--targets", targets]).says(0, &[]);
        kernels_in(&project, "x")
    };
    assert_eq!(
        kernels_for("gfx90a,gfx1200,gfx1201"),
        [
            "gfx12-generic from_gfx12",
            "gfx1201 from_gfx1201",
            "gfx90a from_"
        ]
    );
    rustc::run(
        &project,
        "fn main() {\nassert_eq!(k::all().len(), 1);\n\
         assert_eq!(k::X.select(\"gfx1201\").unwrap().kernels(), [\"from_gfx1201\"]);\n\
         assert_eq!(k::X.select(\"gfx1200\").unwrap().kernels(), [\"from_gfx12\"]);\n}",
    );
    assert_eq!(kernels_for("gfx1201"), ["gfx1201 from_gfx1201"]);
    // The generic would give gfx1031 the code of another file.
    assert_eq!(
        kernels_for("gfx1030,gfx1032"),
        ["gfx1030 from_", "gfx1032 from_"]
    );
    assert_eq!(
        kernels_for("gfx10-3-generic"),
        ["gfx10-3-generic from_", "gfx1031 from_gfx1031"]
    );
}

#[test]
fn a_family_and_a_generic_have_files_and_the_narrowest_wins() {
    let tags = [
        "",
        ".gfx11",
        ".gfx115X",
        ".gfx1151",
        ".gfx12",
        ".gfx12-generic",
        ".gfx103X-igpu",
    ];
    let project = need!(package(&tags, "modules.k.sources = 'k'"));
    let targets = "--targets=gfx1030,gfx1100,gfx1150,gfx1151,gfx1201";
    project.build(&[targets, "--collapse=all"]).says(0, &[]);
    // The generics of gfx10.3 and gfx11 would give an unlisted member the code of another file.
    assert_eq!(
        kernels_in(&project, "x"),
        [
            "gfx1030 from_",
            "gfx1100 from_gfx11",
            "gfx1150 from_gfx115X",
            "gfx1151 from_gfx1151",
            "gfx12-generic from_gfx12_generic"
        ]
    );
    project.write("k/x.gfx115X-igpu.hip", "");
    project.build(&[targets]).says(2, &["for the same GPUs"]);
}

#[test]
fn a_generation_is_not_taken_for_a_chip_with_other_matrix_instructions() {
    let project = need!(package(
        &["", ".gfx11", ".gfx12"],
        "modules.k.sources = 'k'"
    ));
    let build = project.build(&["--targets=gfx1250"]);
    assert_warns_once(
        &build,
        &[
            "gfx1250 gets k/x.hip: k/x.gfx12.hip is not for gfx1250",
            "`.gfx1250`",
        ],
    );
    assert_eq!(kernels_in(&project, "x"), ["gfx1250 from_"]);
    let plan = |target| project.run(&["plan", "--unchecked", "--json", "--targets", target]);
    assert_warns_once(&plan("gfx1170"), &["k/x.gfx11.hip is not for gfx1170"]);

    project.write("k/x.gfx1250.hip", "#include \"x.gfx12.hip\"");
    assert_eq!(warnings(&project.build(&["--targets=gfx1250"])), [""; 0]);
    assert_eq!(kernels_in(&project, "x"), ["gfx1250 from_gfx12"]);
    std::fs::remove_file(project.path("k/x.hip")).unwrap();
    plan("gfx1170").says(2, &["is for gfx1170", "other matrix instructions"]);
}

#[test]
fn plan_shows_the_file_of_each_image() {
    let project = need!(package(
        &["", ".gfx1201"],
        "targets = 'gfx1200 gfx1201'\nmodules.k.sources = 'k'"
    ));
    let text = project.run(&["plan"]).stdout;
    let row = |target: &str| {
        let line = text
            .lines()
            .find(|line| line.trim_start().starts_with(target));
        line.unwrap().split_whitespace().nth(1).unwrap()
    };
    assert_eq!(
        (row("gfx1201"), row("gfx12-generic")),
        ("x.gfx1201.hip", "x.hip")
    );

    let plan = project.run(&["plan", "--json"]).json();
    let images = plan["groups"][0]["sources"][0]["images"]
        .as_array()
        .unwrap();
    for image in images {
        let is_variant = image["variant"]
            .as_str()
            .is_some_and(|path| path.ends_with("k/x.gfx1201.hip"));
        assert_eq!(is_variant, image["target"] == "gfx1201");
    }
    assert_eq!(images.len(), 2);
}

#[test]
fn a_gpu_without_a_file_and_a_name_without_a_gpu_are_errors() {
    let settings = "targets = 'gfx90a gfx1100'\nmodules.k.sources = 'k'";
    let project = need!(package(&[".gfx11"], settings));
    project
        .build(&[])
        .says(2, &["no variant of k/x.gfx11.hip is for gfx90a", "`only`"]);
    project.build(&["--targets=gfx1100"]).says(0, &[]);

    project.write("k/x.gfx110.hip", "");
    project.build(&[]).says(
        2,
        &["`k/x.gfx110.hip` is named after no chip, generation, family"],
    );
}

#[test]
fn without_the_setting_each_file_is_a_module() {
    let project = need!(package(&["", ".gfx12"], ""));
    project.modules("gfx90a", "").build(&[]).says(0, &[]);
    assert_eq!(kernels_in(&project, "x_gfx12"), ["gfx90a from_gfx12"]);
}

#[test]
fn the_variants_of_a_module_share_their_bindings_and_must_agree() {
    let settings = "targets = 'gfx90a gfx1100'\nmodules.k.sources = 'k'\nbindings = true";
    let project = need!(package(&["", ".gfx11"], settings));
    project.build(&[]).says(0, &[]);
    rustc::assert_compiles(&project, "pub use k::x::{FromArgs, FromGfx11Args};");

    project.write("k/x.hip", "extern \"C\" __global__ void f(int n) {}");
    project.write(
        "k/x.gfx11.hip",
        "extern \"C\" __global__ void f(float n) {}",
    );
    project
        .build(&[])
        .says(1, &["the arguments of the kernel `f` differ"]);
}

#[test]
fn the_settings_of_a_file_reach_its_variants() {
    let settings = "targets = 'gfx90a gfx1201'\nmodules.k.sources = 'k'\n\
                    modules.k.files.'k/x.hip'.defines = { from_ = 'shared', from_gfx12 = 'lower', LANES = 1 }\n\
                    modules.k.files.'k/x.gfx12.hip'.defines = { from_gfx12 = 'own' }";
    let project = need!(package(&["", ".gfx12"], settings));
    project.write(
        "k/x.gfx12.hip",
        "static_assert(LANES == 1);\nextern \"C\" __global__ void from_gfx12() {}",
    );
    project.build(&[]).says(0, &[]);
    assert_eq!(
        kernels_in(&project, "x"),
        ["gfx12-generic own", "gfx90a shared"]
    );
}

#[test]
fn a_variant_for_a_gpu_that_does_not_exist_is_an_error() {
    let plan = |tag: &str, settings: &str| {
        let project = Project::bare();
        project
            .write("k/x.hip", "")
            .write(&format!("k/x.{tag}.hip"), "");
        let group = "modules.k = { sources = 'k/x.hip', variants = true }";
        project
            .manifest(&format!("targets = 'gfx1201'\n{group}\n{settings}"))
            .run(&["plan", "--unchecked"])
    };
    for (tag, help) in [
        ("gfx1210", "did you mean `gfx1201`?"),
        ("gfx21", "did you mean `gfx12`?"),
        ("gfx14", "did you mean `gfx12`?"),
        ("gfx09", "did you mean"),
        ("GFX1201", "write `gfx1201`, in lower case"),
        ("gfx90A", "write `gfx90a`, in lower case"),
    ] {
        plan(tag, "").says(2, &[&format!("`k/x.{tag}.hip`"), help]);
    }
    for tag in ["gfx942", "gfx9"] {
        plan(tag, "").says(0, &[]);
    }
    // Another build of the package lists the new chip.
    for tag in ["gfx1400", "gfx14"] {
        plan(tag, "profile.dev.targets = 'gfx1400?'").says(0, &[]);
    }
}
