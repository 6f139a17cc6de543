//! A value means the same in a call of `define` as in the manifest.

use std::fmt::{Display, Write};

use hip_build::ErrorKind;

use super::with_files;
use crate::support::project::Project;
use crate::support::toolchains;

/// Compares a macro's spelling with a string.
const SPELLED: &str = "#define TEXT(x) #x\n#define SPELLED(x, y) \
                       static_assert(__builtin_strcmp(TEXT(x), y) == 0, TEXT(x));\n";

#[test]
fn a_call_spells_each_value_as_the_manifest_does() {
    let project = Project::new(&need!(toolchains::clang22_builtin()));
    // Each value in Rust, in TOML and in C++.
    let cases: [(&dyn Display, &str, &str); 16] = [
        (&2.0, "2.0", "2.0"),
        (&2.0_f32, "2.0", "2.0"),
        (&0.1_f32, "0.1", "0.1"),
        (&&&-3.0, "-3.0", "-3.0"),
        (&Box::new(2.5), "2.5", "2.5"),
        (&-0.0, "-0.0", "-0.0"),
        (&1e21, "1e21", "1e21"),
        (&1e21_f32, "1e21", "1e21"),
        (&1e-7, "1e-7", "1e-7"),
        (&2, "2", "2"),
        (&u64::MAX, "'18446744073709551615'", "18446744073709551615"),
        (&"2", "'2'", "2"),
        (&"2.50", "'2.50'", "2.50"),
        (&"inf", "'inf'", "inf"),
        (&'7', "'7'", "7"),
        (&format_args!("1e3"), "'1e3'", "1e3"),
    ];
    let mut source =
        format!("{SPELLED}SPELLED(ON, \"1\") SPELLED(OFF, \"0\") SPELLED(WORD, \"true\")\n");
    let mut table = String::from("defines = { ON = true, OFF = false, WORD = 'true'");
    let mut build = project.builder();
    build.define("ON", true).define("WORD", "true");
    build.module("k").define("OFF", [false].first().unwrap());
    for (index, (value, in_toml, in_cpp)) in cases.into_iter().enumerate() {
        build.define(&format!("V{index}"), value);
        write!(table, ", V{index} = {in_toml}").unwrap();
        writeln!(source, "SPELLED(V{index}, \"{in_cpp}\")").unwrap();
    }
    project.write("k/a.hip", source).modules("gfx90a", "");
    build.try_compile().unwrap();

    // The same arguments find the same result in the cache.
    project.modules("gfx90a", &format!("{table} }}"));
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
}

#[test]
fn a_number_that_is_not_finite_is_an_error_at_its_call() {
    let project = with_files(&["k/a.hip"]);
    let mut build = project.modules("gfx90a", "").builder();
    build
        .define("A", f64::INFINITY)
        .define("B", f32::NEG_INFINITY)
        .define("C", f64::NAN)
        .define("D", "NaN");
    let error = build.try_plan_unchecked().unwrap_err();
    assert_eq!(
        (error.kind(), error.problems().count()),
        (ErrorKind::Config, 3)
    );
    assert!(
        error
            .problems()
            .all(|problem| problem.contains("a finite number") && problem.contains(file!())),
        "{error}"
    );
}
