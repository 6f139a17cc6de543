//! Making vectors, and their arithmetic. Each thread reports another element.

use crate::simulated::functions::case::{Case, Thread};
use crate::simulated::functions::number::{
    CHAR, DOUBLE, FLOAT, INT, LONGLONG, Number, SHORT, Type, UCHAR, UINT, ULONGLONG, USHORT,
};

const ELEMENTS: [(&str, Type); 10] = [
    ("char", CHAR),
    ("uchar", UCHAR),
    ("short", SHORT),
    ("ushort", USHORT),
    ("int", INT),
    ("uint", UINT),
    ("longlong", LONGLONG),
    ("ulonglong", ULONGLONG),
    ("float", FLOAT),
    ("double", DOUBLE),
];

/// The elements of `v` and of `w`, of which a shorter vector has the first.
const V: [&str; 4] = ["a", "b", "c", "T(7)"];
const W: [i32; 4] = [3, 5, 6, 11];

type Operator = fn(f64, f64) -> f64;

const OPERATORS: [(&str, Operator); 4] = [
    ("+", |x, y| x + y),
    ("-", |x, y| x - y),
    ("*", |x, y| x * y),
    ("/", |x, y| x / y),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (name, of_type) in ELEMENTS {
        for size in 2..=4 {
            let expression = format!("mine(make_{name}{size}({}))", V[..size].join(", "));
            cases.push(Case::new(of_type, &expression, move |it| {
                element_of_v(it, size)
            }));
        }
    }
    for (sign, operator) in OPERATORS {
        // No operation on a `short` overflows the `int` in which C++ makes it.
        for (of_type, size) in [(DOUBLE, 2), (SHORT, 3), (FLOAT, 4)] {
            let statement = format!("mine(v {sign} w);");
            cases.push(arithmetic(of_type, size, &statement, operator));
        }
        let statement = format!("v {sign}= w; mine(v);");
        cases.push(arithmetic(FLOAT, 2, &statement, operator));
        let statement = format!("mine(v {sign} 9);");
        cases.push(arithmetic(FLOAT, 3, &statement, move |v, _| {
            operator(v, 9.0)
        }));
        let statement = format!("mine(a {sign} w);");
        cases.push(Case::new(
            DOUBLE,
            &with_vectors(4, &statement),
            move |thread| Number::Float(operator(thread.a().float(), W[thread.index % 4].into())),
        ));
    }
    cases
}

fn element_of_v(thread: Thread, size: usize) -> Number {
    let element = thread.operands().get(thread.index % size).copied();
    thread
        .of_type
        .convert(element.unwrap_or(Number::Integer(7)))
}

/// A case whose statements have the vectors `v` and `w`.
fn arithmetic(
    of_type: Type,
    size: usize,
    statements: &str,
    operator: impl Fn(f64, f64) -> f64 + 'static,
) -> Case {
    Case::new(of_type, &with_vectors(size, statements), move |thread| {
        let (v, w) = (element_of_v(thread, size), W[thread.index % size]);
        of_type.convert(Number::Float(operator(v.float(), w.into())))
    })
}

/// An expression whose value is that of the last of `statements`.
fn with_vectors(size: usize, statements: &str) -> String {
    let v = V[..size].join(", ");
    let w = W.map(|element| element.to_string())[..size].join(", ");
    format!("({{ HIP_vector_type<T, {size}> v({v}), w({w}); {statements} }})")
}
