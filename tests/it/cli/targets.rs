//! `targets`.

use expect_test::expect;
use hip_build::target::Processor;
use serde_json::json;

use super::hip_build;
use crate::support::repository;

#[test]
fn a_list_is_described_once_per_target() {
    let outcome = hip_build(
        repository(),
        "targets GFX1201;gfx906:xnack- gfx12-generic,gfx1201 gfx1490",
    );
    expect![[r"
        target         generation  wave    settings       generic        features
        gfx906:xnack-  GCN 5       64      sramecc xnack  gfx9-generic   dot4
        gfx1201        RDNA 4      32, 64  -              gfx12-generic  wmma fp8-ocp dot4 atomic-fadd-f32
        gfx12-generic  RDNA 4      32, 64  -              -              wmma fp8-ocp dot4 atomic-fadd-f32
        gfx1490        -           -       -              -              -
        gfx12-generic stands for gfx1200, gfx1201
        --- stderr
        warning: gfx1490 is not in this version's table; it builds if the compiler knows it
        --- status 0
    "]]
    .assert_eq(&outcome.transcript());
}

#[test]
fn json_has_the_promised_fields() {
    let report = hip_build(repository(), "targets --json gfx90a:xnack-,gfx12-generic").json();
    let fields = |index: usize| {
        json!(
            ["id", "generic", "wave_size", "wave_sizes"].map(|key| &report["targets"][index][key])
        )
    };
    assert_eq!(fields(0), json!(["gfx90a:xnack-", false, 64, [64]]));
    assert_eq!(fields(1), json!(["gfx12-generic", true, 32, [32, 64]]));
    assert!(
        report["targets"][0]["features"]
            .as_array()
            .unwrap()
            .contains(&json!("mfma"))
    );
    let all = hip_build(repository(), "targets --json").json();
    assert_eq!(
        all["targets"].as_array().unwrap().len(),
        Processor::all().len()
    );
}

#[test]
fn every_bad_word_is_named() {
    let outcome = hip_build(repository(), "targets gfx1o30,gfx90a,sm_80");
    assert!(
        outcome.status == 2
            && outcome.stderr.contains("gfx1030")
            && outcome.stderr.contains("sm_80"),
        "{outcome:?}"
    );
    assert_eq!(hip_build(repository(), "targets ;").status, 2);
}
