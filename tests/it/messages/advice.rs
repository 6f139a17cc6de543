//! What the built-in headers lack is said even when only the linker notices.

use crate::support::samples::module;

const ADVICE: &str = "headers = \"hip\"";

#[test]
fn device_new_and_delete_get_the_advice_to_use_hips_headers() {
    for body in ["*p = new int(3);", "*p = new int[**p];", "delete *p;"] {
        let project = need!(module(
            "gfx90a",
            "",
            &format!("__global__ void a(int** p) {{ {body} }}")
        ));
        project
            .build(&[])
            .says(1, &["k/a.hip", "operator ", "built-in headers", ADVICE]);
    }
}

#[test]
fn an_error_that_other_headers_would_not_mend_does_not() {
    let build = need!(module("gfx90a", "", "static_assert(false);")).build(&[]);
    assert!(
        !build.says(1, &["static assertion"]).stderr.contains(ADVICE),
        "{}",
        build.stderr
    );
}
