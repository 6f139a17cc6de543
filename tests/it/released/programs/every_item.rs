//! Uses every generated item of the folder `package`, built with its default features.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

include!(concat!(env!("OUT_DIR"), "/hip_build.rs"));

use hip_build_types::{Image, Module, SelectError};

const _: fn() -> &'static [&'static Module] = inherits::all;
const _: fn(&str) -> Result<u32, SelectError> = ops::wave_size;

const _: fn(&Module) -> &'static str = Module::name;
const _: fn(&Module) -> &'static [u8] = Module::bytes;
const _: fn(&Module) -> &'static [&'static str] = Module::kernels;
const _: fn(&Module) -> &'static [Image] = Module::images;
const _: fn(&Module, &str) -> Result<&'static Image, SelectError> = Module::select;

const _: fn(&Image) -> &'static str = Image::target;
const _: fn(&Image) -> u32 = Image::wave_size;
const _: fn(&Image) -> &'static [u8] = Image::bytes;

// Each of these calls is to a `const fn`.
const TOP: &Module = &inherits::TOP;
const NAME: &str = TOP.name();
const BYTES: &[u8] = TOP.bytes();
const KERNELS: &[&str] = TOP.kernels();
const IMAGES: &[Image] = matrix::MATRIX.images();
const TARGET: &str = IMAGES[0].target();
const WAVE_SIZE: u32 = IMAGES[0].wave_size();

const fn has_common_traits<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
const fn has_error_traits<T: Copy + Eq + std::error::Error>() {}

const _: () = has_common_traits::<Module>();
const _: () = has_common_traits::<Image>();
const _: () = has_common_traits::<SelectError>();
const _: () = has_error_traits::<SelectError>();

fn check_modules() {
    let names: Vec<_> = inherits::all().iter().map(|module| module.name()).collect();
    assert_eq!(names, ["nested_sum", "top"]);
    assert_eq!(inherits::NESTED_SUM.kernels(), ["sum"]);

    assert_eq!(NAME, "top");
    assert_eq!(KERNELS, ["first", "second"]);
    assert!(BYTES == include_bytes!(concat!(env!("OUT_DIR"), "/inherits/top.hipfb")));
    assert_eq!(BYTES.as_ptr() as usize % 4096, 0);
}

fn check_images() {
    assert_eq!(IMAGES.len(), 1);
    assert_eq!(TARGET, "gfx90a");
    assert_eq!(WAVE_SIZE, 64);

    let compressed = TOP.select("gfx1100").unwrap();
    assert_eq!(compressed.wave_size(), 64);
    assert!(compressed.bytes() == BYTES, "the image of a compressed module is the whole fat binary");

    let generic = overrides::OVERRIDDEN.select("gfx1201").unwrap();
    assert_eq!(generic.target(), "gfx12-generic");
    assert_eq!(generic.wave_size(), 32);
    assert!(generic.bytes().starts_with(b"\x7fELF"));
}

fn check_selection() {
    for device in ["gfx90a", "gfx90a:sramecc+:xnack-", "amdgcn-amd-amdhsa--gfx90a", "gfx90a\0\0"] {
        assert_eq!(matrix::MATRIX.select(device).unwrap().target(), "gfx90a");
    }
    assert!(TOP.select("gfx90a").is_err(), "`only` leaves this chip out");
    assert!(ops::wave_size("gfx90a").is_err(), "the library is a stub");
}

fn main() {
    check_modules();
    check_images();
    check_selection();
    println!("checked");
}
