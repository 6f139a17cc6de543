//! The cache directory `v1`, in which release 0.1.0 may have left wrong code.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::support::samples::{module, storing};

/// Writes a record as 0.1.0 names them, last used this many days ago.
fn write_old_record(cache: &Path, days: u64, size: usize) -> PathBuf {
    let path = cache.join(format!("v1/0/{days:032x}"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, vec![0; size]).unwrap();
    let used = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
    File::options()
        .append(true)
        .open(&path)
        .unwrap()
        .set_modified(used)
        .unwrap();
    path
}

#[test]
fn it_is_neither_written_nor_read() {
    let mut project = need!(module("gfx90a", "", &storing(1)));
    let cache = project.beside("cache");
    assert_eq!(
        project
            .set("HIPBUILD_CACHE_DIR", &cache)
            .build(&[])
            .compiled()
            .len(),
        1
    );
    assert_eq!(project.build(&[]).compiled(), [""; 0]);
    assert!(!cache.join("v1").exists());

    // These records would be hits anywhere that the build looks.
    let current = fs::read_dir(&cache)
        .unwrap()
        .flatten()
        .find(|entry| entry.path().is_dir())
        .unwrap();
    fs::rename(current.path(), cache.join("v1")).unwrap();
    assert_eq!(project.build(&[]).compiled().len(), 1);
}

#[test]
fn it_counts_toward_the_limit_and_its_oldest_records_go_first() {
    for directory in ["shared", "out/.hip-build/cache", "out/.hip-build/local"] {
        let mut project = need!(module("gfx90a", "", &storing(1)));
        let cache = project.beside(directory);
        if directory == "shared" {
            project.set("HIPBUILD_CACHE_DIR", &cache);
        }
        let records = [1, 2, 3].map(|days| write_old_record(&cache, days, 600_000));
        let notes = cache.join("v1/0/notes.txt");
        fs::write(&notes, "not a record").unwrap();

        // Another checkout may still use the old release, so records stay while there is room.
        project
            .set("HIPBUILD_CACHE_LIMIT", "2")
            .build(&[])
            .says(0, &[]);
        assert!(records.iter().all(|record| record.exists()), "{directory}");

        project
            .set("HIPBUILD_CACHE_LIMIT", "1")
            .write("k/b.hip", storing(2))
            .build(&[])
            .says(0, &[]);
        assert_eq!(
            records.map(|record| record.exists()),
            [true, false, false],
            "{directory}"
        );
        assert!(notes.exists(), "{directory}");
        assert_eq!(project.build(&[]).compiled(), [""; 0], "{directory}");
    }
}
