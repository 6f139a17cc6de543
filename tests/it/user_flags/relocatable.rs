//! Relocatable code with a `static` device variable is compiled twice, and the second compile needs
//! the flags too.

use crate::support::images::{entries, instructions};
use crate::support::samples::library;

/// The host uses `calls` below the kernel, so clang gives it two names. Each optimisation level
/// gives other code.
const SOURCE: &str = "
    static __device__ int calls;
    static __device__ int mix(int* p, int n) {
      int sum = 0;
      for (int i = 0; i < n; i++) sum += p[2] > 3 ? p[i] * p[1] : p[i] / p[3];
      return sum;
    }
    __global__ void step(int* p) {
      if (p[4]) p[5] = p[6];
      calls += mix(p, p[6]) + mix(p + 9, p[7]);
      for (int i = 0; i < 24; i++) p[i * p[0]] += i;
    }
    void* address() { return &calls; }";

fn linked_instructions(settings: &str, source: &str) -> Option<Vec<String>> {
    let project = library(
        "gfx90a",
        &format!("libraries.ops.rdc = true\n{settings}"),
        source,
    )?;
    project.build(&[]).says(0, &[]);
    instructions(&project, &entries(&project.output("ops/linked.hipfb"))[0].1)
}

#[test]
fn a_level_in_flags_counts_as_the_setting_does() {
    let by_default = need!(linked_instructions("", SOURCE));
    for level in ["1", "s"] {
        let by_flag = need!(linked_instructions(&format!("flags = '-O{level}'"), SOURCE));
        assert!(
            by_flag
                == need!(linked_instructions(
                    &format!("opt-level = '{level}'"),
                    SOURCE
                )),
            "-O{level}"
        );
        assert!(by_flag != by_default, "-O{level}");
    }
}

#[test]
fn the_code_is_that_of_a_variable_which_needs_no_second_compile() {
    // Clang renames the variable at its first use by the host, so all device code below that has
    // the new name.
    let with_one_name = SOURCE.replacen(
        "int calls;",
        "int calls; void* earlier() { return &calls; }",
        1,
    );
    for flags in [
        "-O1",
        "-mllvm -unroll-threshold=0",
        "-O2 -fno-slp-vectorize -fno-unroll-loops",
    ] {
        let settings = format!("flags = '{flags}'");
        let fixed = need!(linked_instructions(&settings, SOURCE));
        assert_eq!(
            opcodes(&fixed),
            opcodes(&need!(linked_instructions(&settings, &with_one_name))),
            "{flags}"
        );
    }
}

/// The operands differ, since the length of a variable's name moves its address.
fn opcodes(instructions: &[String]) -> Vec<&str> {
    instructions
        .iter()
        .filter_map(|line| line.split(' ').next())
        .collect()
}
