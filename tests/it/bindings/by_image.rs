//! `export-by-image`: constants that have a value for each image.

use crate::support::project::Project;
use crate::support::{rustc, toolchains};

fn package(targets: &str, names: &str, settings: &str) -> Option<Project> {
    let project = Project::new(&toolchains::clang22_builtin()?);
    project.modules(
        targets,
        &format!("modules.k.export-by-image = [{names}]\n{settings}"),
    );
    Some(project)
}

#[test]
fn each_image_has_the_value_that_its_code_has() {
    let settings = "modules.k.variants = true\ndefines.ROWS = 1\ngpus.gfx1100.defines.ROWS = 2";
    let project = need!(package(
        "gfx90a gfx1100 gfx1200 gfx1201",
        "'TILE', 'SHAPE', 'KIND'",
        settings
    ));
    project.write(
        "k/shape.h",
        "struct Shape { int rows; float scale; };\n__global__ void f() {}\n",
    );
    project.write(
        "k/gemm.hip",
        "#include \"shape.h\"\n#define TILE (HIPBUILD_WAVE_SIZE * 2)\n\
         constexpr Shape SHAPE{ROWS, 0.5f};\nconstexpr char KIND[] = \"plain\";",
    );
    project.write(
        "k/gemm.gfx12.hip",
        "#include \"shape.h\"\nconstexpr int TILE = 8;\nconstexpr Shape SHAPE{7, 1};\nconstexpr char KIND[] = \"wmma\";",
    );
    project.write("k/other.hip", "__global__ void g() {}");
    project.build(&["--audit"]).says(0, &[]);
    rustc::run(
        &project,
        "use k::gemm::{KIND, SHAPE, TILE};\nfn main() {\n\
         let of = |gpu| { let it = k::GEMM.select(gpu).unwrap(); (TILE.get(it), SHAPE.get(it).rows, KIND.get(it)) };\n\
         assert_eq!(of(\"gfx90a\"), (128, 1, c\"plain\"));\nassert_eq!(of(\"gfx1100\"), (64, 2, c\"plain\"));\n\
         assert_eq!(of(\"gfx1201\"), (8, 7, c\"wmma\"));\n}",
    );
    rustc::assert_passes_lints(&project);
}

#[test]
fn a_name_that_has_no_one_type_or_value_for_each_image_is_an_error() {
    let project = need!(package("gfx90a gfx1200 gfx1201", "'TILE'", ""));
    for (source, status, cause) in [
        ("", 2, "no source has a constant `TILE` to export"),
        (
            "#if HIPBUILD_HAS_WMMA\n#define TILE 1\n#endif",
            1,
            "and none for gfx90a",
        ),
        (
            "#if HIPBUILD_HAS_WMMA\n#define TILE 1\n#else\n#define TILE 1u\n#endif",
            1,
            "give it one type",
        ),
        (
            "#ifdef __gfx1201__\n#define TILE 1\n#else\n#define TILE 2\n#endif",
            1,
            "is `1` for gfx1201, which gets the image of gfx12-generic",
        ),
    ] {
        project.write("k/a.hip", format!("{source}\n__global__ void f() {{}}"));
        project.build(&[]).says(status, &[cause]);
    }
    project.manifest(
        "targets = 'gfx90a'\nlibraries.ops = { sources = 'k', export-by-image = 'TILE' }",
    );
    project
        .build(&[])
        .says(2, &["move it to a group of modules", "Cargo.toml:8"]);
}
