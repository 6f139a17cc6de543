//! Atomic updates, each thread's on a place of its own, and fences.

use crate::simulated::functions::case::{Case, Thread};
use crate::simulated::functions::number::{DOUBLE, FLOAT, INT, Number, UINT, ULONG, ULONGLONG};

type Update = fn(i128, i128) -> i128;

const INTEGER_UPDATES: [(&str, Update); 7] = [
    ("atomicAdd", |a, b| a + b),
    ("atomicSub", |a, b| a - b),
    ("atomicMin", i128::min),
    ("atomicMax", i128::max),
    ("atomicAnd", |a, b| a & b),
    ("atomicOr", |a, b| a | b),
    ("atomicXor", |a, b| a ^ b),
];

const COUNTERS: [(&str, Update); 2] = [
    ("atomicInc", |a, b| if a >= b { 0 } else { a + 1 }),
    ("atomicDec", |a, b| if a == 0 || a > b { b } else { a - 1 }),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (types, updates) in [
        (&[INT, UINT, ULONG, ULONGLONG][..], &INTEGER_UPDATES[..]),
        (&[UINT], &COUNTERS),
    ] {
        for &of_type in types {
            for &(name, update) in updates {
                cases.push(Case::update(
                    of_type,
                    &format!("{name}(&a, b)"),
                    move |thread| {
                        let [a, b, _] = thread.integers();
                        Number::Integer(update(a, b))
                    },
                ));
            }
        }
    }
    for of_type in [FLOAT, DOUBLE] {
        for (expression, sign) in [("atomicAdd(&a, b)", 1.0), ("atomicSub(&a, b)", -1.0)] {
            cases.push(Case::update(of_type, expression, move |thread| {
                let [a, b, _] = thread.floats();
                Number::Float(a + sign * b)
            }));
        }
    }
    for of_type in [INT, UINT, ULONG, ULONGLONG, FLOAT, DOUBLE] {
        cases.push(Case::update(of_type, "atomicExch(&a, b)", |it| {
            it.operands()[1]
        }));
        cases.push(Case::update(
            of_type,
            "atomicCAS(&a, b, c)",
            compare_and_swap,
        ));
    }
    // The model has no caches, so a fence only has to leave the result alone.
    for fence in [
        "__threadfence_block",
        "__threadfence",
        "__threadfence_system",
    ] {
        cases.push(Case::new(INT, &format!("({fence}(), a)"), Thread::a));
    }
    cases
}

/// Floats are compared by their bits too.
fn compare_and_swap(thread: Thread) -> Number {
    let [a, b, c] = thread.operands();
    if thread.of_type.bits_of(a) == thread.of_type.bits_of(b) {
        c
    } else {
        a
    }
}
