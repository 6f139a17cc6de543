//! Two checkouts with one cache, and an absolute path that leads both into the first.

use crate::support::samples::{FIRST, SECOND, has_number, module, storing};

#[test]
fn an_edit_in_the_checkout_that_a_path_names_reaches_the_other() {
    for (variable, value, include) in [
        ("HIPBUILD_FLAGS", "-I@/inc", "<value.h>"),
        ("HIPBUILD_FLAGS", "-isystem /.@/inc", "<value.h>"),
        ("HIPBUILD_FLAGS", "'-DHEADER=\"@/inc/value.h\"'", "HEADER"),
        ("CPATH", "@/inc", "<value.h>"),
        ("HIPBUILD_FLAGS", "-DIN_THE_SOURCE", "\"@/inc/value.h\""),
    ] {
        let mut first = need!(module("gfx90a", "", ""));
        let mut second = need!(module("gfx90a", "", ""));
        let root = first
            .path("")
            .to_str()
            .unwrap()
            .trim_end_matches('/')
            .to_owned();
        let source = format!(
            "#include {}\n{}",
            include.replace('@', &root),
            storing("VALUE")
        );
        let value = value.replace('@', &root);
        let cache = first.beside("cache");
        for project in [&mut first, &mut second] {
            project
                .set(variable, &value)
                .set("HIPBUILD_CACHE_DIR", &cache);
            project.write("k/a.hip", &source);
            project.write("inc/value.h", format!("#define VALUE {FIRST}\n"));
        }
        first.build(&[]).says(0, &[]);
        assert_eq!(first.build(&[]).compiled(), [""; 0], "{value}");

        first.write("inc/value.h", format!("#define VALUE {SECOND}\n"));
        second.build(&[]).says(0, &[]);
        assert!(has_number(&second.output("k/a.hipfb"), SECOND), "{value}");
    }
}
