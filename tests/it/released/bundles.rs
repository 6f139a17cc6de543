//! Bundles that release 0.1.0 wrote are read whole.
//!
//! Commit 4718c37 made them with Debian's clang 22.1.8. In a folder with `bundles/tiny.hip`, and with
//! `bundles/manifest.toml` as its `Cargo.toml`, `HIPBUILD_COMPILER=clang-22 cargo hip-build build --out-dir out` wrote
//! the plain one as `out/stored/tiny.hipfb`. With `compress = true` it wrote the other, which has the same images.
//! They stand for files that users have, so they are never made again. The kernels' figures below are those that
//! `llvm-readelf --notes` prints.

#[cfg(feature = "cli")]
mod command;

use hip_build::bundle::{Bundle, EntryKind, Format, Kernel, scan};

pub(super) const PLAIN: &[u8] = include_bytes!("bundles/plain.hipfb");
#[cfg(feature = "zstd")]
pub(super) const COMPRESSED: &[u8] = include_bytes!("bundles/compressed.hipfb");

/// An image that both bundles hold.
struct StoredImage {
    target: &'static str,
    /// Its place in the plain bundle.
    range: std::ops::Range<usize>,
    lanes: u32,
    sgprs: u64,
    /// Those of `fill`, then those of `reverse`.
    vgprs: [u64; 2],
}

const IMAGES: [StoredImage; 2] = [
    StoredImage { target: "gfx90a:xnack-", range: 4096..9896, lanes: 64, sgprs: 6, vgprs: [2, 3] },
    StoredImage { target: "gfx12-generic", range: 12288..17168, lanes: 32, sgprs: 2, vgprs: [2, 2] },
];

fn assert_holds_the_images(bundle: &Bundle<'_>) {
    let entries: Vec<_> = bundle.entries().collect();
    assert_eq!(entries.len(), 3);
    assert_eq!(entries[0].kind(), EntryKind::Host);
    assert!(entries[0].bytes().is_empty());

    for (entry, stored) in entries[1..].iter().zip(IMAGES) {
        assert_eq!(entry.id(), format!("hipv4-amdgcn-amd-amdhsa--{}", stored.target));
        assert_eq!(entry.kind(), EntryKind::CodeObject);
        assert_eq!(entry.target().unwrap().to_string(), stored.target);
        assert!(entry.bytes() == &PLAIN[stored.range.clone()], "{} has other bytes", stored.target);

        let code = entry.code_object().unwrap();
        assert_eq!(code.target().to_string(), stored.target);
        assert_eq!(code.version(), 6);
        assert_eq!(code.wave_size().unwrap().lanes(), stored.lanes);
        assert_holds_the_kernels(code.kernels(), &stored);
    }
}

fn assert_holds_the_kernels(kernels: &[Kernel], stored: &StoredImage) {
    assert_eq!(kernels.len(), 2);
    for (name, vgprs, lds_bytes) in [("fill", stored.vgprs[0], 0), ("_Z7reversePi", stored.vgprs[1], 256)] {
        let kernel = kernels.iter().find(|kernel| kernel.name() == name).expect(name);
        assert_eq!(kernel.wave_size().lanes(), stored.lanes);
        assert_eq!(kernel.vgprs(), vgprs);
        assert_eq!(kernel.sgprs(), stored.sgprs);
        assert_eq!(kernel.lds_bytes(), lds_bytes);
        assert_eq!([kernel.agprs(), kernel.scratch_bytes(), kernel.spills()], [0, 0, 0]);
    }
}

#[test]
fn the_plain_bundle_is_read() {
    let bundle = Bundle::parse(PLAIN).unwrap();
    assert_eq!(bundle.format(), Format::Plain);
    assert_eq!(bundle.stored_size(), PLAIN.len());
    assert!(!bundle.has_oversized_table());
    assert_holds_the_images(&bundle);
}

#[cfg(feature = "zstd")]
#[test]
fn the_compressed_bundle_is_read() {
    use hip_build::bundle::Compression;

    let bundle = Bundle::parse(COMPRESSED).unwrap();
    assert!(matches!(bundle.format(), Format::Compressed { version: 2, method: Compression::Zstd, .. }));
    assert_eq!(bundle.stored_size(), COMPRESSED.len());
    assert!(!bundle.has_false_hash());
    assert_holds_the_images(&bundle);
}

#[test]
fn a_bundle_is_found_inside_another_file() {
    let file = [&[1; 100], PLAIN].concat();
    let found: Vec<_> = scan(&file).map(Result::unwrap).collect();
    assert_eq!(found.len(), 1);
    assert_eq!(found[0].offset(), 100);
    assert_holds_the_images(&found[0]);
}
