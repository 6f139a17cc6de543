//! Libraries whose device code has been moved into kpack archives.

use rmpv::Value;

use super::{Outcome, hip_build};
use crate::bundle::files::{Directory, image};

/// The images of an archive: a bundle's number, a target and the code.
type Images<'a> = [(u32, &'a str, &'a [u8])];

fn map<const N: usize>(pairs: [(&str, Value); N]) -> Value {
    Value::Map(pairs.map(|(key, value)| (key.into(), value)).to_vec())
}

fn encoded(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

/// An archive of `lib/libops.so` with this `compression_scheme`.
fn archive(scheme: &str, images: &Images<'_>) -> Vec<u8> {
    let targets: Vec<_> = images.iter().map(|(_, target, _)| *target).collect();
    archive_listing(&targets, scheme, images)
}

/// The same with these `targets` in the list by which the runtime chooses an archive.
fn archive_listing(targets: &[&str], scheme: &str, images: &Images<'_>) -> Vec<u8> {
    let mut bytes = vec![0; 64];
    if scheme != "none" {
        bytes.extend(u32::try_from(images.len()).unwrap().to_le_bytes());
    }
    let mut blobs = Vec::new();
    let mut by_key = std::collections::BTreeMap::<String, Vec<(Value, Value)>>::new();
    for (ordinal, &(number, target, code)) in images.iter().enumerate() {
        if scheme == "none" {
            blobs.push(map([
                ("offset", bytes.len().into()),
                ("size", code.len().into()),
            ]));
            bytes.extend(code);
        } else {
            let frame = zstd::bulk::compress(code, 1).unwrap();
            bytes.extend(u32::try_from(frame.len()).unwrap().to_le_bytes());
            bytes.extend(frame);
        }
        let entry = map([
            ("ordinal", ordinal.into()),
            ("original_size", code.len().into()),
        ]);
        let key = format!("lib/libops.so#{number}");
        by_key.entry(key).or_default().push((target.into(), entry));
    }
    let keys = by_key
        .into_iter()
        .map(|(key, entries)| (key.into(), Value::Map(entries)));
    let table = map([
        ("compression_scheme", scheme.into()),
        ("gfx_arches", targets.iter().copied().collect()),
        ("blobs", blobs.into()),
        ("zstd_offset", 64.into()),
        ("toc", Value::Map(keys.collect())),
    ]);
    let header = [*b"KPAK\x01\0\0\0", (bytes.len() as u64).to_le_bytes()].concat();
    bytes[..16].copy_from_slice(&header);
    [bytes, encoded(&table)].concat()
}

/// A directory with `lib/libops.so` and `lib/ops.dll`. Each has two bundles, of which a scrap is left.
fn installation() -> Option<Directory> {
    let directory = Directory::new();
    for name in ["lib", ".kpack"] {
        std::fs::create_dir(directory.path().join(name)).unwrap();
    }
    let reference = map([
        (
            "kpack_search_paths",
            vec![Value::from("../.kpack/ops_@GFXARCH@.kpack")].into(),
        ),
        ("kernel_name", "lib/libops.so".into()),
    ]);
    directory.write("reference", encoded(&reference));
    let assembly = |[reference, wrappers, bundles]: [&str; 3]| {
        format!(
            ".section {reference},\"a\"\n.incbin \"reference\"\n\
             .section {wrappers},\"a\"\n.quad 0x14b504948, 0, 0, 0x14b504948, 0, 1\n\
             .section {bundles},\"a\"\n.ascii \"__CLANG_OFFLOAD_BUNDLE__\"\n.quad 3\n"
        )
    };
    directory.write(
        "elf.s",
        assembly([".rocm_kpack_ref", ".hipFatBinSegment", ".hip_fatbin"]),
    );
    directory.write("pe.s", assembly([".kpackrf", ".hipFatB", ".hip_fat"]));
    directory.run("clang-22 --target=x86_64-linux-gnu -c elf.s -o elf.o")?;
    directory.run("ld.lld-22 -shared elf.o -o lib/libops.so")?;
    directory.run("clang-22 --target=x86_64-pc-windows-msvc -c pe.s -o pe.obj")?;
    directory.run("lld-link-22 /dll /noentry pe.obj /out:lib/ops.dll")?;
    Some(directory)
}

#[track_caller]
fn assert_says(outcome: &Outcome, status: i32, parts: &[&str]) {
    let printed = outcome.transcript();
    assert_eq!(outcome.status, status, "{printed}");
    assert!(!printed.contains("no device code"), "{printed}");
    for part in parts {
        assert!(printed.contains(part), "no `{part}` in {printed}");
    }
}

#[test]
fn a_library_is_read_through_its_archives() {
    let directory = need!(installation());
    let run = |line: &str| hip_build(directory.path(), line);
    for command in [
        "inspect",
        "verify --targets gfx942",
        "extract --out-dir out",
    ] {
        let outcome = run(&format!("{command} lib/libops.so"));
        assert_says(
            &outcome,
            2,
            &["in kpack archives", ".kpack/ops_@GFXARCH@.kpack"],
        );
    }

    let (of_chip, generic) = (need!(image("gfx942")), need!(image("gfx11-generic")));
    let compressed = archive(
        "zstd-per-kernel",
        &[(0, "gfx942", &of_chip), (1, "gfx942", &of_chip)],
    );
    directory.write(".kpack/ops_gfx942.kpack", compressed);
    let plain = archive("none", &[(0, "gfx11-generic", &generic)]);
    directory.write(".kpack/ops_gfx11-generic.kpack", plain);
    for library in ["lib/libops.so", "lib/ops.dll"] {
        let report = run(&format!("inspect {library} --json")).json();
        let bundles = report["files"][0]["bundles"].as_array().unwrap();
        assert_eq!(bundles.len(), 2, "{report}");
        assert_eq!(bundles[0]["format"], "kpack");
        assert_eq!(bundles[1]["member"], "lib/libops.so#1");
        assert!(bundles[0]["images"][1]["kernel_count"].as_u64() > Some(0));
        assert_says(
            &run(&format!("verify {library} --targets gfx942")),
            0,
            &["HIP 7.14"],
        );
    }
    let lacking = run("verify lib/libops.so --targets gfx1100");
    assert_says(
        &lacking,
        1,
        &[
            "generic",
            "bundle 2 of lib/libops.so#1",
            "no image for gfx1100",
        ],
    );
    let too_old = run("verify lib/libops.so --targets gfx942 --min-hip 7.2");
    assert_says(&too_old, 1, &["only from HIP 7.14"]);

    assert_says(
        &run("extract .kpack/ops_gfx942.kpack --out-dir out"),
        0,
        &[],
    );
    assert!(directory.read("out/2-gfx942.hsaco") == of_chip);
}

#[test]
fn an_image_that_the_runtime_would_not_reach_serves_nothing() {
    let directory = need!(installation());
    let verify = |gpu: &str| {
        hip_build(
            directory.path(),
            &format!("verify lib/libops.so --targets {gpu}"),
        )
    };
    let (chip, generic) = (need!(image("gfx1100")), need!(image("gfx11-generic")));
    let for_chip = archive("none", &[(0, "gfx1100", &chip), (1, "gfx1100", &chip)]);
    directory.write(".kpack/ops_gfx110X.kpack", for_chip);
    let unreached = ["would find no lib/libops.so#0", "ops_gfx110X.kpack"];
    assert_says(&verify("gfx1100"), 2, &unreached);
    let images = [(0, "gfx1100", &chip[..]), (1, "gfx1100", &chip)];
    directory.write(
        ".kpack/ops_gfx1100.kpack",
        archive_listing(&[], "none", &images),
    );
    assert_says(&verify("gfx1100"), 2, &unreached[..1]);

    let images = [
        (0, "gfx11-generic", &generic[..]),
        (1, "gfx11-generic", &generic),
    ];
    directory.write(".kpack/ops_gfx11-generic.kpack", archive("none", &images));
    assert_says(&verify("gfx1100"), 0, &[]);
    // The runtime stops at the chip's own archive, which lacks the second bundle or both.
    for images in [&[(0, "gfx1100", &chip[..])][..], &[]] {
        directory.write(
            ".kpack/ops_gfx1100.kpack",
            archive_listing(&["gfx1100"], "none", images),
        );
        assert_says(
            &verify("gfx1100"),
            2,
            &["ops_gfx1100.kpack lacks lib/libops.so#1 for gfx1100"],
        );
    }
}

#[test]
fn an_archive_that_is_unknown_or_damaged_does_not_pass() {
    let directory = need!(installation());
    let code = need!(image("gfx942"));
    let images = [(0, "gfx942", &code[..]), (1, "gfx942", &code)];
    let whole = archive("zstd-per-kernel", &images);
    let changed = |offset: usize, byte: u8| {
        let mut bytes = whole.clone();
        bytes[offset] = byte;
        bytes
    };
    for (bytes, said) in [
        (archive("brotli", &images), "compression is unknown"),
        (changed(4, 2), "kpack version 2 is unknown"),
        (changed(15, 0xff), "truncated or damaged"),
        (changed(64, 1), "`ordinal`"),
        (changed(71, 0x7f), "it is truncated"),
        (changed(72, 0), "the image for gfx942"),
        (whole[..whole.len() - 9].to_vec(), "truncated or damaged"),
        (Vec::new(), "it is truncated"),
    ] {
        directory.write(".kpack/ops_gfx942.kpack", bytes);
        let outcome = hip_build(directory.path(), "verify lib/libops.so --targets gfx942");
        assert_says(&outcome, 2, &["kpack", said]);
    }
}

#[test]
fn a_library_with_a_bundle_that_was_not_moved_does_not_pass() {
    let directory = need!(installation());
    let code = need!(image("gfx942"));
    let whole = archive("none", &[(0, "gfx942", &code), (1, "gfx942", &code)]);
    directory.write(".kpack/ops_gfx942.kpack", whole);
    let mut library = directory.read("lib/libops.so");
    let last = library.windows(4).rposition(|it| it == b"HIPK").unwrap();
    library[last..][..4].copy_from_slice(b"FPIH");
    directory.write("lib/libops.so", library);
    let outcome = hip_build(directory.path(), "verify lib/libops.so --targets gfx942");
    assert_says(&outcome, 2, &["not all of it"]);
}
