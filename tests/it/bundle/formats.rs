//! Each way to store a bundle, held against `clang-offload-bundler`.

use hip_build::bundle::Bundle;

use super::files::{self, Directory, outline};

const TARGETS: &str = "--offload-arch=gfx906:xnack- --offload-arch=gfx1030 --offload-device-only";

#[track_caller]
fn check_against_bundler(line: &str, format: &str) {
    let directory = Directory::new();
    let file = need!(directory.compile("bundle", &format!("{line} {TARGETS}")));
    assert_eq!(outline(&file), [format!("{format}: gfx1030 gfx906:xnack-")]);

    let bundle = Bundle::parse(&file).unwrap();
    assert_eq!(bundle.stored_size(), file.len());
    let listed = need!(directory.run("clang-offload-bundler-22 --type=o --input=bundle --list"));
    assert_eq!(listed.lines().count(), bundle.entries().len());
    assert!(
        bundle
            .entries()
            .all(|entry| listed.lines().any(|id| id == entry.id())),
        "{listed}"
    );
    // clang 15's bundler is the one that accepts clang 15's host triple.
    let bundler = if line == "hipcc" {
        "clang-offload-bundler-15"
    } else {
        "clang-offload-bundler-22"
    };
    for entry in bundle.entries().filter(|entry| entry.target().is_some()) {
        need!(directory.run(&format!(
            "{bundler} --type=o --input=bundle --unbundle --targets={} --output=image",
            entry.id()
        )));
        assert!(directory.read("image") == entry.bytes());
    }
}

#[test]
fn plain_bundles_of_each_compiler() {
    for compiler in ["clang-19", "clang-22"] {
        check_against_bundler(compiler, "plain bundle");
    }
    need!(crate::support::toolchains::hipcc52());
    check_against_bundler("hipcc", "plain bundle");
}

#[cfg(feature = "zstd")]
#[test]
fn compressed_bundles_of_each_compiler() {
    check_against_bundler(
        "clang-19 --offload-compress",
        "compressed bundle (v2, zstd)",
    );
    check_against_bundler(
        "clang-22 --offload-compress",
        "compressed bundle (v3, zstd)",
    );
}

#[cfg(feature = "zstd")]
#[test]
fn every_version_and_method_in_a_row() {
    let plain = need!(files::bundle(&["gfx1100"]));
    let (mut file, mut expected) = (Vec::new(), Vec::new());
    let directory = Directory::new();
    for version in 1..=3 {
        for (method, name) in [(0, "zlib"), (1, "zstd")] {
            let packed = files::compressed(&plain, version, method);
            directory.write("bundle", &packed);
            assert!(
                need!(directory.run("clang-offload-bundler-22 --type=o --input=bundle --list"))
                    .contains("gfx1100")
            );
            assert!(!Bundle::parse(&packed).unwrap().has_false_hash());
            file.extend(packed);
            file.extend(vec![0; usize::from(method) * 100]);
            expected.push(format!("compressed bundle (v{version}, {name}): gfx1100"));
        }
    }
    file.extend(plain);
    expected.push("plain bundle: gfx1100".to_owned());
    assert_eq!(outline(&file), expected);
}

#[cfg(not(feature = "zstd"))]
#[test]
fn a_compressed_bundle_names_the_missing_feature() {
    let file = need!(
        Directory::new().compile("bundle", &format!("clang-22 --offload-compress {TARGETS}"))
    );
    assert!(
        Bundle::parse(&file)
            .unwrap_err()
            .to_string()
            .contains("Cargo feature `zstd`")
    );
}

#[test]
fn a_bare_code_object_is_a_bundle_of_one() {
    assert_eq!(
        outline(&need!(files::image("gfx90a:xnack-"))),
        ["bare code object: gfx90a:xnack-"]
    );
}

#[test]
fn spirv_is_reported_as_such() {
    let line =
        "clang-22 --offload-arch=amdgcnspirv,gfx906 -use-spirv-backend --offload-device-only";
    assert_eq!(
        outline(&need!(Directory::new().compile("bundle", line))),
        ["plain bundle: SpirV gfx906"]
    );
}

#[test]
fn rdc_code_is_reported_as_unlinked() {
    let directory = Directory::new();
    for (line, place) in [
        ("clang-19", "unlinked rdc code"),
        (
            "clang-19 --offload-new-driver",
            ".llvm.offloading unlinked rdc code",
        ),
        ("clang-22 --no-offload-new-driver", "unlinked rdc code"),
        (
            "clang-22 --offload-new-driver",
            ".llvm.offloading unlinked rdc code",
        ),
        (
            "clang-22 --offload-device-only --gpu-bundle-output",
            "plain bundle",
        ),
    ] {
        let file = need!(directory.compile(
            "a.o",
            &format!("{line} -fgpu-rdc --offload-arch=gfx906:xnack-,gfx1030")
        ));
        assert_eq!(
            outline(&file),
            [format!(
                "{place}: Unlinked(gfx1030) Unlinked(gfx906:xnack-)"
            )],
            "{line}"
        );
    }
}
