//! The builder's calls.

use hip_build::target::Feature;
use hip_build::{Build, Collapse, ErrorKind, Headers};

use super::with_files;
use crate::support::project::{Project, kernel};
use crate::support::toolchains;

#[test]
fn calls_give_what_the_same_keys_give() {
    let toolchain = need!(toolchains::clang22_builtin());
    let project = Project::new(&toolchain);
    project
        .write("k/a.hip", kernel("a"))
        .write("k/old.hip", "#error")
        .write("inc/first.h", "");
    project.modules(
        "gfx90a gfx1030 gfx1100 gfx1200",
        "collapse = 'none'\nmin-hip = '6.2'\nwave-size = { gfx1100 = 64 }\ncompress = \
         true\nopt-level = 's'\ndebug = true\nstd = 'c++20'\ninclude = 'inc'\nprecompile = 'stdint.h'\nforce-include = \
         'first.h'\ndefines = { TILE = 4 }\nflags = ['-ffast-math']\nmodules.k.exclude = \
         'k/old.hip'\nmodules.k.only = 'gfx1030 gfx1100'\nmodules.k.requires = 'wmma'",
    );
    let mut build = Build::new();
    build
        .manifest_path(project.path(""))
        .out_dir(project.beside("out"));
    build
        .environment([("HIPBUILD_COMPILER", &toolchain.compiler)])
        .headers(Headers::Builtin);
    build
        .targets(["gfx90a", "gfx1030", "gfx1100", "gfx1200"])
        .collapse(Collapse::None)
        .min_hip("6.2");
    build
        .wave_sizes([("gfx1100", 64)])
        .compress(true)
        .opt_level("s")
        .debug(true)
        .std("c++20");
    build
        .include("inc")
        .precompile("stdint.h")
        .force_include("first.h")
        .define("TILE", 4)
        .flag("-ffast-math");
    build
        .module("k")
        .source("k")
        .exclude("k/old.hip")
        .only(["gfx1030", "gfx1100"])
        .requires(Feature::Wmma);
    assert_eq!(build.try_compile().unwrap().files().len(), 2);

    let outputs = project.outputs();
    let run = project.build(&[]);
    assert_eq!(
        (run.compiled().len(), run.json()["cached"].as_u64()),
        (0, Some(1))
    );
    assert!(project.outputs() == outputs);
    assert_eq!(
        build.budget("sgprs", 0).try_compile().unwrap_err().kind(),
        ErrorKind::Check
    );
}

#[test]
fn a_file_flag_reaches_its_file_alone() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    project
        .write("k/a.hip", "static_assert(MINE);")
        .write("k/b.hip", "int MINE;")
        .modules("gfx90a", "");
    let mut build = project.builder();
    build.module("k").file_flag("./k/a.hip", "-DMINE");
    build.try_compile().unwrap();
}

#[test]
fn a_new_build_ignores_the_metadata_and_needs_no_manifest() {
    let project = with_files(&["k/a.hip"]);
    let mut build = Build::new();
    build
        .manifest_path(project.path("Cargo.toml"))
        .environment([("", ""); 0])
        .targets(["gfx90a"]);
    build.library("ops").source("k").rdc(true).link("rocblas");
    assert!(build.try_plan_unchecked().unwrap().groups()[0].is_library());
    project.modules("nonsense", "");
    assert_eq!(build.try_plan_unchecked().unwrap().groups().len(), 1);
}

#[test]
fn an_error_names_the_line_of_its_call() {
    let project = with_files(&["k/a.hip"]);
    let mut build = project.modules("gfx90a", "").builder();
    let first = line!() + 1;
    build.targets(["gfx11"]);
    build.wave_size(48);
    build.wave_sizes([("gfx1o30", 64)]);
    build.define("1st", 1);
    build.flag("--offload-arch=gfx906");
    build.budget("vgpr", 1);
    build.opt_level(4);
    build.include("gone");
    build.module("empty");
    build.module("k").source("gone.hip");
    build.module("k").file_flag("k/b.hip", "-O1");
    build.module("k").rdc(true);
    build.module("k").required_feature("rocm");
    let lines = first..line!();

    let error = build
        .environment([("CARGO_FEATURE_ROCM", "1")])
        .try_plan_unchecked()
        .unwrap_err();
    for line in lines.clone() {
        assert!(
            error
                .to_string()
                .contains(&format!("the builder call at {}:{line}\n", file!())),
            "{line}: {error}"
        );
    }
    assert_eq!(
        (error.kind(), error.problems().count()),
        (ErrorKind::Config, lines.count())
    );
}

#[test]
fn an_enum_gives_the_setting_that_its_word_gives() {
    use hip_build::{OptLevel, Profile, Resource};

    let project = Project::new(&need!(toolchains::clang22_builtin()));
    let source = "static_assert(__OPTIMIZE_SIZE__ && RELEASE);\n\
                  __global__ void a(int* p) { *p = 1; }";
    let mut build = project
        .write("k/a.hip", source)
        .modules("gfx1201", "")
        .builder();
    build.opt_level(OptLevel::Os);
    build.profile(Profile::Release, |release| {
        release.define("RELEASE", true);
    });
    build.try_compile().unwrap();

    let error = build.budget(&Resource::Vgprs, 0).try_compile().unwrap_err();
    assert_eq!(error.kind(), hip_build::ErrorKind::Check, "{error}");
    assert!(error.to_string().contains("vgprs"), "{error}");
}
