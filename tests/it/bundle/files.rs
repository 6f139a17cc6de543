//! Files with device code in them, made by real compilers or byte by byte.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use hip_build::bundle::{EntryKind, scan};

use crate::support::{repository, run, toolchains};

pub(crate) const HOST: &str = "host-x86_64-unknown-linux-gnu-";

/// A directory for one test's files.
pub(crate) struct Directory(tempfile::TempDir);

impl Directory {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    /// Runs a program here. `NAME=VALUE` words before it are its environment; `None` if it is not
    /// installed.
    pub(crate) fn run(&self, line: &str) -> Option<String> {
        let mut words = line.split_whitespace().peekable();
        let variables: Vec<_> =
            std::iter::from_fn(|| words.next_if(|word| word.contains('='))?.split_once('='))
                .collect();
        let program = toolchains::program(words.next().unwrap())?;
        Some(run(Command::new(program)
            .args(words)
            .envs(variables)
            .current_dir(self.path())))
    }

    /// Compiles `sample.hip` to the file `out` with a compiler and flags, and returns its bytes.
    pub(crate) fn compile(&self, out: &str, line: &str) -> Option<Vec<u8>> {
        self.write(
            "sample.hip",
            std::fs::read(repository().join("tests/it/bundle/sample.hip")).unwrap(),
        );
        self.run(&format!(
            "{line} -nogpuinc -nogpulib -fhip-new-launch-api -O2 -c sample.hip -o {out}"
        ))?;
        Some(self.read(out))
    }
}

/// The code object of `sample.hip` from clang 22, compiled once for all tests. Flags may follow the
/// target.
pub(crate) fn image(target: &str) -> Option<Vec<u8>> {
    static MADE: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
    if let Some(image) = MADE.lock().unwrap().get(target) {
        return Some(image.clone());
    }
    let line =
        format!("clang-22 --offload-device-only --no-gpu-bundle-output --offload-arch={target}");
    let image = Directory::new().compile("image", &line)?;
    MADE.lock()
        .unwrap()
        .insert(target.to_owned(), image.clone());
    Some(image)
}

/// A plain bundle with exactly these entries, unpadded.
pub(crate) fn plain(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut bundle = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    bundle.extend((entries.len() as u64).to_le_bytes());
    let mut offset = 32
        + entries
            .iter()
            .map(|(id, _)| 24 + id.as_ref().len())
            .sum::<usize>();
    for (id, payload) in entries {
        let (id, size) = (id.as_ref(), payload.as_ref().len());
        bundle.extend(
            [offset, size, id.len()]
                .iter()
                .flat_map(|&field| (field as u64).to_le_bytes()),
        );
        bundle.extend(id.as_bytes());
        offset += size;
    }
    bundle.extend(entries.iter().flat_map(|(_, payload)| payload.as_ref()));
    bundle
}

pub(crate) fn id(target: &str) -> String {
    format!("hipv4-amdgcn-amd-amdhsa--{target}")
}

/// A plain bundle of `sample.hip` for these targets, in this order.
pub(crate) fn bundle(targets: &[&str]) -> Option<Vec<u8>> {
    let mut entries = vec![(HOST.to_owned(), Vec::new())];
    for target in targets {
        entries.push((id(target), image(target)?));
    }
    Some(plain(&entries))
}

/// A compressed bundle of any version, with method 0 (zlib) or 1 (zstd).
#[cfg(feature = "zstd")]
pub(crate) fn compressed(plain: &[u8], version: u8, method: u8) -> Vec<u8> {
    let stream = match method {
        0 => miniz_oxide::deflate::compress_to_vec_zlib(plain, 1),
        _ => zstd::bulk::compress(plain, 1).unwrap(),
    };
    let width = if version == 3 { 8 } else { 4 };
    let mut bundle = [*b"CCOB", [version, 0, method, 0]].concat();
    if version > 1 {
        bundle.extend(&((16 + 2 * width + stream.len()) as u64).to_le_bytes()[..width]);
    }
    bundle.extend(&(plain.len() as u64).to_le_bytes()[..width]);
    [&bundle, &md5::compute(plain).0[..8], &stream].concat()
}

/// A line for each bundle: its place, its format and what each entry holds.
pub(crate) fn outline(file: &[u8]) -> Vec<String> {
    let lines = scan(file).map(|bundle| {
        let bundle = bundle.unwrap();
        let entries = bundle
            .entries()
            .filter_map(|entry| match (entry.kind(), entry.target()) {
                (EntryKind::Host, _) => None,
                (EntryKind::CodeObject, _) => {
                    Some(entry.code_object().unwrap().target().to_string())
                }
                (kind, Some(target)) => Some(format!("{kind:?}({target})")),
                (kind, None) => Some(format!("{kind:?}")),
            });
        let mut entries: Vec<_> = entries.collect();
        entries.sort();
        let place: Vec<_> = bundle
            .member()
            .into_iter()
            .chain(bundle.section())
            .collect();
        format!(
            "{} {}: {}",
            place.join(" "),
            bundle.format(),
            entries.join(" ")
        )
        .trim_start()
        .to_owned()
    });
    lines.collect()
}
