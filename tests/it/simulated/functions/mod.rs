//! Every function of the built-in headers, against what Rust computes for the same operands.

mod case;
mod cases;
mod number;

use std::collections::BTreeSet;

use simulator::Launch;

use self::case::{Case, THREADS};
use super::{CONFIGURATIONS, Loaded, kernels};
use crate::builtin_headers::clang::Clang;
use crate::support::{runtimes, toolchains};

#[test]
fn are_right_on_gfx90a() {
    check_on("gfx90a");
}

#[test]
fn are_right_on_gfx942() {
    check_on("gfx942");
}

#[test]
fn are_right_on_gfx10_3_generic() {
    check_on("gfx10-3-generic");
}

#[test]
fn are_right_on_gfx1100() {
    check_on("gfx1100");
}

#[test]
fn are_right_on_gfx12_generic() {
    check_on("gfx12-generic");
}

/// Runs all cases in each wave size that the target has.
fn check_on(target: &str) {
    let toolchain = need!(toolchains::clang22_builtin());
    let runtime = need!(runtimes::hip_7_2());
    let cases = cases::all();
    let source = case::source_of(&cases);
    let mut configurations = CONFIGURATIONS.to_vec();
    configurations.retain(|configuration| configuration.target == target);
    assert!(!configurations.is_empty());

    for configuration in configurations {
        let bundle = configuration.build(&toolchain, &source);
        let mut loaded = Loaded::new(&runtime, configuration.gpu, &bundle);
        let mut faults = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let launch = Launch::threads(THREADS.try_into().unwrap());
            match loaded.try_run(&case::kernel_name(index), launch, &case.input()) {
                Ok(output) => faults.extend(case.first_fault(&output, configuration.wave_size)),
                Err(error) => {
                    faults.push(format!("{case}: {error}"));
                    // The process has ended.
                    loaded = Loaded::new(&runtime, configuration.gpu, &bundle);
                }
            }
        }
        assert!(
            faults.is_empty(),
            "{configuration:?}:\n{}",
            faults.join("\n")
        );
    }
}

#[test]
fn none_is_left_out() {
    let toolchain = need!(toolchains::clang22_builtin());
    let mut text = kernels::SOURCE.to_owned();
    text.extend(cases::all().iter().map(Case::to_string));
    let words: BTreeSet<&str> = text
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect();
    let mut functions = Clang::new(&toolchain, "gfx90a", 64).functions();
    assert!(functions.contains("atomicAdd") && functions.contains("operator+="));
    functions.retain(|name| match name.strip_prefix("operator") {
        Some(sign) => !text.contains(&format!("v {sign} ")),
        None => !words.contains(name.as_str()),
    });
    assert!(functions.is_empty(), "no case calls {functions:?}");
}
