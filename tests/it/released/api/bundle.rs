//! The items of `hip_build::bundle`.

use std::fmt::{Debug, Display};

use hip_build::bundle::{Bundle, BundleError, CodeObject, Compression, Entry, EntryKind, Format, Kernel, Scan, scan};
use hip_build::target::{Target, WaveSize};

const _: fn(&[u8]) -> Scan<'_> = scan;
implements!(Scan<'static>: Debug + Iterator<Item = Result<Bundle<'static>, BundleError>>);

implements!(Bundle<'static>: Clone + Debug);

/// A constant cannot name the lifetime of the bytes, so these pointers stand in a function.
fn bundle_methods<'a>(_bytes: &'a [u8]) {
    let _: fn(&'a [u8]) -> Result<Bundle<'a>, BundleError> = Bundle::parse;
    let _: fn(&Bundle<'a>) -> Format = Bundle::format;
    let _: fn(&Bundle<'a>) -> usize = Bundle::stored_size;
    let _: fn(&Bundle<'a>) -> usize = Bundle::offset;
    let _: for<'b> fn(&'b Bundle<'a>) -> Option<&'b str> = Bundle::member;
    let _: for<'b> fn(&'b Bundle<'a>) -> Option<&'b str> = Bundle::section;
    let _: fn(&Bundle<'a>) -> bool = Bundle::has_oversized_table;
    #[cfg(feature = "zstd")]
    let _: fn(&Bundle<'a>) -> bool = Bundle::has_false_hash;
}

fn entries<'a>(bundle: &'a Bundle<'_>) -> impl ExactSizeIterator<Item = Entry<'a>> + Clone + Send + Sync {
    bundle.entries()
}

implements!(Entry<'static>: Copy + Debug);

/// What an entry returns lives as long as its bundle, and so may outlive the entry.
fn entry_methods<'a>(_entry: Entry<'a>) {
    let _: fn(&Entry<'a>) -> &'a str = Entry::id;
    let _: fn(&Entry<'a>) -> Option<&'a Target> = Entry::target;
    let _: fn(&Entry<'a>) -> &'a [u8] = Entry::bytes;
    let _: fn(&Entry<'a>) -> EntryKind = Entry::kind;
    let _: fn(&Entry<'a>) -> Result<CodeObject, BundleError> = Entry::code_object;
}

implements!(EntryKind: Copy + Debug + Eq);
const _: &[EntryKind] =
    &[EntryKind::Host, EntryKind::CodeObject, EntryKind::Unlinked, EntryKind::SpirV, EntryKind::Other];

implements!(Format: Copy + Debug + Display + Eq);
const _: &[Format] = &[Format::Bare, Format::Plain, Format::Unlinked];

fn compression(format: Format) -> Option<(u16, Compression)> {
    match format {
        Format::Compressed { version, method, .. } => Some((version, method)),
        _ => None,
    }
}

implements!(Compression: Copy + Debug + Display + Eq);
const _: &[Compression] = &[Compression::Zlib, Compression::Zstd];

implements!(CodeObject: Clone + Debug + Eq);
const _: fn(&[u8]) -> Result<CodeObject, BundleError> = CodeObject::parse;
const _: fn(&CodeObject) -> &Target = CodeObject::target;
const _: fn(&CodeObject) -> u32 = CodeObject::version;
const _: fn(&CodeObject) -> Option<WaveSize> = CodeObject::wave_size;
const _: fn(&CodeObject) -> &[Kernel] = CodeObject::kernels;

implements!(Kernel: Clone + Debug + Eq);
const _: fn(&Kernel) -> &str = Kernel::name;
const _: fn(&Kernel) -> WaveSize = Kernel::wave_size;
const _: fn(&Kernel) -> u64 = Kernel::vgprs;
const _: fn(&Kernel) -> u64 = Kernel::agprs;
const _: fn(&Kernel) -> u64 = Kernel::sgprs;
const _: fn(&Kernel) -> u64 = Kernel::lds_bytes;
const _: fn(&Kernel) -> u64 = Kernel::scratch_bytes;
const _: fn(&Kernel) -> u64 = Kernel::spills;

implements!(BundleError: Clone + Eq + std::error::Error);
const _: fn(&BundleError) -> Option<usize> = BundleError::offset;
