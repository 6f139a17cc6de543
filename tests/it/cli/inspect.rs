//! `inspect`.

use expect_test::expect;
use hip_build::bundle::CodeObject;
use serde_json::json;

use super::hip_build;
use crate::bundle::files::{self, Directory, id, image};

/// A bundle whose sizes do not depend on the compiler's release.
fn padded(targets: &[&str]) -> Option<Vec<u8>> {
    let entry = |target: &&str| {
        let mut code = image(target)?;
        code.resize(20_000, 0);
        Some((id(target), code))
    };
    Some(files::plain(
        &targets.iter().map(entry).collect::<Option<Vec<_>>>()?,
    ))
}

#[test]
fn tables_show_each_bundle_and_the_sizes_per_target() {
    let directory = Directory::new();
    directory.write(
        "two",
        [
            need!(padded(&["gfx906", "gfx1100"])),
            need!(padded(&["gfx1100"])),
        ]
        .concat(),
    );
    expect![[r"
        two: bundle 1 at 0x0: plain bundle, 40143 bytes
          target   kind         bytes  version  wave  kernels
          gfx906   code-object  20000        6    64        4
          gfx1100  code-object  20000        6    32        4

        two: bundle 2 at 0x9ccf: plain bundle, 20088 bytes
          target   kind         bytes  version  wave  kernels
          gfx1100  code-object  20000        6    32        4

        two: 2 bundles in all
          target   images  bytes  in file
          gfx1100       2  40000    40159
          gfx906        1  20000    20071

        --- stderr
        --- status 0
    "]]
    .assert_eq(&hip_build(directory.path(), "inspect two").transcript());
}

#[test]
fn kernels_are_demangled_and_have_their_resources() {
    let directory = Directory::new();
    let code = need!(image("gfx1100"));
    directory.write(
        "packed",
        files::compressed(&need!(files::bundle(&["gfx1100"])), 2, 0),
    );
    let report = hip_build(directory.path(), "inspect --kernels --json packed").json();
    let bundle = &report["files"][0]["bundles"][0];
    assert_eq!(
        bundle["compression"],
        json!({ "version": 2, "method": "zlib" })
    );
    assert_eq!(report["files"][0]["targets"][0]["size"], code.len());
    assert_eq!(
        report["files"][0]["targets"][0]["stored_size"],
        directory.read("packed").len()
    );

    let text = hip_build(directory.path(), "inspect --kernels packed").stdout;
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    let names = ["sum", "tiled_sum", "clear(int*)", "void fill<int>(int*)"];
    for (index, (kernel, name)) in CodeObject::parse(&code)
        .unwrap()
        .kernels()
        .iter()
        .zip(names)
        .enumerate()
    {
        let uses = [
            kernel.vgprs(),
            kernel.sgprs(),
            kernel.lds_bytes(),
            kernel.scratch_bytes(),
            kernel.spills(),
        ];
        let fields = &bundle["images"][0]["kernels"][index];
        assert_eq!(fields["demangled"], name);
        assert_eq!(
            json!(
                ["vgprs", "sgprs", "lds_bytes", "scratch_bytes", "spills"].map(|key| &fields[key])
            ),
            json!(uses)
        );
        assert!(
            lines.contains(&format!(
                "gfx1100 {} {name}",
                uses.map(|number| number.to_string()).join(" ")
            )),
            "{text}"
        );
    }
}

#[test]
fn a_wrong_id_and_a_wrong_hash_are_flagged() {
    let directory = Directory::new();
    let mut packed = files::compressed(
        &files::plain(&[(id("gfx1030"), need!(image("gfx1100")))]),
        2,
        1,
    );
    packed[16..24].fill(0);
    directory.write("wrong", packed);
    let outcome = hip_build(directory.path(), "inspect --json wrong");
    let image = &outcome.json()["files"][0]["bundles"][0]["images"][0];
    assert_eq!(
        (&image["target"], &image["mislabelled"]),
        (&json!("gfx1100"), &json!(true))
    );
    expect![[r"
        warning: wrong: bundle 1 at 0x0: entry `hipv4-amdgcn-amd-amdhsa--gfx1030` holds code for gfx1100
        warning: wrong: bundle 1 at 0x0: its hash is not that of its contents, so HIP 7's cache may load other code for it
    "]].assert_eq(&outcome.stderr);
}

#[test]
fn bad_files_are_each_named_and_the_good_one_is_still_read() {
    let directory = Directory::new();
    let good = need!(padded(&["gfx1100"]));
    directory.write("cut", &good[..9000]);
    directory.write(
        "hollow",
        files::plain(&[(id("gfx1100"), &need!(image("gfx1100"))[..900])]),
    );
    directory.write("text", "some words");
    directory.write("empty", "");
    directory.write("good", good);
    expect![[r"
        good: bundle 1 at 0x0: plain bundle, 20088 bytes
          target   kind         bytes  version  wave  kernels
          gfx1100  code-object  20000        6    32        4

        --- stderr
        error: cut: at offset 0x20: entry `hipv4-amdgcn-amd-amdhsa--gfx1100` claims 20000 bytes from byte 88 of its bundle, which has only 9000; it is truncated or damaged
        error: hollow: bundle 1 at 0x0: at offset 0x0 of entry `hipv4-amdgcn-amd-amdhsa--gfx1100`: the code object is truncated or damaged: Invalid ELF section header offset/size/alignment
        error: text: it is not a bundle, a code object, an archive, or an ELF or PE/COFF file
        error: empty: it is not a bundle, a code object, an archive, or an ELF or PE/COFF file
        --- status 2
    "]].assert_eq(&hip_build(directory.path(), "inspect cut hollow text empty good").transcript());
    for unreadable in ["missing", "."] {
        let outcome = hip_build(directory.path(), &format!("inspect {unreadable}"));
        assert!(
            outcome.status == 2
                && outcome
                    .stderr
                    .starts_with(&format!("error: {unreadable}: cannot read it: "))
        );
    }
}

/// The file is sparse, so it costs neither time nor disk.
#[cfg(unix)]
#[test]
fn device_code_near_two_gibibytes_gets_sizes_and_advice() {
    use std::os::unix::fs::FileExt;

    let directory = Directory::new();
    let file = std::fs::File::create(directory.path().join("huge")).unwrap();
    let mut end = 0;
    for (target, size) in [("gfx906", 700_u64 << 20), ("gfx1100", 1200 << 20)] {
        let mut bundle = files::plain(&[(id(target), need!(image(target)))]);
        bundle[40..48].copy_from_slice(&size.to_le_bytes());
        file.write_all_at(&bundle, end).unwrap();
        end += 56 + id(target).len() as u64 + size;
    }
    file.set_len(end).unwrap();
    for line in ["inspect huge", "verify huge --targets gfx906"] {
        let stderr = hip_build(directory.path(), line).stderr;
        assert!(
            stderr.contains("  gfx1100: 1200 MiB\n  gfx906: 700 MiB\nset `compress = true`"),
            "{stderr}"
        );
    }
}

#[test]
fn a_relocatable_code_object_shows_its_kernels_and_serves_no_gpu() {
    let directory = Directory::new();
    directory.write("a.cl", "kernel void fill(global int* out) { *out = 1; }");
    need!(
        directory
            .run("clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -c a.cl -o a.hsaco")
    );
    let report = hip_build(directory.path(), "inspect a.hsaco --kernels --json").json();
    let image = &report["files"][0]["bundles"][0]["images"][0];
    assert_eq!(image["kind"], "unlinked");
    assert_eq!(image["kernels"][0]["name"], "fill");

    let verified = hip_build(directory.path(), "verify a.hsaco --targets gfx942");
    assert!(verified.status == 1 && verified.stderr.contains("holds no linked code object"));
}
