//! The directories that the compiler searches by itself, such as those of `CPATH`.

use crate::support::project::Project;
use crate::support::samples::{FIRST, SECOND, has_number, module, storing};

/// Stores [`SECOND`] if the condition holds.
fn choosing(condition: &str) -> String {
    format!(
        "#if {condition}\n{}#else\n{}#endif\n",
        storing(SECOND),
        storing(FIRST)
    )
}

#[track_caller]
fn assert_stores(project: &Project, number: u32, case: &str) {
    project.build(&[]).says(0, &[]);
    assert!(has_number(&project.output("k/a.hipfb"), number), "{case}");
}

#[test]
fn a_header_is_noticed_in_a_directory_that_did_not_exist() {
    for (variable, is_absolute, settings) in [
        ("CPATH", true, ""),
        ("CPATH", false, ""),
        ("CPLUS_INCLUDE_PATH", false, ""),
        ("CPATH", false, "flags = '--no-default-config'"),
    ] {
        let case = format!("{variable} {is_absolute} {settings}");
        let mut project = need!(module(
            "gfx90a",
            settings,
            &choosing("__has_include(<tuned.h>)")
        ));
        let directory = if is_absolute {
            project.path("gen")
        } else {
            "gen".into()
        };
        assert_stores(project.set(variable, directory), FIRST, &case);
        assert_eq!(project.build(&[]).compiled(), [""; 0], "{case}");
        assert_stores(project.write("gen/tuned.h", ""), SECOND, &case);
    }
}

#[test]
fn a_relative_directory_starts_at_the_package_wherever_the_command_runs() {
    let mut project = need!(module("gfx90a", "", &choosing("__has_include(<tuned.h>)")));
    project.set("CPATH", "gen");
    for (header, number) in [("gen/other.h", FIRST), ("gen/tuned.h", SECOND)] {
        project.write(header, "");
        let mut command = project.command(&[
            "build",
            "--manifest-path",
            "package/Cargo.toml",
            "--out-dir",
            "out",
        ]);
        assert!(
            command
                .current_dir(project.beside(""))
                .output()
                .unwrap()
                .status
                .success()
        );
        assert!(has_number(&project.output("k/a.hipfb"), number), "{header}");
    }
}

#[test]
fn a_library_beside_the_toolchains_headers_is_not_trusted_like_them() {
    for (neighbour, header) in [
        ("stdio.h", "lib.h"),
        ("bits/mine.h", "bits/lib.h"),
        ("cmath", "lib.h"),
    ] {
        let source = format!("#include <{header}>\n{}", choosing("HAS(NAME)"));
        let mut project = need!(module("gfx90a", "", &source));
        project.write(&format!("third/{neighbour}"), "");
        project.write(
            &format!("third/{header}"),
            "#define HAS(x) __has_include(x)\n#define NAME <tuned.h>\n",
        );
        let directory = project.path("third");
        assert_stores(project.set("CPATH", directory), FIRST, neighbour);
        assert_stores(project.write("third/tuned.h", ""), SECOND, neighbour);
    }
}
