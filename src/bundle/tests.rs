//! Tests the crate-private bundle writer and host object reader against real compilers, and against
//! AMD's own code for finding an image in a bundle.

#[path = "../../tests/it/support/comgr.rs"]
mod comgr;
#[expect(dead_code, reason = "the integration tests use the rest")]
#[expect(clippy::disallowed_methods, reason = "it reads `CI`, and no setting")]
#[path = "../../tests/it/support/toolchains.rs"]
mod toolchains;

use std::path::Path;
use std::process::Command;

use super::{Bundle, CodeObject, is_device_constant, registered_names, write};
use crate::target::{Processor, Target};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What clang writes for `sample.hip` with these flags.
fn compile(clang: &Path, flags: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let out = directory.path().join("out");
    let mut command = Command::new(clang);
    command
        .args([
            "-xhip",
            "-nogpuinc",
            "-nogpulib",
            "-fhip-new-launch-api",
            "-cuid=sample",
            "-c",
            "-o",
        ])
        .arg(&out);
    command
        .args(flags.split_whitespace())
        .arg(repository().join("tests/it/bundle/sample.hip"));
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    std::fs::read(out).unwrap()
}

const TARGETS: &str =
    "--offload-arch=gfx11-generic,gfx1100,gfx90a:xnack-,gfx942,gfx1030 --offload-device-only -O2";

/// The target and the payload of each device entry.
fn images<'a>(bundle: &'a Bundle<'_>) -> Vec<(Target, &'a [u8])> {
    bundle
        .entries()
        .filter_map(|entry| Some((entry.target()?.clone(), entry.bytes())))
        .collect()
}

#[test]
fn a_written_bundle_puts_generics_last_and_comgr_finds_every_image() {
    let (Some(clang), Some(runtime)) = (toolchains::program("clang-22"), toolchains::runtime())
    else {
        return;
    };
    let theirs = compile(&clang, TARGETS);
    let theirs = Bundle::parse(&theirs).unwrap();
    let mut images = images(&theirs);
    let ours = write(&images).unwrap();

    let read = Bundle::parse(&ours).unwrap();
    let ids: Vec<_> = read
        .entries()
        .map(|entry| entry.id().replace("hipv4-amdgcn-amd-amdhsa--", ""))
        .collect();
    assert_eq!(
        ids,
        [
            "host-x86_64-unknown-linux-gnu-",
            "gfx90a:xnack-",
            "gfx942",
            "gfx1030",
            "gfx1100",
            "gfx11-generic"
        ]
    );
    assert!(
        read.entries().all(
            |entry| (entry.bytes().as_ptr().addr() - ours.as_ptr().addr()).is_multiple_of(4096)
        )
    );
    for (target, image) in &images {
        assert!(
            comgr::lookup(&runtime, &ours, &target.to_string()).as_deref() == Some(image),
            "{target}"
        );
    }
    assert_eq!(comgr::lookup(&runtime, &ours, "gfx90a:xnack+"), None);
    images.reverse();
    assert!(write(&images).unwrap() == ours);
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_bundle_is_no_larger_than_clangs_and_comgr_unpacks_it() {
    let (Some(clang), Some(runtime)) = (toolchains::program("clang-22"), toolchains::runtime())
    else {
        return;
    };
    let packed = compile(&clang, &format!("{TARGETS} --offload-compress"));
    let theirs = Bundle::parse(&packed).unwrap();
    let images = images(&theirs);
    let ours = super::compress(&write(&images).unwrap()).unwrap();

    assert!(
        ours.len() <= packed.len(),
        "{} bytes against {}",
        ours.len(),
        packed.len()
    );
    assert_eq!(ours[..8], *b"CCOB\x02\0\x01\0");
    assert!(!theirs.has_false_hash() && !Bundle::parse(&ours).unwrap().has_false_hash());
    for (target, image) in &images {
        assert!(
            comgr::lookup(&runtime, &ours, &target.to_string()).as_deref() == Some(image),
            "{target}"
        );
    }
    assert_eq!(comgr::lookup(&runtime, &ours, "gfx906"), None);
}

#[test]
fn the_table_fits_what_the_runtime_reads_or_is_refused() {
    let mut all = Vec::new();
    for chip in Processor::all().iter().map(Target::from) {
        for xnack in [false, true] {
            all.push((chip.with_settings(None, Some(xnack)), &b"code"[..]));
        }
    }
    let fitting = (0..all.len())
        .take_while(|&count| write(&all[..count]).is_ok())
        .last()
        .unwrap();
    let fullest = write(&all[..fitting]).unwrap();
    assert!(fitting > 55 && !Bundle::parse(&fullest).unwrap().has_oversized_table());
    assert!(
        write(&all[..=fitting])
            .unwrap_err()
            .to_string()
            .contains("reads only 4096; list fewer targets")
    );
    assert_eq!(write(&[]).unwrap().len(), 4096);
    assert!(
        write(&[all[0].clone(), all[0].clone()])
            .unwrap_err()
            .to_string()
            .contains("two images")
    );
}

/// The flags of a host pass. clang registers nothing without a fat binary, and any file will do as
/// one.
const HOST_PASS: &str =
    "--offload-arch=gfx906 --offload-host-only -Xclang -fcuda-include-gpubinary -Xclang Cargo.toml";

/// Checks that the names in `sample.hip` are found when it is compiled with each variant's flags.
fn check_registered(compiler: &str, variants: &[&str]) {
    let Some(clang) = toolchains::program(compiler) else {
        return;
    };
    let expected = [
        "_Z4fillIiEvPT_",
        "_ZL5clearPi",
        "_ZL6hidden",
        "counter",
        "shared_total",
        "sum",
        "table",
        "tiled_sum",
    ];
    for variant in variants {
        let names = registered_names(&compile(&clang, &format!("{HOST_PASS} {variant}"))).unwrap();
        // With rdc, the name of a static gains a suffix that depends on the compiler.
        let is_rdc = variant.contains("-fgpu-rdc");
        let mut stems = Vec::new();
        for name in &names {
            let mut stem = name.as_str();
            if is_rdc {
                stem = stem.split('.').next().unwrap();
            }
            stems.push(stem.split("__").next().unwrap());
        }
        assert_eq!(stems, expected, "{compiler} {variant}");
    }
}

/// The flags for each kind of host object that must be readable.
const HOSTS: [&str; 12] = [
    "-O0 -fPIC",
    "-O1 -fno-pic",
    "-O2 -fPIC -g",
    "-O3 -fPIC -ffunction-sections -fdata-sections",
    "-O2 -fPIC -fgpu-rdc",
    "-O0 -fPIC --target=aarch64-linux-gnu",
    "-O3 -fPIC --target=aarch64-linux-gnu",
    "-O2 -fPIC --target=aarch64-linux-gnu -fgpu-rdc",
    "-O0 --target=x86_64-pc-windows-msvc",
    "-O3 --target=x86_64-pc-windows-msvc",
    "-O2 --target=x86_64-pc-windows-msvc -ffunction-sections -fdata-sections",
    "-O2 --target=x86_64-w64-windows-gnu",
];

#[test]
fn registered_names_are_found_in_a_constructor() {
    for compiler in ["clang-15", "clang-19", "clang-22"] {
        check_registered(compiler, &HOSTS);
    }
}

#[test]
fn a_sanitizer_neither_adds_a_registered_name_nor_hides_one() {
    let variants = [
        "-O0 -fPIC -fsanitize=address",
        "-O3 -fPIC -fsanitize=address,undefined -ffunction-sections -fdata-sections -fno-plt",
        "-O2 -fPIC -fsanitize=address -fgpu-rdc",
        "-O2 -fPIC -fsanitize=address --target=aarch64-linux-gnu",
        "-O2 -fsanitize=address --target=x86_64-pc-windows-msvc",
        "-O2 -fPIC -fsanitize=thread",
    ];
    for compiler in ["clang-15", "clang-19", "clang-22"] {
        check_registered(compiler, &variants);
    }
}

#[test]
fn constants_are_told_from_kernels_and_variables_on_every_host() {
    let Some(clang) = toolchains::program("clang-22") else {
        return;
    };
    let directory = tempfile::tempdir().unwrap();
    let header = directory.path().join("constants.h");
    let constants = "struct Tag {};
        __attribute__((device)) constexpr Tag fixed_tag{};
        namespace policy { inline __attribute__((device)) constexpr Tag fixed_policy{}; }
        template <class T> __attribute__((device)) constexpr T fixed_one = 1;
        void use(const void*);
        void refer() { use(&fixed_tag), use(&policy::fixed_policy), use(&fixed_one<int>); }";
    std::fs::write(&header, constants).unwrap();
    for host in HOSTS {
        let object = compile(
            &clang,
            &format!(
                "{HOST_PASS} -std=c++17 -include {} {host}",
                header.to_string_lossy()
            ),
        );
        let names = registered_names(&object).unwrap();
        assert_eq!(names.len(), 11, "{host}: {names:?}");
        for name in names {
            assert_eq!(
                is_device_constant(&object, &name),
                name.contains("fixed_"),
                "{host}: {name}"
            );
        }
    }
}

#[test]
fn registered_names_are_found_in_offload_entries() {
    let variants = [
        "-O0 -fPIC -fgpu-rdc --offload-new-driver",
        "-O2 -fPIC -fgpu-rdc --offload-new-driver --target=aarch64-linux-gnu",
        "-O2 -fgpu-rdc --offload-new-driver --target=x86_64-pc-windows-msvc",
    ];
    for compiler in ["clang-19", "clang-22"] {
        check_registered(compiler, &variants);
    }
}

#[test]
fn every_registered_name_is_a_symbol_of_the_image() {
    let Some(clang) = toolchains::program("clang-22") else {
        return;
    };
    let object = compile(&clang, "--offload-arch=gfx1100 -O2");
    let bundle = super::scan(&object).next().unwrap().unwrap();
    let (_, image) = images(&bundle)[0];
    let code = CodeObject::parse(image).unwrap();
    let names = registered_names(&object).unwrap();
    assert_eq!(names.len(), 8);
    assert!(
        names.iter().all(|name| code.symbols().contains(name)),
        "{names:?} against {:?}",
        code.symbols()
    );
    assert!(
        registered_names(&compile(
            &clang,
            "--offload-arch=gfx1100 --offload-host-only -flto"
        ))
        .is_err()
    );
}
