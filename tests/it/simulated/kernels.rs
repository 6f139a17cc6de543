//! The kernels of `kernels.hip`, with both kinds of headers and under each runtime.

use simulator::{Launch, Runtime};

use super::{CONFIGURATIONS, Configuration, Loaded, ints_in};
use crate::support::runtimes;
use crate::support::toolchains::{self, Toolchain};

pub(super) const SOURCE: &str = include_str!("kernels.hip");

#[test]
fn are_right_with_the_builtin_headers() {
    let toolchain = need!(toolchains::clang22_builtin());
    let runtime = need!(runtimes::hip_7_2());
    for configuration in CONFIGURATIONS {
        check_all(&toolchain, &runtime, configuration);
    }
}

#[test]
fn are_right_with_hips_headers_under_each_runtime() {
    let hip_6_4 = need!(toolchains::clang22_hip64());
    let hip_7_2 = need!(toolchains::clang22_hip7());
    for (toolchain, runtime, configuration) in [
        (&hip_6_4, runtimes::hip_6_3(), CONFIGURATIONS[0]),
        (&hip_6_4, runtimes::hip_6_4(), CONFIGURATIONS[2]),
        (&hip_7_2, runtimes::hip_7_2(), CONFIGURATIONS[4]),
        // HIP's shuffles span a wave of 64 on gfx12.
        (&hip_7_2, runtimes::hip_7_2(), CONFIGURATIONS[7]),
    ] {
        check_all(toolchain, &need!(runtime), configuration);
    }
}

fn check_all(toolchain: &Toolchain, runtime: &Runtime, configuration: Configuration) {
    eprintln!("{}, {configuration:?}", toolchain.name);
    let bundle = configuration.build(toolchain, SOURCE);
    let mut loaded = Loaded::new(runtime, configuration.gpu, &bundle);

    let wave_size = i32::try_from(configuration.wave_size).unwrap();
    let sizes = loaded.run("wave_sizes", Launch::threads(128), &[0; 4]);
    assert_eq!(sizes, [wave_size; 4]);

    let totals = loaded.run("contend", Launch::threads(103), &[0; 6]);
    let sum = (-40..63).sum();
    assert_eq!(totals, [sum, -40, 62, 1, 1, sum]);

    check_indices(&mut loaded);
    check_shared_memory(&mut loaded);
    check_arguments(&mut loaded);
}

fn check_indices(loaded: &mut Loaded) {
    let mut expected = Vec::new();
    for block in places_as_digits(2, 3, 2) {
        for thread in places_as_digits(5, 3, 3) {
            expected.extend([thread, block, 533, 232]);
        }
    }
    let launch = Launch {
        grid: [2, 3, 2],
        block: [5, 3, 3],
        shared_bytes: 0,
    };
    let empty = vec![0; expected.len()];
    assert_eq!(loaded.run("indices", launch, &empty), expected);
}

/// Each place in a box as the decimal digits `xyz`, with x changing fastest.
fn places_as_digits(width: i32, height: i32, depth: i32) -> Vec<i32> {
    let mut places = Vec::new();
    for z in 0..depth {
        for y in 0..height {
            places.extend((0..width).map(|x| 100 * x + 10 * y + z));
        }
    }
    places
}

fn check_shared_memory(loaded: &mut Loaded) {
    let numbers: Vec<i32> = (0..=768).map(|index| index * index % 97 - 40).collect();
    let three_blocks = Launch {
        grid: [3, 1, 1],
        ..Launch::threads(256)
    };
    let sum = loaded.run("block_sum", three_blocks, &numbers)[0];
    assert_eq!(sum, numbers.iter().sum::<i32>());

    let mut row: Vec<i32> = (0..200).collect();
    let with_room_for_row = Launch {
        shared_bytes: 800,
        ..Launch::threads(200)
    };
    let reversed = loaded.run("reverse", with_room_for_row, &row);
    row.reverse();
    assert_eq!(reversed, row);
}

fn check_arguments(loaded: &mut Loaded) {
    let out = loaded.hip.upload(&[0; 36]).unwrap();
    let mut mixed = [0; 64];
    for (offset, field) in [
        (0, &[7][..]),
        (8, &25_f64.to_le_bytes()),
        (16, &(-300_i16).to_le_bytes()),
        (32, &15_f32.to_le_bytes()),
        (44, &8_f32.to_le_bytes()),
        (48, &out.pointer()),
    ] {
        mixed[offset..offset + field.len()].copy_from_slice(field);
    }
    let arguments: [&[u8]; 3] = [&(-3_i8).to_le_bytes(), &mixed, &1000_i16.to_le_bytes()];
    let Loaded { hip, module } = loaded;
    hip.launch(module, "arguments", Launch::threads(1), &arguments)
        .unwrap();
    let received = ints_in(&hip.download(out).unwrap());
    assert_eq!(received, [-3, 7, 25, -300, 15, 8, 1000, 30, 5]);
}
