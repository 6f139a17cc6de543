//! Warning of device code too large to link into one program.

use std::fmt::Write;

use crate::target::Target;

const MIB: u64 = 1 << 20;
/// x86-64 code reaches its data through signed 32-bit offsets, and fat binaries lie between the
/// two.
pub(crate) const REACH: u64 = 2048 * MIB;
/// Leaves room for the program's own code and data.
const NEAR: u64 = REACH / 8 * 7;

/// An image's share of the bytes that its bundle takes in a file. In a compressed bundle that is
/// less than its size.
pub(crate) fn share_of_bundle(image_size: u64, size_of_all_images: u64, bundle_size: u64) -> u64 {
    let share =
        u128::from(image_size) * u128::from(bundle_size) / u128::from(size_of_all_images.max(1));
    u64::try_from(share).unwrap_or(u64::MAX)
}

/// The sizes by target and the ways to shrink them, if together they near what one program can
/// hold.
///
/// A target may be listed many times.
pub(crate) fn size_advice(per_target: &[(Target, u64)]) -> Option<String> {
    let total = per_target
        .iter()
        .fold(0, |total: u64, (_, size)| total.saturating_add(*size));
    if total < NEAR {
        return None;
    }
    let mut sums = std::collections::BTreeMap::<&Target, u64>::new();
    for (target, size) in per_target {
        let sum = sums.entry(target).or_default();
        *sum = sum.saturating_add(*size);
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
    let mut advice = format!(
        "device code takes {} MiB; near {} MiB, linking it into one program fails with \
         relocations out of range\n",
        total / MIB,
        REACH / MIB
    );
    for (target, size) in sums {
        // Writing to a string cannot fail.
        let _ = writeln!(advice, "  {target}: {} MiB", size / MIB);
    }
    advice.push_str(
        "set `compress = true` or `collapse = \"all\"`, list fewer targets, or move kernels into \
         modules that are loaded from files",
    );
    Some(advice)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    fn advice(sizes: &[(&str, u64)]) -> Option<String> {
        size_advice(
            &sizes
                .iter()
                .map(|(name, mib)| (name.parse().unwrap(), mib * MIB))
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn advice_starts_near_two_gibibytes_and_puts_the_largest_target_first() {
        assert_eq!(advice(&[("gfx90a", 800), ("gfx942", 991)]), None);
        expect![[r#"
            device code takes 1792 MiB; near 2048 MiB, linking it into one program fails with relocations out of range
              gfx942: 992 MiB
              gfx90a: 800 MiB
            set `compress = true` or `collapse = "all"`, list fewer targets, or move kernels into modules that are loaded from files"#]]
        .assert_eq(&advice(&[("gfx90a", 800), ("gfx942", 492), ("gfx942", 500)]).unwrap());
    }
}
