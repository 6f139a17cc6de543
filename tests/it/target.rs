//! Spellings of targets and lists, the table's traps, and each runtime's choice of entry.

use expect_test::expect;
use hip_build::target::{
    Feature, Generation, HipVersion, Processor, Runtime, Target, TargetList, WaveSize,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

#[track_caller]
fn target(text: &str) -> Target {
    text.parse().unwrap()
}

#[track_caller]
fn row(name: &str) -> &'static Processor {
    Processor::find(name).unwrap()
}

/// The list in canonical form, or its errors.
fn list(text: &str) -> String {
    match TargetList::parse(text) {
        Ok(list) => list
            .targets()
            .iter()
            .map(Target::to_string)
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => error.to_string(),
    }
}

fn runtime(version: &str) -> Runtime {
    Runtime::new(version.parse().unwrap())
}

#[test]
fn every_spelling_gives_the_canonical_id() {
    for (text, id) in [
        (" GFX90A\r\n", "gfx90a"),
        ("gfx942:xnack-:sramecc+", "gfx942:sramecc+:xnack-"),
        ("gfx9-4-generic:xnack+", "gfx9-4-generic:xnack+"),
        ("amdgcn-amd-amdhsa--gfx90a:xnack-", "gfx90a:xnack-"),
        ("amdgcn-amd-amdhsa--gfx10-3-generic", "gfx10-3-generic"),
        ("amdgcn-amd-amdhsa-unknown-gfx1100", "gfx1100"),
        (
            "amdgpu9.0a-amd-amdhsa--gfx90a:sramecc+:xnack-",
            "gfx90a:sramecc+:xnack-",
        ),
        (
            "amdgpu9.0a-amd-amdhsa-unknown-gfx90a:xnack-",
            "gfx90a:xnack-",
        ),
        ("amdgpu12-amd-amdhsa--gfx1201", "gfx1201"),
        ("amdgpu8-amd-amdhsa--gfx803", "gfx803"),
        ("amdgpu9.42-amd-amdhsa", "gfx942"),
        ("amdgpu12-amd-amdhsa", "gfx12-generic"),
        ("amdgpu10.1-amd-amdhsa", "gfx10-1-generic"),
        ("amdgpu10.10-amd-amdhsa", "gfx1010"),
        ("amdgpu12.50s-amd-amdhsa", "gfx1250-strict"),
        ("gfx1250:sramecc+:xnack+", "gfx1250:sramecc+:xnack+"),
    ] {
        assert_eq!(target(text).to_string(), id);
    }
}

#[test]
fn a_name_newer_than_the_table_parses_without_a_row() {
    for id in [
        "gfx1400",
        "gfx960:xnack+",
        "gfx14-generic",
        "gfx13-5-generic",
    ] {
        assert_eq!(
            (target(id).to_string().as_str(), target(id).info()),
            (id, None)
        );
        assert_eq!(target(id).is_generic(), id.contains("generic"));
    }
}

#[test]
fn errors_give_the_cause_and_a_valid_spelling() {
    let words = "gfx11 gfx7 gfx1o30 gfx9420 1100 gfx10_3_generic sm_80 amdgcnspirv radeon \
                 gfx\u{0}é gfx1100:xnack- gfx900:sramecc+ gfx12-5-generic:xnack+ gfx90a:xnack \
                 gfx90a:xnak+ gfx90a: gfx90a:xnack+:xnack- amdgpu9.42-amd-amdhsa--gfx90a \
                 amdgpu12-amd-amdhsa--gfx1250 amdgcn-amd-amdhsa amdgpu7-amd-amdhsa \
                 amdgcn-amd-amdpal";
    expect![[r"
        `gfx11` is a generation, not a GPU; name a chip such as `gfx1100`, or the generic `gfx11-generic`
        `gfx7` is a generation, not a GPU; name a chip such as `gfx700`
        `gfx1o30` is not the name of an AMD GPU; did you mean `gfx1030`?
        `gfx9420` is not the name of an AMD GPU; did you mean `gfx942`?
        `1100` is not the name of an AMD GPU; did you mean `gfx1100`?
        `gfx10_3_generic` is not the name of an AMD GPU; did you mean `gfx10-3-generic`?
        `sm_80` is an NVIDIA architecture, and only AMD GPUs are supported; name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`
        `amdgcnspirv` is SPIR-V, which has no fixed wave size or features and is not supported; name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`
        `radeon` is not the name of an AMD GPU; name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`
        `gfx\u{0}é` is not the name of an AMD GPU; name a chip as `rocminfo` prints it, such as `gfx90a` or `gfx1100`
        `gfx1100:xnack-` states xnack, a setting that gfx1100 does not have; write `gfx1100` without it
        `gfx900:sramecc+` states sramecc, a setting that gfx900 does not have; write `gfx900` without it
        `gfx12-5-generic:xnack+` states xnack, a setting that gfx12-5-generic does not have; write `gfx12-5-generic` without it
        `gfx90a:xnack` needs one sign after `xnack`; write `xnack+` or `xnack-`
        `gfx90a:xnak+` has the unknown setting `xnak+`; did you mean `xnack+`?
        `gfx90a:` has the unknown setting ``; there are only `sramecc` and `xnack`, each with `+` or `-`
        `gfx90a:xnack+:xnack-` states xnack twice; keep one, or list two targets
        `amdgpu9.42-amd-amdhsa--gfx90a` contradicts itself: `amdgpu9.42` means gfx942, not gfx90a; write just `gfx90a` or `gfx942`
        `amdgpu12-amd-amdhsa--gfx1250` contradicts itself: `amdgpu12` means gfx12-generic, not gfx1250; write just `gfx1250` or `gfx12-generic`
        `amdgcn-amd-amdhsa` names no GPU; add one, as in `amdgcn-amd-amdhsa--gfx942`, or write just `gfx942`
        `amdgpu7-amd-amdhsa` is a generation that has no generic; name a chip such as `gfx701`
        `amdgcn-amd-amdpal` is not a triple for HIP; write `amdgcn-amd-amdhsa--gfx942`, `amdgpu9.42-amd-amdhsa` or just `gfx942`"]].assert_eq(&list(words));
}

#[test]
fn the_groups_of_amds_wheels_are_lists() {
    for (name, chips) in [
        ("gfx110x", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("gfx115x", "gfx1150 gfx1151 gfx1152 gfx1153"),
        ("gfx12-0", "gfx1200 gfx1201"),
        ("GFX12_0", "gfx1200 gfx1201"),
        ("gfx12-5", "gfx1250 gfx1251"),
        ("gfx11_5", "gfx115X-all"),
        ("gfx9-4:xnack-", "gfx942:xnack-"),
    ] {
        let [of_name, of_chips] = [name, chips].map(|text| TargetList::parse(text).unwrap());
        assert_eq!(of_name.targets(), of_chips.targets(), "{name}");
    }
}

#[test]
fn a_word_for_several_gpus_is_no_single_target() {
    for text in ["native", "gfx110X-all"] {
        assert!(
            text.parse::<Target>()
                .unwrap_err()
                .to_string()
                .contains("stands for a list")
        );
    }
}

#[test]
fn untidy_lists_equal_the_clean_one() {
    for text in [
        "gfx1030;gfx1100",
        "gfx1100, gfx1030,",
        "gfx1030\r\ngfx1100\r\n",
        "\"gfx1030;gfx1100\"",
        "'GFX1030' 'gfx1100'",
        "gfx1100 gfx1030\tamdgcn-amd-amdhsa--gfx1100",
        "gfx000\ngfx1030\ngfx1100\ngfx1100\n",
    ] {
        assert_eq!(list(text), "gfx1030 gfx1100", "{text:?}");
    }
}

#[test]
fn empty_lists_native_and_the_cpu() {
    for text in ["", ";", "\"\"", " \n"] {
        assert!(TargetList::parse(text).unwrap().is_empty());
    }
    let native = TargetList::parse("gfx000 Native").unwrap();
    assert!(native.has_native() && !native.is_empty() && native.targets().is_empty());
    assert!(!TargetList::parse("gfx90a").unwrap().has_native());
    assert!(list("gfx000\n").contains("found no GPU"));
}

#[test]
fn families_expand_to_their_chips() {
    assert_eq!(list("gfx110X-all"), "gfx1100 gfx1101 gfx1102 gfx1103");
    assert_eq!(list("gfx94x-dcgpu:xnack+"), "gfx942:xnack+");
    assert_eq!(
        list("igpu-all"),
        "gfx90c gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"
    );
}

#[test]
fn a_setting_is_on_all_of_a_chips_entries_or_none() {
    assert_eq!(
        list("gfx900:xnack+ gfx900:xnack- gfx90a"),
        "gfx900:xnack- gfx900:xnack+ gfx90a"
    );
    expect![[r"
        `gfx900:xnack-` conflicts with `gfx900`: state xnack on all of a chip's entries or on none; keep `gfx900`, which runs under either setting, or list `xnack+` and `xnack-`
        `gfx90a:sramecc+:xnack-` conflicts with `gfx90a:xnack+`: state sramecc on all of a chip's entries or on none; keep `gfx90a:xnack+`, which runs under either setting, or list `sramecc+` and `sramecc-`"]].assert_eq(&list("gfx900 gfx900:xnack- gfx90a:xnack+ gfx90a:sramecc+:xnack-"));
}

#[test]
fn chip_numbers_say_nothing_of_features() {
    assert!(target("gfx90c") > target("gfx90a") && row("gfx90a").has(Feature::AtomicFaddF32));
    assert_eq!(row("gfx90c").features().count(), 0);
    assert!(row("gfx942").has(Feature::Xf32) && !row("gfx950").has(Feature::Xf32));
    assert!(row("gfx1170").has(Feature::Fp8Ocp) && !row("gfx1151").has(Feature::Fp8Ocp));
    assert_eq!(row("gfx1250").wave_sizes(), [WaveSize::Wave32]);
    assert_eq!(row("gfx1250").generation(), Generation::Gfx12_5);
    assert_eq!(
        row("gfx12-generic")
            .members()
            .map(Processor::name)
            .collect::<Vec<_>>(),
        ["gfx1200", "gfx1201"]
    );
}

#[test]
fn the_table_is_consistent() {
    assert!(
        Processor::all()
            .iter()
            .map(Target::from)
            .is_sorted_by(|a, b| a < b)
    );
    for row in Processor::all() {
        assert_eq!(Processor::from_mach(row.mach()), Some(row));
        assert_eq!(row.is_generic(), row.members().count() > 0, "{row:?}");
        assert!(row.features().is_sorted());
        for chip in row.members() {
            assert_eq!(
                (chip.generic(), chip.wave_sizes()),
                (Some(row), row.wave_sizes())
            );
            assert!(Target::from(chip) < Target::from(row));
            assert!(row.features().all(|feature| chip.has(feature)), "{chip:?}");
            assert!(
                chip.loss().is_some() || chip.features().eq(row.features()),
                "{chip:?}"
            );
        }
    }
}

#[test]
fn features_and_versions_parse() {
    for &feature in Feature::all() {
        assert_eq!(feature.to_string().parse(), Ok(feature));
    }
    assert_eq!(Feature::Fp8Ocp.macro_name(), "HIPBUILD_HAS_FP8_OCP");
    assert!(
        "wmaa"
            .parse::<Feature>()
            .unwrap_err()
            .to_string()
            .contains("did you mean `wmma`")
    );

    for (text, major, minor) in [
        ("6", 6, 0),
        ("6.4", 6, 4),
        ("6.4.3", 6, 4),
        ("6.3.42131-fa1d", 6, 3),
        ("7.15.0-0123", 7, 15),
    ] {
        assert_eq!(text.parse(), Ok(HipVersion::new(major, minor)));
    }
    for text in ["", "6.", "six", "6.4.3.1", "-6", "99999999999.0"] {
        assert!(text.parse::<HipVersion>().is_err(), "{text}");
    }
    assert!(HipVersion::new(7, 15) > HipVersion::new(7, 2));
}

#[test]
fn runtimes_know_fewer_members_than_llvm() {
    let generic = |version, chip| {
        runtime(version)
            .generic_for(&target(chip))
            .map(Processor::name)
    };
    assert_eq!(generic("6.3", "gfx1030"), None);
    assert_eq!(generic("6.4", "gfx1030"), Some("gfx10-3-generic"));
    assert_eq!(generic("7.1", "gfx1152"), None);
    assert_eq!(generic("7.2", "gfx1152"), Some("gfx11-generic"));
    for chip in [
        "gfx906", "gfx90a", "gfx1154", "gfx1170", "gfx1251", "gfx1310", "gfx1400",
    ] {
        assert_eq!(generic("7.18", chip), None, "{chip}");
    }
    assert!(runtime("6.4").loads_generic(row("gfx12-generic")));
    assert!(
        !runtime("6.4")
            .on_windows(true)
            .loads_generic(row("gfx12-generic"))
    );
    assert!(
        !runtime("6.4")
            .on_windows(true)
            .loads_generic(row("gfx9-4-generic"))
    );
    assert!(
        runtime("6.4")
            .on_windows(true)
            .loads_generic(row("gfx11-generic"))
    );
    assert!(!runtime("7.2").loads_generic(row("gfx12-5-generic")));
}

#[test]
fn selection_follows_each_release() {
    for (version, device, entries, plain, compressed) in [
        ("6.1", "gfx1100", "gfx11-generic gfx1100", Some(1), None),
        ("6.3", "gfx1100", "gfx11-generic gfx1100", Some(1), Some(1)),
        ("6.4", "gfx1100", "gfx11-generic gfx1100", Some(0), Some(1)),
        ("6.4", "gfx1100", "gfx1100 gfx11-generic", Some(0), Some(0)),
        ("7.0", "gfx1100", "gfx11-generic gfx1100", Some(0), Some(1)),
        ("7.2", "gfx1100", "gfx11-generic gfx1100", Some(1), Some(1)),
        ("6.3", "gfx1101", "gfx1100 gfx11-generic", None, None),
        ("6.4", "gfx1101", "gfx1100 gfx11-generic", Some(1), None),
        ("7.0", "gfx1101", "gfx1100 gfx11-generic", Some(1), Some(1)),
        (
            "7.2",
            "gfx11-generic",
            "gfx1100 gfx11-generic",
            Some(1),
            Some(1),
        ),
        ("7.2", "gfx906:sramecc+:xnack-", "gfx9-generic", None, None),
        (
            "7.2",
            "gfx900:xnack-",
            "gfx9-generic:xnack+ gfx9-generic:xnack-",
            Some(1),
            Some(1),
        ),
        (
            "7.2",
            "gfx90a:sramecc+:xnack-",
            "gfx90a:xnack+ gfx90a:xnack-",
            Some(1),
            Some(1),
        ),
        (
            "7.2",
            "gfx90a:sramecc+:xnack-",
            "gfx90a:sramecc- gfx90a",
            Some(1),
            Some(1),
        ),
        ("7.2", "gfx90a", "gfx90a:xnack+ gfx90a:xnack-", None, None),
        ("7.2", "gfx1400", "gfx1310 gfx1400", Some(1), Some(1)),
    ] {
        let entries: Vec<_> = entries.split(' ').map(target).collect();
        let chosen = [false, true]
            .map(|compressed| runtime(version).select(&target(device), &entries, compressed));
        assert_eq!(
            chosen,
            [plain, compressed],
            "{device} on HIP {version} in {entries:?}"
        );
    }
}

/// The canonical ID of a known processor with any settings that it supports.
fn any_id() -> impl Strategy<Value = String> {
    let rows: Vec<_> = Processor::all().iter().collect();
    (
        select(rows),
        select(vec!["", ":sramecc+", ":sramecc-"]),
        select(vec!["", ":xnack+", ":xnack-"]),
    )
        .prop_map(|(row, sramecc, xnack)| {
            let sramecc = if row.supports_sramecc() { sramecc } else { "" };
            let xnack = if row.supports_xnack() { xnack } else { "" };
            format!("{}{sramecc}{xnack}", row.name())
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0x90a), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn printing_and_parsing_round_trip(id in any_id(), triple in select(vec!["", "amdgcn-amd-amdhsa--"])) {
        prop_assert_eq!(target(&format!("{triple}{id}").to_uppercase()).to_string(), id);
    }

    #[test]
    fn order_repeats_and_separators_change_nothing(
        (ids, shuffled) in prop::collection::vec(any_id(), 0..12)
            .prop_flat_map(|ids| (Just(ids.clone()), Just([ids.clone(), ids].concat()).prop_shuffle())),
        separator in "[,; \r\n]{1,3}",
    ) {
        prop_assert_eq!(list(&ids.join(" ")), list(&shuffled.join(&separator)));
    }

    #[test]
    fn any_text_round_trips_or_gives_one_line(
        text in r"(gfx|amdgpu|amdgcn|-amd-amdhsa|-generic|:xnack|[0-9]{1,4}|[-+.:a\n]|\PC){0,6}",
    ) {
        match text.parse::<Target>() {
            Ok(parsed) => prop_assert_eq!(target(&parsed.to_string()), parsed),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
