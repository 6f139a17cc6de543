//! Uses both kernel crates. Their link settings reach every dependent, so nothing here mentions
//! HIP.

/// Runs something of each crate, and gives a line on each outcome.
#[must_use]
pub fn report() -> String {
    let mut values = [-1.0, 0.0, 2.0];
    let ops = match ops::cube(&mut values).and_then(|()| ops::activate("tanh", &mut values)) {
        Ok(()) => format!("{values:?}"),
        Err(error) => error.to_string(),
    };
    let rdc = match rdc::primes_below(100) {
        Ok(count) => format!("{count} primes"),
        Err(error) => error.to_string(),
    };
    format!("ops: {ops}\nrdc: {rdc}")
}
