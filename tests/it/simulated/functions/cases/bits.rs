//! Counting and moving bits, wide products, and reading one type's bits as another's.

use crate::simulated::functions::case::{Case, Thread};
use crate::simulated::functions::number::{DOUBLE, FLOAT, INT, LONGLONG, Number, UINT, ULONGLONG};

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (signed, unsigned, suffix) in [(INT, UINT, ""), (LONGLONG, ULONGLONG, "ll")] {
        cases.push(Case::new(
            unsigned,
            &format!("__popc{suffix}(a)"),
            count_ones,
        ));
        cases.push(Case::new(
            signed,
            &format!("__clz{suffix}(a)"),
            leading_zeros,
        ));
        cases.push(Case::new(
            signed,
            &format!("__ffs{suffix}(a)"),
            first_set_bit,
        ));
        cases.push(Case::new(unsigned, &format!("__brev{suffix}(a)"), reversed));
    }
    for (of_type, name) in [
        (INT, "__mulhi"),
        (UINT, "__umulhi"),
        (LONGLONG, "__mul64hi"),
        (ULONGLONG, "__umul64hi"),
    ] {
        cases.push(Case::new(
            of_type,
            &format!("{name}(a, b)"),
            high_half_of_product,
        ));
    }
    for (from, to, name) in [
        (FLOAT, INT, "__float_as_int"),
        (FLOAT, UINT, "__float_as_uint"),
        (INT, FLOAT, "__int_as_float"),
        (UINT, FLOAT, "__uint_as_float"),
        (DOUBLE, LONGLONG, "__double_as_longlong"),
        (LONGLONG, DOUBLE, "__longlong_as_double"),
    ] {
        cases.push(Case::new(from, &format!("{name}(a)"), move |it| {
            to.read(bits(it))
        }));
    }
    cases
}

fn bits(thread: Thread) -> u64 {
    thread.of_type.bits_of(thread.a())
}

fn count_ones(thread: Thread) -> Number {
    Number::Integer(bits(thread).count_ones().into())
}

fn leading_zeros(thread: Thread) -> Number {
    let unused = 64 - thread.of_type.width;
    Number::Integer((bits(thread).leading_zeros() - unused).into())
}

/// Bits are counted from 1, and 0 means that none is set.
fn first_set_bit(thread: Thread) -> Number {
    match bits(thread) {
        0 => Number::Integer(0),
        bits => Number::Integer((bits.trailing_zeros() + 1).into()),
    }
}

fn reversed(thread: Thread) -> Number {
    let unused = 64 - thread.of_type.width;
    Number::Integer((bits(thread).reverse_bits() >> unused).into())
}

fn high_half_of_product(thread: Thread) -> Number {
    let [a, b, _] = thread.integers();
    let high_half = a.wrapping_mul(b) >> thread.of_type.width;
    thread.of_type.convert(Number::Integer(high_half))
}
