//! A directory of checked records that several builds can use at once.
//!
//! A record is a list of byte strings, each behind its 64-bit length, and ends with a hash of its
//! key and content. Records appear by renaming, so none is ever seen half written; a damaged one
//! reads as absent.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use super::fs;
use crate::error::Result;

/// The directory of this format. Records of another version lie elsewhere and are never read.
const FORMAT: &str = "v2";

/// The hash of this crate's own source, from its build script. It is part of every record's key, so
/// that no change of our logic can be served a result from before that change.
const OWN_LOGIC: &str = env!("HIPBUILD_SOURCE_HASH");

/// How old a record's time stamp may get before a use renews it.
const RENEW_AFTER: Duration = Duration::from_secs(60);

/// A BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self(*blake3::hash(bytes).as_bytes())
    }

    /// The hash of a list, in which the boundaries between the parts count.
    pub(crate) fn of_all(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self::of(&encode(parts))
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    /// A key for the record of one `kind` that belongs to this one.
    pub(crate) fn with(self, kind: impl AsRef<[u8]>) -> Self {
        Self::of_all([self.as_ref(), kind.as_ref()])
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The first 128 bits in hexadecimal, which keeps paths short enough for Windows.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex()[..32])
    }
}

/// A directory of records.
#[derive(Debug)]
pub(crate) struct Store {
    /// The directory that holds the directories of all formats.
    root: PathBuf,
    directory: PathBuf,
    logic: &'static str,
    grew: AtomicBool,
}

impl Store {
    pub(crate) fn new(directory: &Path) -> Self {
        Self {
            root: directory.to_owned(),
            directory: directory.join(FORMAT),
            logic: OWN_LOGIC,
            grew: AtomicBool::new(false),
        }
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }

    pub(crate) fn get(&self, key: Digest) -> Option<Vec<Vec<u8>>> {
        let key = key.with(self.logic);
        let path = self.path(key, "");
        let bytes = std::fs::read(&path).ok()?;
        let (mut rest, check) = bytes.split_last_chunk::<32>()?;
        if Digest::of(rest).with(key).0 != *check {
            return None;
        }
        let mut fields = Vec::new();
        while let Some((length, tail)) = rest.split_first_chunk::<8>() {
            let (field, tail) =
                tail.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            fields.push(field.to_vec());
            rest = tail;
        }
        renew(&path);
        Some(fields)
    }

    /// A record whose fields are all text.
    pub(crate) fn get_text(&self, key: Digest) -> Option<Vec<String>> {
        self.get(key)?
            .into_iter()
            .map(|field| String::from_utf8(field).ok())
            .collect()
    }

    pub(crate) fn put(
        &self,
        key: Digest,
        fields: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<()> {
        let key = key.with(self.logic);
        let mut bytes = encode(fields);
        bytes.extend(Digest::of(&bytes).with(key).0);
        self.grew.store(true, Ordering::Relaxed);
        fs::write(&self.path(key, ""), &bytes)
    }

    /// Keeps a file that another program must open, under the hash of its content.
    pub(crate) fn put_file(&self, content: &[u8]) -> Result<(Digest, PathBuf)> {
        let digest = Digest::of(content);
        let path = self.path(digest, ".file");
        self.grew.store(true, Ordering::Relaxed);
        fs::write_if_changed(&path, content).map(|()| (digest, path))
    }

    /// Where the file with this content is, if it is whole.
    pub(crate) fn get_file(&self, digest: Digest) -> Option<PathBuf> {
        let path = self.path(digest, ".file");
        (Digest::of(&std::fs::read(&path).ok()?) == digest).then(|| renew(&path))?;
        Some(path)
    }

    /// Removes the least recently used records, of any format, until the rest fit in `limit` bytes.
    pub(crate) fn trim(&self, limit: u64) {
        if !self.grew.load(Ordering::Relaxed) {
            return;
        }
        let mut records = self.stored_files();
        records.sort();
        let mut total: u64 = records.iter().map(|record| record.size).sum();
        for record in records {
            if total <= limit {
                break;
            }
            let _ = std::fs::remove_file(record.path);
            total -= record.size;
        }
    }

    /// The directory may be one that the user also uses, so only names of our own making count.
    fn stored_files(&self) -> Vec<StoredFile> {
        let mut files = Vec::new();
        for directory in fs::newest_first(&self.root, "v")
            .into_iter()
            .filter(|directory| is_format_directory(directory))
        {
            for entry in walkdir::WalkDir::new(directory)
                .min_depth(2)
                .max_depth(2)
                .into_iter()
                .flatten()
            {
                if entry.file_name().to_str().is_some_and(is_record_name)
                    && let Ok(metadata) = entry.metadata()
                    && let Ok(used) = metadata.modified()
                {
                    files.push(StoredFile {
                        used,
                        size: metadata.len(),
                        path: entry.into_path(),
                    });
                }
            }
        }
        files
    }

    fn path(&self, key: Digest, suffix: &str) -> PathBuf {
        let name = key.to_string();
        self.directory.join(&name[..1]).join(name + suffix)
    }
}

/// A file of a store. The least recently used sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StoredFile {
    used: SystemTime,
    size: u64,
    path: PathBuf,
}

fn is_format_directory(directory: &Path) -> bool {
    let version = directory
        .file_name()
        .and_then(|name| name.to_str()?.strip_prefix('v'));
    version.is_some_and(|version| version.parse::<u32>().is_ok())
}

fn is_record_name(name: &str) -> bool {
    let stem = name.trim_end_matches(".file").trim_end_matches(".tmp");
    stem.len() >= 20
        && stem
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn encode(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend_from_slice(&(field.as_ref().len() as u64).to_le_bytes());
        bytes.extend_from_slice(field.as_ref());
    }
    bytes
}

/// Marks a record as used. In a read-only store this does nothing.
fn renew(path: &Path) {
    let age = std::fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .map(|time| time.elapsed());
    if matches!(age, Ok(Ok(age)) if age > RENEW_AFTER) {
        let _ = File::options()
            .append(true)
            .open(path)
            .and_then(|file| file.set_modified(SystemTime::now()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path_of(store: &Store, key: Digest) -> PathBuf {
        store.path(key.with(store.logic), "")
    }

    #[test]
    fn a_record_of_other_logic_is_absent() {
        let directory = tempfile::tempdir().unwrap();
        let (store, key) = (Store::new(directory.path()), Digest::of(b"key"));
        let older = Store {
            logic: "before a fix",
            ..Store::new(directory.path())
        };
        older.put(key, ["wrong"]).unwrap();
        assert_eq!(store.get(key), None);
        store.put(key, ["right"]).unwrap();
        assert_eq!(
            [older.get_text(key).unwrap(), store.get_text(key).unwrap()],
            [["wrong"], ["right"]]
        );
    }

    #[test]
    fn a_record_with_any_damage_is_absent() {
        let directory = tempfile::tempdir().unwrap();
        let (store, key) = (Store::new(directory.path()), Digest::of(b"key"));
        store.put(key, ["one", "", "three"]).unwrap();
        assert_eq!(store.get_text(key).unwrap(), ["one", "", "three"]);

        let whole = std::fs::read(path_of(&store, key)).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                std::fs::write(path_of(&store, key), damaged).unwrap();
                assert_eq!(store.get(key), None);
            }
        }
        let other = Digest::of(b"other");
        fs::write(&path_of(&store, other), &whole).unwrap();
        assert_eq!(store.get(other), None);
    }

    #[test]
    fn trimming_drops_the_least_recently_used_and_no_foreign_file() {
        let directory = tempfile::tempdir().unwrap();
        let store = Store::new(directory.path());
        let keys = [b"a", b"b", b"c"].map(|name| Digest::of(name));
        for (hours, key) in [3, 2, 1].into_iter().zip(keys) {
            store.put(key, [[0; 1000]]).unwrap();
            let file = File::options()
                .append(true)
                .open(path_of(&store, key))
                .unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600))
                .unwrap();
        }
        let foreign = directory.path().join("v2/notes/todo.txt");
        fs::write(&foreign, &[0; 5000]).unwrap();
        store.get(keys[0]).unwrap();
        store.trim(2500);
        assert_eq!(
            keys.map(|key| store.get(key).is_some()),
            [true, false, true]
        );
        assert!(foreign.exists());
    }
}
