//! Counts the primes below 10,000.

fn main() -> Result<(), rdc::Error> {
    match rdc::primes_below(10_000) {
        Ok(count) => println!("{count} primes"),
        Err(error @ rdc::Error::NO_DEVICE) => println!("No AMD GPU: {error}"),
        Err(error) => return Err(error),
    }
    Ok(())
}
