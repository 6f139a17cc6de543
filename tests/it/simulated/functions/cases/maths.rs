//! The maths functions.

use crate::simulated::functions::case::Case;
use crate::simulated::functions::number::{
    DOUBLE, FLOAT, INT, LONG, LONGLONG, Number, SHORT, Type, UINT, ULONGLONG,
};

type Function = fn([f64; 3]) -> f64;

/// The functions that are rounded correctly. Each exists for both types, and with `f` for `float`.
const EXACT: [(&str, &str, Function); 12] = [
    ("fabs", "a", |[a, ..]| a.abs()),
    ("floor", "a", |[a, ..]| a.floor()),
    ("ceil", "a", |[a, ..]| a.ceil()),
    ("trunc", "a", |[a, ..]| a.trunc()),
    ("rint", "a", |[a, ..]| a.round_ties_even()),
    ("round", "a", |[a, ..]| a.round()),
    ("sqrt", "a", |[a, ..]| a.sqrt()),
    ("fmin", "a, b", |[a, b, _]| a.min(b)),
    ("fmax", "a, b", |[a, b, _]| a.max(b)),
    ("copysign", "a, b", |[a, b, _]| a.copysign(b)),
    ("fma", "a, b, c", |[a, b, c]| a.mul_add(b, c)),
    ("ldexp", "a, -3", |[a, ..]| a / 8.0),
];

/// Expressions that have one name for both types.
const OVERLOADED: [(&str, Function); 3] = [
    ("abs(a)", |[a, ..]| a.abs()),
    ("min(a, b)", |[a, b, _]| a.min(b)),
    ("max(a, b)", |[a, b, _]| a.max(b)),
];

/// Two units in the last place of a `float`.
const CLOSE: f64 = 2.4e-7;

/// `__expf` rounds its argument times log2(e), which costs more the larger the argument is.
const FAST: f64 = 1e-5;

/// The functions on `float` that may be a little off.
const APPROXIMATE: [(&[&str], f64, Function); 7] = [
    (&["exp", "expf"], CLOSE, |[a, ..]| a.exp()),
    (&["exp2", "exp2f"], CLOSE, |[a, ..]| a.exp2()),
    (&["log", "logf", "__logf"], CLOSE, |[a, ..]| a.ln()),
    (&["log2", "log2f", "__log2f"], CLOSE, |[a, ..]| a.log2()),
    (&["log10", "log10f"], CLOSE, |[a, ..]| a.log10()),
    (&["rsqrtf"], CLOSE, |[a, ..]| a.sqrt().recip()),
    (&["__expf"], FAST, |[a, ..]| a.exp()),
];

type Predicate = fn(f64) -> bool;

const PREDICATES: [(&str, Predicate); 4] = [
    ("isnan(a)", f64::is_nan),
    ("isinf(a)", f64::is_infinite),
    ("isfinite(a)", f64::is_finite),
    ("signbit(a)", f64::is_sign_negative),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = vec![exact(FLOAT, "__fdividef(a, b)", |[a, b, _]| a / b)];
    for (name, arguments, function) in EXACT {
        cases.push(exact(DOUBLE, &format!("{name}({arguments})"), function));
        cases.push(exact(FLOAT, &format!("{name}({arguments})"), function));
        cases.push(exact(FLOAT, &format!("{name}f({arguments})"), function));
    }
    for of_type in [FLOAT, DOUBLE] {
        for (expression, function) in OVERLOADED {
            cases.push(exact(of_type, expression, function));
        }
        for (expression, predicate) in PREDICATES {
            cases.push(Case::new(of_type, expression, move |thread| {
                Number::Integer(predicate(thread.a().float()).into())
            }));
        }
    }
    for (names, share, function) in APPROXIMATE {
        for name in names {
            cases.push(Case::new(FLOAT, &format!("{name}(a)"), move |thread| {
                Number::Roughly(function(thread.floats()), share)
            }));
        }
    }
    cases.extend(on_integers());
    cases
}

fn exact(of_type: Type, expression: &str, function: Function) -> Case {
    Case::new(of_type, expression, move |thread| {
        of_type.convert(Number::Float(function(thread.floats())))
    })
}

fn on_integers() -> Vec<Case> {
    let mut cases = Vec::new();
    for of_type in [INT, LONG, LONGLONG] {
        // The most negative number has no absolute value.
        cases.push(integer(of_type, "abs(a | 1)", |a, _| (a | 1).abs()));
    }
    for of_type in [SHORT, INT, UINT, LONGLONG, ULONGLONG] {
        cases.push(integer(of_type, "min(a, b)", i128::min));
        cases.push(integer(of_type, "max(a, b)", i128::max));
    }
    // Operands of two types give a `double`.
    for (expression, extreme) in [
        ("min(a, 2.5f)", f64::min as fn(_, _) -> _),
        ("max(a, 2.5f)", f64::max),
    ] {
        cases.push(Case::new(INT, expression, move |thread| {
            Number::Float(extreme(thread.a().float(), 2.5))
        }));
    }
    cases
}

fn integer(of_type: Type, expression: &str, function: fn(i128, i128) -> i128) -> Case {
    Case::new(of_type, expression, move |thread| {
        let [a, b, _] = thread.integers();
        Number::Integer(function(a, b))
    })
}
