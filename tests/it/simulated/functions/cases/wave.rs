//! Votes and shuffles among the lanes of a wave.

use crate::simulated::functions::case::{Case, Thread};
use crate::simulated::functions::number::{DOUBLE, FLOAT, INT, LONGLONG, Number, SHORT, UINT};

/// The lane from which `lane` reads, given a shuffle's second argument. Both lanes are counted from
/// the start of their segment. A source beyond the segment leaves the lane its own value.
type Source = fn(usize, usize, usize) -> usize;

const SHUFFLES: [(&str, Source); 4] = [
    ("__shfl", |_, by, width| by % width),
    ("__shfl_up", |lane, by, _| {
        lane.checked_sub(by).unwrap_or(lane)
    }),
    ("__shfl_down", |lane, by, _| lane + by),
    ("__shfl_xor", |lane, by, _| lane ^ by),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = votes();
    for (name, source) in SHUFFLES {
        // The distance differs from lane to lane, and often leads to the other half of the wave.
        let expression = format!("{name}(a, threadIdx.x * 7 % warpSize)");
        for of_type in [SHORT, INT, UINT, LONGLONG, FLOAT, DOUBLE] {
            cases.push(Case::new(of_type, &expression, move |thread| {
                let by = thread.index * 7 % thread.wave_size;
                shuffled(thread, source, by, thread.wave_size)
            }));
        }
        let expression = format!("{name}_sync(hipbuild::full_mask, a, warpSize / 2)");
        cases.push(Case::new(INT, &expression, move |thread| {
            shuffled(thread, source, thread.wave_size / 2, thread.wave_size)
        }));
        for expression in [
            format!("{name}(a, 3, 8)"),
            format!("{name}_sync(~0ull, a, 3, 8)"),
        ] {
            cases.push(Case::new(INT, &expression, move |it| {
                shuffled(it, source, 3, 8)
            }));
        }
    }
    cases.extend(among_some_lanes());
    cases
}

fn shuffled(thread: Thread, source: Source, by: usize, width: usize) -> Number {
    let in_segment = thread.lane() % width;
    let source = source(in_segment, by, width);
    if source >= width {
        return thread.a();
    }
    thread.in_lane(thread.lane() - in_segment + source).a()
}

/// Shuffles in a branch that only some lanes take.
fn among_some_lanes() -> [Case; 2] {
    // In a wave of 64, the lane opposite to an active one is idle in the first case, and active in
    // the second.
    let uneven = "__lane_id() % 3 == 0 ? __shfl(a, warpSize / 3 * 3 - __lane_id()) : b";
    let even = "__lane_id() % 2 == 0 ? __shfl_xor(a, warpSize - 2) : b";
    [
        Case::new(INT, uneven, |thread| match thread.lane() % 3 {
            0 => thread.in_lane(thread.wave_size / 3 * 3 - thread.lane()).a(),
            _ => thread.operands()[1],
        }),
        Case::new(INT, even, |thread| match thread.lane() % 2 {
            0 => thread.in_lane(thread.lane() ^ (thread.wave_size - 2)).a(),
            _ => thread.operands()[1],
        }),
    ]
}

fn votes() -> Vec<Case> {
    // Only one of the waves has a thread whose `a` is 9.
    let has_nine = |thread| ballot(thread, |a| a == 9) != 0;
    let is_odd = |a| a & 1 == 1;
    vec![
        vote("__lane_id()", |thread| thread.lane() as i128),
        vote("__ballot(a & 1)", move |thread| ballot(thread, is_odd)),
        vote("__ballot_sync(0xff0ull, a & 1)", move |it| {
            ballot(it, is_odd) & 0xff0
        }),
        vote("a & 1 ? __activemask() : 0", move |thread| {
            ballot(thread, is_odd) * (thread.a().integer() & 1)
        }),
        vote("__any(a == 9)", move |thread| has_nine(thread).into()),
        vote("__any_sync(~0ull, a == 9)", move |it| has_nine(it).into()),
        vote("__all(a != 9)", move |thread| (!has_nine(thread)).into()),
        vote("__all_sync(~0ull, a != 9)", move |it| {
            (!has_nine(it)).into()
        }),
        Case::new(INT, "(__syncwarp(), __syncwarp(~0ull), a)", Thread::a),
    ]
}

fn vote(expression: &str, result: impl Fn(Thread) -> i128 + 'static) -> Case {
    Case::new(INT, expression, move |thread| {
        Number::Integer(result(thread))
    })
}

/// A bit for each lane of the thread's wave whose `a` meets a condition.
fn ballot(thread: Thread, condition: impl Fn(i128) -> bool) -> i128 {
    let mut mask = 0;
    for lane in 0..thread.wave_size {
        mask |= i128::from(condition(thread.in_lane(lane).a().integer())) << lane;
    }
    mask
}
