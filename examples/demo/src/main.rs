//! Prints the fat binaries that the build script made, and the image that each of some GPUs would
//! load.
//!
//! Arguments replace the GPUs asked about: `cargo run -p demo -- gfx1102`.

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

/// Device names as the runtime reports them. The manifest does not list gfx1036, and no image
/// serves gfx906.
const DEVICES: [&str; 4] = ["gfx90a:sramecc+:xnack-", "gfx1036", "gfx1201", "gfx906"];

fn main() {
    for module in kernels::all() {
        println!(
            "{}: {} bytes, with {}",
            module.name(),
            module.bytes().len(),
            module.kernels().join(", ")
        );
        for image in module.images() {
            println!(
                "  {:<16} wave {}  {:>6} bytes",
                image.target(),
                image.wave_size(),
                image.bytes().len()
            );
        }
        println!();
    }

    let mut devices: Vec<String> = std::env::args().skip(1).collect();
    if devices.is_empty() {
        devices = DEVICES.map(String::from).into();
    }
    for device in devices {
        match kernels::REDUCE.select(&device) {
            Ok(image) => println!("{device} loads {}", image.target()),
            Err(error) => println!("{device} loads nothing: {error}"),
        }
    }
}
