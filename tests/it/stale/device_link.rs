//! The device link of relocatable code, whose output must be read back before it is cached.

use crate::support::samples::{DECLARATIONS, FIRST, SECOND, has_number, library, storing};
use crate::support::shell::script;
use crate::support::toolchains;

#[test]
fn a_link_that_succeeds_with_bad_output_is_not_cached() {
    let real = need!(toolchains::program("lld-22"));
    let mut project = need!(library(
        "gfx90a",
        "libraries.ops.rdc = true",
        &storing(FIRST)
    ));
    let body = format!(
        r#"'{}' "$@" || exit
        for word; do [ "$last" = -o ] && output=$word; last=$word; done
        eval "$FAULT""#,
        real.display()
    );
    let tools = project.beside("tools");
    script(&tools.join("lld"), &body);
    project.set("COMPILER_PATH", tools).build(&[]).says(0, &[]);

    let faults = [
        r#"truncate -s 900 "$output""#,
        r#": > "$output""#,
        r#"echo text > "$output""#,
    ];
    for (number, fault) in (SECOND..).zip(faults) {
        let earlier = project.outputs();
        project.write("k/a.hip", format!("{DECLARATIONS}{}", storing(number)));
        project
            .set("FAULT", fault)
            .build(&[])
            .says(1, &["`ops`", "gfx90a"]);
        assert!(project.outputs() == earlier, "{fault}");

        project.unset("FAULT").build(&[]).says(0, &[]);
        assert!(has_number(&project.output("libops.a"), number), "{fault}");
    }
}
