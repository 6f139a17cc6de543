//! Any bytes, read as a compiler's dependency file: no path in the result may be empty.
#![no_main]

// The parser is private to the crate, and uses only std and the second of these.
#[path = "../../src/cxx/depfile.rs"]
mod depfile;
#[path = "../../src/path_text.rs"]
mod path_text;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(paths) = depfile::parse(text) {
        assert!(paths.iter().all(|path| !path.as_os_str().is_empty()));
    }
});
