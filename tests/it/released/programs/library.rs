//! Prints the wave size of a library that was built for gfx90a alone.

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

fn main() {
    assert!(ops::wave_size("gfx1100").is_err());
    println!("{}", ops::wave_size("gfx90a:sramecc+:xnack-").unwrap());
}
