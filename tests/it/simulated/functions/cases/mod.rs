//! The cases, in a file for each of the built-in headers that defines functions.

mod atomics;
mod bits;
mod maths;
mod vectors;
mod wave;

use super::case::Case;

pub(super) fn all() -> Vec<Case> {
    let mut cases = atomics::cases();
    cases.extend(bits::cases());
    cases.extend(maths::cases());
    cases.extend(vectors::cases());
    cases.extend(wave::cases());
    cases
}
