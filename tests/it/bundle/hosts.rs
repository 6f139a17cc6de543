//! Bundles inside objects, archives, libraries and programs.

use hip_build::bundle::{Bundle, scan};

use super::files::{Directory, outline};

/// Lets two objects of the same source be linked, with no HIP runtime.
const LINK: &str = "--allow-multiple-definition --unresolved-symbols=ignore-all";

#[test]
fn elf_objects_archives_libraries_and_executables() {
    let directory = Directory::new();
    need!(crate::support::toolchains::hipcc52());
    let first = need!(directory.compile(
        "a.o",
        "hipcc -fPIC --offload-arch=gfx906 --offload-arch=gfx1030"
    ));
    need!(directory.compile("b.o", "clang-22 -fPIC --offload-arch=gfx12-generic"));
    let [a, b] = [
        ".hip_fatbin plain bundle: gfx1030 gfx906",
        ".hip_fatbin plain bundle: gfx12-generic",
    ];
    assert_eq!(outline(&first), [a]);

    directory.write("notes.txt", "not an object");
    need!(directory.run("llvm-ar-22 rc lib.a a.o notes.txt b.o"));
    need!(directory.run(&format!("ld.lld-22 {LINK} -shared a.o b.o -o lib.so")));
    need!(directory.run(&format!("ld.lld-22 {LINK} -e 0 -s a.o b.o -o program")));
    need!(directory.run("llvm-objcopy-22 --strip-sections program bare"));
    assert_eq!(
        outline(&directory.read("lib.a")),
        [format!("a.o {a}"), format!("b.o {b}")]
    );
    assert_eq!(outline(&directory.read("lib.so")), [a, b]);
    assert_eq!(outline(&directory.read("program")), [a, b]);
    assert_eq!(
        outline(&directory.read("bare")),
        [a, b].map(|line| line.trim_start_matches(".hip_fatbin "))
    );

    let archive = directory.read("lib.a");
    for found in scan(&archive).map(Result::unwrap) {
        assert_eq!(
            Bundle::parse(&archive[found.offset()..])
                .unwrap()
                .stored_size(),
            found.stored_size()
        );
    }
    need!(directory.run("llvm-ar-22 rcT thin.a a.o"));
    assert!(
        scan(&directory.read("thin.a"))
            .next()
            .unwrap()
            .unwrap_err()
            .to_string()
            .contains("thin archive")
    );
}

#[cfg(feature = "zstd")]
#[test]
fn coff_objects_libraries_and_pe_images_with_mixed_formats() {
    let directory = Directory::new();
    let first = need!(directory.compile(
        "a.obj",
        "clang-22 --target=x86_64-pc-windows-msvc --offload-arch=gfx1100"
    ));
    need!(directory.compile(
        "b.obj",
        "clang-19 --target=x86_64-pc-windows-msvc --offload-arch=gfx1030 --offload-compress"
    ));
    let [a, b] = [
        "plain bundle: gfx1100",
        "compressed bundle (v2, zstd): gfx1030",
    ];
    assert_eq!(outline(&first), [format!(".hip_fatbin {a}")]);

    need!(directory.run("lld-link-22 /lib b.obj /out:b.lib"));
    need!(
        directory.run("lld-link-22 /dll /noentry /nodefaultlib /force b.obj a.obj /out:both.dll")
    );
    assert_eq!(
        outline(&directory.read("b.lib")),
        [format!("b.obj .hip_fatbin {b}")]
    );
    assert_eq!(
        outline(&directory.read("both.dll")),
        [format!(".hip_fat {b}"), format!(".hip_fat {a}")]
    );
}

#[cfg(feature = "zstd")]
#[test]
fn bundles_that_a_rust_program_embeds_as_data() {
    use super::files;

    let directory = Directory::new();
    directory.write("plain", need!(files::bundle(&["gfx906", "gfx1100"])));
    directory.write(
        "packed",
        files::compressed(&need!(files::bundle(&["gfx1030"])), 2, 1),
    );
    directory.write(
        "main.rs",
        r#"fn main() {
            let decoy = b"__CLANG_OFFLOAD_BUNDLE__CCOB\x02\0\x01\0 and then some text that is long enough";
            std::hint::black_box([&decoy[..], include_bytes!("plain"), include_bytes!("packed")]);
        }"#,
    );
    need!(directory.run("rustc main.rs -o program"));
    let expected = [
        ".rodata plain bundle: gfx1100 gfx906",
        ".rodata compressed bundle (v2, zstd): gfx1030",
    ];
    assert_eq!(outline(&directory.read("program")), expected);
}

#[test]
#[cfg(feature = "cli")]
fn a_program_that_only_handles_bundles_has_none() {
    let program = std::fs::read(env!("CARGO_BIN_EXE_cargo-hip-build")).unwrap();
    assert!(
        program
            .windows(24)
            .any(|window| window == b"__CLANG_OFFLOAD_BUNDLE__")
    );
    assert_eq!(outline(&program), [""; 0]);
}
