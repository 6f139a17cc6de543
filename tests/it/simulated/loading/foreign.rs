//! Bundles as other tools write them, or as no tool should. They are put together from our images.

use std::collections::BTreeMap;

use crate::support::images::entries;

const HOST: &str = "host-x86_64-unknown-linux-gnu-";
const USUAL: &str = "hipv4-amdgcn-amd-amdhsa--";
const CHIPS: [&str; 5] = ["gfx90a", "gfx950", "gfx1100", "gfx1151", "gfx1152"];

/// An entry's ID and its content.
type Entry<'a> = (String, &'a [u8]);

/// Code objects by their targets.
struct Images(BTreeMap<String, Vec<u8>>);

impl Images {
    /// The host's entry, and then one for each target, with `prefix` before the target in its ID.
    fn entries(&self, prefix: &str, targets: &[&str]) -> Vec<Entry<'_>> {
        let mut entries = vec![(HOST.to_owned(), &[][..])];
        for &target in targets {
            entries.push((format!("{prefix}{target}"), &self.0[target]));
        }
        entries
    }
}

/// Each layout both plain and compressed, and some code objects that are in no bundle.
pub(super) fn from_images_of(ours: &BTreeMap<String, Vec<u8>>) -> BTreeMap<String, Vec<u8>> {
    let images = Images(ours.values().flat_map(|bundle| entries(bundle)).collect());
    let mut bundles = BTreeMap::new();
    for (name, entries) in layouts(&images) {
        let bundle = plain(&entries, 4096);
        bundles.insert(format!("{name}_z"), compressed(&bundle, 2));
        bundles.insert(name, bundle);
    }
    let chips = images.entries(USUAL, &CHIPS);
    bundles.insert("unaligned".into(), plain(&chips, 1));
    bundles.insert("version_3_z".into(), compressed(&plain(&chips, 4096), 3));
    for target in [
        "gfx1100",
        "gfx90a:xnack+",
        "gfx9-generic",
        "gfx11-generic",
        "gfx12-generic",
    ] {
        bundles.insert(format!("bare_{target}"), images.0[target].clone());
    }
    bundles
}

fn layouts(images: &Images) -> BTreeMap<String, Vec<Entry<'_>>> {
    let mut layouts = BTreeMap::new();
    // A generic sends HIP 6.4 to another reader, so each of these comes with one and without.
    let with_generic = [&CHIPS[..], &["gfx12-generic"]].concat();
    for (suffix, targets) in [("", &CHIPS[..]), ("_and_generic", &with_generic)] {
        for (name, prefix) in [
            ("hip_prefix", "hip-amdgcn-amd-amdhsa--"),
            ("hcc_prefix", "hcc-amdgcn-amd-amdhsa--"),
            ("unknown_environment", "hipv4-amdgcn-amd-amdhsa-unknown-"),
        ] {
            layouts.insert(format!("{name}{suffix}"), images.entries(prefix, targets));
        }
        let usual = images.entries(USUAL, targets);
        layouts.insert(format!("no_host{suffix}"), usual[1..].to_vec());

        let mut short_host = usual.clone();
        short_host[0].0 = "host-x86_64-unknown-linux".into();
        layouts.insert(format!("short_host{suffix}"), short_host);

        let mut big_table = usual;
        big_table.extend(
            (0..80).map(|number| (format!("{USUAL}gfx77{number:02}"), &images.0["gfx803"][..])),
        );
        layouts.insert(format!("big_table{suffix}"), big_table);
    }
    layouts.insert(
        "generic_first".into(),
        images.entries(USUAL, &["gfx11-generic", "gfx1100"]),
    );

    let mut mislabelled = images.entries(USUAL, &["gfx1100", "gfx12-generic"]);
    mislabelled[1].0 = format!("{USUAL}gfx1101");
    mislabelled[2].0 = format!("{USUAL}gfx1201");
    layouts.insert("mislabelled".into(), mislabelled);
    layouts
}

fn plain(entries: &[Entry<'_>], alignment: usize) -> Vec<u8> {
    const ROOM_FOR_TABLE: usize = 8191;
    let mut table = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    table.extend(entries.len().to_le_bytes());
    let mut bundle = vec![0; ROOM_FOR_TABLE];
    for (id, content) in entries {
        bundle.resize(bundle.len().next_multiple_of(alignment), 0);
        for number in [bundle.len(), content.len(), id.len()] {
            table.extend(number.to_le_bytes());
        }
        table.extend(id.bytes());
        bundle.extend_from_slice(content);
    }
    bundle[..table.len()].copy_from_slice(&table);
    bundle
}

/// Compresses with zlib. The sizes in the header have 4 bytes in version 2, and 8 in version 3.
fn compressed(plain: &[u8], version: u8) -> Vec<u8> {
    let data = miniz_oxide::deflate::compress_to_vec_zlib(plain, 1);
    let size_width = if version == 2 { 4 } else { 8 };
    let mut bundle = vec![b'C', b'C', b'O', b'B', version, 0, 0, 0];
    for size in [16 + 2 * size_width + data.len(), plain.len()] {
        bundle.extend(&size.to_le_bytes()[..size_width]);
    }
    bundle.extend(&md5::compute(plain).0[..8]);
    bundle.extend(data);
    bundle
}
