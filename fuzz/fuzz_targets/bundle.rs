//! Any bytes, scanned as a file: every bundle found must lie inside it and be readable to the end.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for bundle in hip_build::bundle::scan(file).flatten() {
        assert!(bundle.offset() < file.len());
        assert!(bundle.stored_size() <= file.len() - bundle.offset());
        let _ = bundle.has_false_hash();
        for entry in bundle.entries() {
            assert!(!entry.id().contains(char::is_control));
            let _ = (entry.kind(), entry.code_object());
        }
    }
});
