//! Runs the library's operations on a few numbers.

fn main() -> Result<(), ops::Error> {
    for device in ["gfx90a:sramecc+:xnack-", "gfx1100"] {
        match ops::ops::wave_size(device) {
            Ok(lanes) => println!("{device} runs waves of {lanes}"),
            Err(error) => println!("{error}"),
        }
    }

    let mut values = [-2.0, 0.5, 3.0];
    match ops::activate("relu", &mut values).and_then(|()| ops::square(&mut values)) {
        Ok(()) => println!("{values:?}"),
        Err(error @ ops::Error::NO_DEVICE) => println!("No AMD GPU: {error}"),
        Err(error) => return Err(error),
    }
    Ok(())
}
