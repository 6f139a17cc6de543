//! Any bytes, read as a code object: one that is accepted must also be a bundle of one entry.
#![no_main]

use hip_build::bundle::{Bundle, CodeObject};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(code) = CodeObject::parse(bytes) {
        assert_eq!(code.wave_size().is_none(), code.kernels().is_empty());
        assert_eq!(Bundle::parse(bytes).unwrap().entries().len(), 1);
    }
});
