//! Code objects, held against `llvm-readelf`.

use hip_build::bundle::CodeObject;

use super::files::{Directory, image};

/// The values of one key of the kernels' metadata, in order.
fn column<'a>(notes: &'a str, key: &str) -> Vec<&'a str> {
    let lines = notes
        .lines()
        .filter_map(|line| line.strip_prefix("    ").or(line.strip_prefix("  - ")));
    lines
        .filter_map(|line| line.strip_prefix(key)?.strip_prefix(':'))
        .map(str::trim)
        .collect()
}

#[test]
fn target_version_and_kernels_agree_with_readelf() {
    let cases = [
        (
            "clang-15",
            "gfx906",
            "-mcode-object-version=3",
            "gfx906:sramecc+:xnack+",
            3,
        ),
        ("clang-15", "gfx1030", "", "gfx1030", 4),
        (
            "clang-19",
            "gfx90a:sramecc-:xnack+",
            "",
            "gfx90a:sramecc-:xnack+",
            5,
        ),
        ("clang-22", "gfx942:xnack-", "", "gfx942:xnack-", 6),
        ("clang-22", "gfx12-generic", "", "gfx12-generic", 6),
        ("clang-22", "gfx1100", "-mwavefrontsize64", "gfx1100", 6),
    ];
    let directory = Directory::new();
    for (clang, arch, flags, target, version) in cases {
        let line = format!(
            "{clang} --offload-arch={arch} {flags} --offload-device-only --no-gpu-bundle-output"
        );
        let code = CodeObject::parse(&need!(directory.compile("image", &line))).unwrap();
        assert_eq!(
            (code.target().to_string().as_str(), code.version()),
            (target, version)
        );

        let notes = need!(directory.run("llvm-readelf-22 --notes image"));
        let kernels = code.kernels();
        assert_eq!(
            kernels
                .iter()
                .map(hip_build::bundle::Kernel::name)
                .collect::<Vec<_>>(),
            column(&notes, ".name")
        );
        for (index, kernel) in kernels.iter().enumerate() {
            let number = |key| column(&notes, key)[index].parse::<u64>().unwrap();
            assert_eq!(
                u64::from(kernel.wave_size().lanes()),
                number(".wavefront_size")
            );
            assert_eq!(
                (kernel.vgprs(), kernel.sgprs()),
                (number(".vgpr_count"), number(".sgpr_count"))
            );
            assert_eq!(kernel.lds_bytes(), number(".group_segment_fixed_size"));
            assert_eq!(
                kernel.scratch_bytes(),
                number(".private_segment_fixed_size")
            );
        }
        assert!(
            kernels
                .iter()
                .any(|kernel| kernel.lds_bytes() == 384 && kernel.scratch_bytes() >= 160)
        );
    }
}

#[test]
fn spills_count_both_kinds_of_register() {
    let directory = Directory::new();
    let source = r#"
        extern "C" __attribute__((global, amdgpu_num_vgpr(24), amdgpu_num_sgpr(24))) void crowded(volatile int* p) {
            int vectors[48], scalars[48];
            _Pragma("unroll") for (int i = 0; i < 48; i++) vectors[i] = p[i];
            _Pragma("unroll") for (int i = 0; i < 48; i++) asm volatile("s_mov_b32 %0, 1" : "=s"(scalars[i]));
            _Pragma("unroll") for (int i = 0; i < 48; i++) p[i] = vectors[i] + scalars[i];
        }"#;
    directory.write("spill.hip", source);
    let flags = "--offload-arch=gfx906 --offload-device-only --no-gpu-bundle-output -nogpuinc \
                 -nogpulib -O2";
    need!(directory.run(&format!("clang-22 {flags} -c spill.hip -o image")));
    let notes = need!(directory.run("llvm-readelf-22 --notes image"));
    let counts = [".vgpr_spill_count", ".sgpr_spill_count"]
        .map(|key| column(&notes, key)[0].parse::<u64>().unwrap());
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
    assert_eq!(
        CodeObject::parse(&directory.read("image"))
            .unwrap()
            .kernels()[0]
            .spills(),
        counts.iter().sum::<u64>()
    );
}

#[test]
fn flags_name_the_target_and_the_note_stands_in_for_an_unknown_chip() {
    let mut bytes = need!(image("gfx1100"));
    bytes[48] = 0x46;
    assert_eq!(
        CodeObject::parse(&bytes).unwrap().target().to_string(),
        "gfx1101"
    );

    bytes[48] = 0xfe;
    let note = bytes
        .windows(9)
        .position(|window| window == b"--gfx1100")
        .unwrap();
    bytes[note..note + 9].copy_from_slice(b"--gfx1490");
    assert_eq!(
        CodeObject::parse(&bytes).unwrap().target().to_string(),
        "gfx1490"
    );

    bytes[note..note + 9].copy_from_slice(b"--unknown");
    assert_eq!(CodeObject::parse(&bytes).unwrap_err().offset(), Some(48));
}

#[test]
fn an_image_without_kernels_has_no_wave_size() {
    let directory = Directory::new();
    directory.write("empty.hip", "");
    let flags =
        "--offload-arch=gfx906 --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib";
    need!(directory.run(&format!("clang-22 {flags} -c empty.hip -o image")));
    let code = CodeObject::parse(&directory.read("image")).unwrap();
    assert_eq!((code.wave_size(), code.kernels().len()), (None, 0));
}
